test_that("tables and intervals match geepack's", {
  case <- gee_catalogue()$ohio
  fit <- fit_case(case, "exchangeable")
  peer <- summary(fit_geepack(case, "exchangeable"))$coefficients
  expect_equal(unname(coef(summary(fit))[, 4]), peer[[4]], tolerance = 1e-6)
  upper <- peer$Estimate + stats::qnorm(0.95) * peer$Std.err
  expect_equal(unname(confint(fit, level = 0.9)[, "95 %"]), upper, tolerance = 1e-6)
  expect_equal(tidy(fit, TRUE, 0.9, exponentiate = TRUE)$conf.high, exp(upper), tolerance = 1e-6)
  expect_equal(glance(fit)[1:3], data.frame(nobs = 2148, n.clusters = 537, max.cluster.size = 4))
  naive <- fit_geepack(case, "exchangeable")$geese$vbeta.naiv
  expect_equal(unname(vcov(fit_case(case, "exch", errors = "model"))), naive, tolerance = 1e-6)
})

test_that("a fit says how it was made, and survives saving", {
  fit <- fit_gee(distance ~ age, nlme::Orthodont, Subject, corstr = "ar1", waves = age)
  expect_output(print(summary(fit)), "ar1 within Subject, 0.\\d+ at a gap of 2")
  expect_output(print(fit), "Kauermann-Carroll, clustered by Subject")
  expect_output(
    print(update(fit, corstr = "unstructured")),
    "14 +0\\.\\d+ +0\\.\\d+ +\\d\\.\\d+ +1"
  )
  expect_equal(tidy(unserialize(serialize(fit, NULL))), tidy(fit))
  expect_equal(
    compare_models(fit, update(fit, . ~ . + Sex), term = "age")$estimate[1],
    coef(fit)[[2]]
  )
})

test_that("sandwich rebuilds the covariance from the rows' scores", {
  skip_if_not_installed("sandwich")
  data <- dated_operations()
  fit <- fit_gee(died ~ age, data, surgeon, binomial, "exchangeable", std.err = "sandwich")
  expect_equal(sandwich::vcovCL(fit, data$surgeon, type = "HC0", cadjust = FALSE), vcov(fit))
  expect_equal(sandwich::vcovCL(fit, ~surgeon, type = "HC0", cadjust = FALSE), vcov(fit))
})

test_that("emmeans gives what it gives for geepack, with the fit's degrees of freedom", {
  skip_if_not_installed("emmeans")
  case <- gee_catalogue()$respiratory
  means <- function(fit, ...) summary(emmeans::emmeans(fit, "treat", type = "response", ...))
  peer <- means(fit_geepack(case, "ar1"), data = case$data, vcov.method = "vbeta")
  expect_equal(means(fit_case(case, "ar1"))[2:3], peer[2:3], tolerance = 1e-6, ignore_attr = TRUE)
  fit <- fit_case(case, "ar1", errors = "md")
  expect_equal(summary(graphics::pairs(emmeans::emmeans(fit, "treat")))$df, tidy(fit)$df[2])
})
