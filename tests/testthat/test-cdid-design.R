test_that("a predictor that is the same in every clinic is left out and reported", {
  rows <- transform(clinic_rows, state = "MN", inflation = year / 1000)
  fit <- quiet_cdid(a1c ~ state + age + inflation, rows)
  expect_identical(sub(",.*", "", fit$notes), c("Left out `stateMN`", "Left out `inflation`"))
  expect_identical(fit$draws, short_cdid(a1c ~ age)$draws)
})

test_that("the exposure before is left out on request, or when its change fixes it", {
  expect_named(coef(short_cdid(a1c ~ 1, baseline_exposure = FALSE)), c("(Intercept)", "score"))
  rows <- transform(clinic_rows, score = ifelse(year == 2012, 10, score))
  expect_message(fit <- short_cdid(a1c ~ 1, rows), "Left out the exposure before")
  expect_named(coef(fit), c("(Intercept)", "score"))
})

test_that("predictors that the data cannot separate are an error", {
  expect_error(short_cdid(a1c ~ income + I(2 * score)), "\"I\\(2 \\* score\\)\"")
  expect_error(short_cdid(data = clinic_rows[clinic_rows$clinic <= 5, ]), "5 clinics are too few")
})
