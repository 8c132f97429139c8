test_that("draws convert to posterior's formats and to plain ones", {
  fit <- normal_draws_fit()
  draws <- posterior::as_draws(fit)
  expect_equal(posterior::variables(draws), c("b_x", "sd_g", "r_g[a]", "r_g[b]"))
  expect_equal(posterior::nchains(draws), 4)
  expect_equal(posterior::as_draws_df(fit)$sd_g, as.vector(fit$draws[, , 2]))
  expect_equal(as.data.frame(fit)[["r_g[b]"]], as.vector(fit$draws[, , 4]))
  expect_equal(colnames(as.matrix(fit, "r_g")), c("r_g[a]", "r_g[b]"))
  expect_error(as.array(fit, "b_y"), "not \"b_y\"", class = "carenet_error_input")
})

test_that("a run's settings are checked", {
  expect_equal(check_sampling(2, 100, 30, thin = 3, seed = 5)$kept, 23L)
  expect_error(check_sampling(0, 100, 30), "`chains`")
  expect_error(check_sampling(1, 100.5, 30), "`iter`")
  expect_error(check_sampling(1, 100, 100), "`warmup`")
  expect_error(check_sampling(1, 100, 50, thin = 6), "`thin`")
  expect_error(check_draws_size(check_sampling(4, 1e8, 0), 10), class = "carenet_error_limit")
})
