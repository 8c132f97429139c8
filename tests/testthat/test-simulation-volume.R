test_that("a seed fixes the operations, for any number of threads", {
  one <- withr::with_options(list(carenet.threads = 1), simulate_volume(5000, 8, seed = 3))
  expect_identical(simulate_volume(5000, 8, seed = 3), one)
  expect_false(identical(simulate_volume(5000, 8, seed = 4), one))
  expect_equal(one$volume, provider_volume(one, surgeon, time))
  expect_equal(one$year, ceiling(one$time / 2))
  expect_error(simulate_volume(1e9), "`surgeons` must be a whole number from 1")
})

test_that("outcomes steer the next operation, and yet the marginal mean holds", {
  data <- simulate_volume(20000, 24, timing = log(2), case_mix = 0.1, seed = 1)
  fit <- stats::lm(outcome ~ volume + risk, data)
  # The sandwich errors are about 0.007, 0.002 and 0.003.
  expect_lt(max(abs(stats::coef(fit) - c(1, 0.05, -1)) / c(0.007, 0.002, 0.003)), 3)
  has_next <- which(diff(data$surgeon) == 0)
  residual <- stats::residuals(fit)[has_next]
  expect_lt(stats::cor(residual, diff(data$time)[has_next]), -0.2)
  expect_gt(stats::cor(residual, data$risk[has_next + 1]), 0.05)
})
