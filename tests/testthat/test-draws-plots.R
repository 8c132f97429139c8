test_that("plots show each chain of each variable", {
  fit <- normal_draws_fit()
  trace <- plot_trace(fit)$data
  expect_equal(trace$y[trace$chain == 2 & trace$variable == "sd_g"], fit$draws[, 2, "sd_g"])
  expect_equal(range(trace$x), c(101, 1100))
  lags <- ggplot2::layer_data(plot_autocorrelation(fit, "r_g", lags = 5))
  expect_equal(lags$y[lags$x == 0], rep(1, 8))
  expect_lt(max(abs(lags$y[lags$x > 0])), 0.15)
  expect_error(plot_trace(1), "Bayesian fit")
})
