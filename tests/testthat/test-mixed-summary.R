test_that("printing shows the method, the rows and what was dropped", {
  data <- rare_events(100)
  data$x[1:3] <- NA
  fit <- suppressMessages(fit_mixed(y ~ x + (1 | hospital), data, binomial))
  text <- paste(capture.output(summary(fit)), collapse = " ")
  expect_match(text, "adaptive quadrature.*Rows: 397; hospital: 100.*Dropped 3 rows with no x")
  expect_output(print(update(fit, data = na.omit(data), nAGQ = 1)), "Laplace")
})

test_that("fit statistics are lme4's", {
  skip_without_catalogue()
  fit <- fit_entry(catalogue$sleep)
  peer <- fit_with_peer(catalogue$sleep)
  for (statistic in list(AIC, BIC, sigma, nobs, df.residual)) {
    expect_equal(statistic(fit), statistic(peer), tolerance = 1e-6)
  }
  expect_equal(c(logLik(fit, REML = FALSE)), c(logLik(lme4::refitML(peer))))
})
