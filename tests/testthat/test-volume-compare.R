test_that("each cell equals the model fitted by hand, per ten operations", {
  data <- dated_operations(1500, 60)
  grid <- compare_volume(died ~ age, data, surgeon, date, hospital, binomial, c("recent", "split"))
  data[c("volume", "past", "current")] <- provider_volume(
    data,
    surgeon,
    date,
    c("recent", "split")
  )[1:3] /
    10
  fits <- list(
    fit_gee(died ~ volume + age, data, surgeon, binomial),
    fit_gee(died ~ volume + age, data, surgeon, binomial, "exchangeable"),
    fit_mixed(died ~ volume + age + (1 | surgeon), data, binomial),
    fit_mixed(died ~ volume + age + (volume | surgeon), data, binomial),
    fit_mixed(died ~ volume + age + (1 | surgeon) + (1 | hospital), data, binomial)
  )
  recent <- grid[grid$measure == "recent", ]
  expect_equal(recent$estimator, c("IEE", "GEE", "RI", "RS", "HGLM"))
  expect_equal(recent$estimate, sapply(fits, function(fit) fixef(fit)[[2]]), tolerance = 1e-5)
  expect_equal(
    recent$std_error,
    sapply(fits, function(fit) sqrt(vcov(fit)[2, 2])),
    tolerance = 1e-4
  )
  expect_equal(recent$ratio_high[1], exp(confint(fits[[1]])[2, 2]))
  split <- grid[grid$measure == "split" & grid$estimator == "IEE", ]
  by_hand <- coef(stats::glm(died ~ past * current + age, binomial, data))[c(2, 3, 5)]
  expect_equal(split$estimate, unname(by_hand), tolerance = 1e-6)
})

test_that("a Gaussian RS has serial correlation and measurement error", {
  data <- simulate_volume(60, seed = 1)
  grid <- compare_volume(outcome ~ risk, data, surgeon, time, measures = "cumulative", per = 1)
  fit <- fit_mixed(outcome ~ volume + risk + (volume | surgeon), data, ar1 = time, nugget = TRUE)
  expect_equal(grid$conf_low[4], confint(fit, "volume", method = "Wald")[1])
})

test_that("bad arguments are named", {
  data <- dated_operations()
  grid <- function(...) compare_volume(stay ~ age, data, surgeon, date, ...)
  expect_error(grid(estimators = "OLS"), "`estimators` must be one of")
  expect_error(grid(per = 0), "`per` must be")
  expect_error(grid(between = 3), "`between` must be")
  expect_error(grid(estimators = "HGLM"), "No `hospital`")
  expect_error(grid(windw = 3), "windw")
})
