test_that("under independence, predictions and residuals are those of glm", {
  data <- transform(dated_operations(), exposure = 1 + stay^2)
  formula <- died ~ poly(age, 2) + offset(log(exposure))
  fit <- fit_gee(formula, data, surgeon, poisson)
  peer <- stats::glm(formula, poisson, data, epsilon = 1e-14)
  expect_equal(fitted(fit), fitted(peer), tolerance = 1e-7)
  for (type in c("pearson", "response", "deviance", "working")) {
    expect_equal(residuals(fit, type), residuals(peer, type), tolerance = 1e-6)
  }
  predicted <- predict(fit, data[3:5, ], "response", se.fit = TRUE)
  expect_equal(predicted$fit, fitted(peer)[3:5], tolerance = 1e-7)
  x <- model.matrix(peer)[3:5, ]
  expect_equal(predicted$se.fit, predicted$fit * sqrt(diag(x %*% vcov(fit) %*% t(x))))
  expect_equal(augment(fit, data)$.mu, unname(fitted(fit)))
})

test_that("each diagnostic plot draws", {
  data <- dated_operations()
  for (fit in list(
    fit_gee(died ~ age, data, surgeon, binomial),
    fit_gee(stay ~ age, data, surgeon)
  )) {
    for (type in c("residuals", "calibration", "qq")) {
      expect_gt(max(vapply(ggplot2::ggplot_build(plot(fit, type))$data, nrow, 0L)), 5)
    }
  }
})
