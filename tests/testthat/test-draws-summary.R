test_that("the table matches posterior's own summary", {
  fit <- normal_draws_fit()
  ours <- tidy(fit, c("r_g", "b_x"), conf.level = 0.9)
  theirs <- posterior::summarise_draws(posterior::as_draws(fit))[c(3, 4, 1), ]
  expect_equal(ours$term, theirs$variable)
  columns <- c("mean", "sd", "q5", "q95", "rhat", "ess_bulk", "ess_tail")
  expect_equal(unlist(ours[-1]), unlist(lapply(theirs[columns], as.double)), ignore_attr = TRUE)
  expect_output(print_draws_table(draws_table(fit), 0.95), "2.5% +97.5% +R-hat")
})

test_that("poor mixing is said in plain words", {
  expect_silent(warn_mixing(normal_draws_fit()))
  expect_match(describe_mixing(normal_draws_fit()), "chains agree")
  apart <- normal_draws_fit(function(x) replace(x, 1:1000, x[1:1000] + 3))
  expect_warning(warn_mixing(apart), "disagree about b_x", class = "carenet_warning_mixing")
  expect_match(describe_mixing(apart)[2], "worth as few as")
  expect_match(describe_mixing(normal_draws_fit(function(x) x * 0)), "never moved")
  expect_match(describe_mixing(normal_draws_fit(divergences = 3)), "diverged in 3")
})

test_that("DIC of a normal mean has its closed form", {
  fit <- normal_draws_fit()
  result <- dic(fit)
  expect_equal(result$mcse, 2 * sqrt(2 / 4000), tolerance = 0.1)
  expect_equal(result$p_dic, mean(fit$draws[, , "b_x"]^2))
  expect_equal(result$dic, 10 + 2 * result$p_dic)
})
