test_that("a spline gives its average slope, and tests of all its terms and of its curvature", {
  data <- simulate_volume(60, seed = 1)
  formula <- outcome ~ splines::ns(volume, 3) + risk
  grid <- compare_volume(
    formula,
    data,
    surgeon,
    time,
    measures = "cumulative",
    estimators = "IEE",
    between = c(5, 25)
  )
  fit <- fit_gee(formula, data, surgeon)
  ends <- predict(fit, data.frame(volume = c(5, 25), risk = 0))
  expect_equal(grid$estimate, unname(diff(ends)) / 2)
  expect_equal(grid$p_overall, drop1(fit)[1, "Pr(>F)"])
  expect_equal(grid$p_nonlinear, anova(fit, update(fit, . ~ volume + risk))[1, "Pr(>F)"])
})
