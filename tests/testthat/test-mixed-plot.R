test_that("every plot draws, with a bounded number of points", {
  withr::local_pdf(NULL)
  data <- rare_events(2000)
  fits <- list(
    fit_mixed(y ~ x + (1 | hospital), data, binomial),
    fit_mixed(x ~ y + (1 | hospital), data)
  )
  for (fit in fits) {
    for (type in c("residuals", "calibration", "caterpillar", "qq")) {
      plot <- plot(fit, type)
      expect_silent(print(plot))
      expect_lte(nrow(plot$data), 5000)
    }
  }
  expect_equal(range(plot(fit)$data$residual), range(residuals(fit)))
  expect_equal(plot(fit, "caterpillar")$data$estimate, sort(ranef(fit)$hospital[[1]]))
})
