test_that("the curve is the mean prediction, with the delta method's interval", {
  data <- dated_operations()
  formula <- died ~ log(volume) * age
  grid <- compare_volume(formula, data, surgeon, date, NULL, binomial, "recent", "IEE")
  fit <- fit_gee(
    formula,
    transform(data, volume = provider_volume(data, surgeon, date, "recent")),
    surgeon,
    binomial
  )
  x <- model.matrix(formula, transform(data, volume = 7))
  log_odds <- function(beta) stats::qlogis(mean(stats::plogis(x %*% beta)))
  gradient <- apply(diag(4) * 1e-6, 1, \(h) log_odds(coef(fit) + h) - log_odds(coef(fit) - h)) /
    2e-6
  df <- 1 / stats::weighted.mean(1 / tidy(fit)$df, gradient^2 * diag(vcov(fit)))
  margin <- stats::qt(0.975, df) * sqrt(sum(gradient * vcov(fit) %*% gradient))
  curve <- volume_curve(grid, at = 7)
  expect_equal(
    c(curve$conf_low, curve$estimate),
    stats::plogis(log_odds(coef(fit)) - c(margin, 0)),
    tolerance = 1e-6
  )
  expect_error(volume_curve(grid, "cumulative"), "`measures` must be one of")
})
