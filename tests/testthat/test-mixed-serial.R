test_that("AR(1) errors match nlme, with gaps in time and with measurement error", {
  data <- as.data.frame(nlme::Ovary)
  data$day <- ave(data$Time, data$Mare, FUN = rank)
  data <- withr::with_seed(1, data[sample(nrow(data), 260), ])
  formula <- follicles ~ sin(2 * pi * Time) + (1 | Mare)
  peer <- function(correlation) {
    nlme::lme(follicles ~ sin(2 * pi * Time), data, ~ 1 | Mare, correlation)
  }
  expect_same_fit(fit_mixed(formula, data, ar1 = day), peer(nlme::corAR1(0.5, ~day)), 1e-4)
  expect_same_fit(fit_mixed(formula, data, ar1 = "Time"), peer(nlme::corCAR1(0.01, ~Time)), 1e-4)
  noisy <- fit_mixed(formula, data, ar1 = day, nugget = TRUE)
  expect_same_fit(noisy, peer(nlme::corExp(c(4, 0.2), ~day, nugget = TRUE)), 1e-4)
  data$date <- format(as.Date("2020-01-01") + 7 * data$day)
  expect_same_fit(noisy, fit_mixed(formula, data, ar1 = date, nugget = TRUE))
  expect_equal(
    c(logLik(fit_mixed(follicles ~ Time, data, ar1 = day, series = Mare))),
    c(logLik(nlme::gls(follicles ~ Time, data, nlme::corAR1(0.5, ~ day | Mare))))
  )
})

test_that("times and series that make no sense are refused", {
  data <- orthodont()
  fit <- function(...) fit_mixed(distance ~ age + (1 | Subject), data, ...)
  expect_error(fit(ar1 = age > 9), "repeat a time")
  expect_error(fit(ar1 = age, series = Sex), "within one level of `Subject`")
  expect_error(fit(nugget = TRUE), "`ar1` must be")
  expect_error(fit(ar1 = age, family = poisson), "`family` must be gaussian")
})
