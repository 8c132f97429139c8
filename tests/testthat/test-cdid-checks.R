test_that("the naive answer and the tracking check are R's own tests", {
  fit <- short_cdid()
  x <- fit$clinics$exposure_change
  by_r <- function(y) {
    test <- cor.test(x, y)
    unname(c(test$estimate, test$p.value, coef(lm(y ~ x))[2], confint(lm(y ~ x), 2, 0.9)))
  }
  naive <- compare_naive(fit, 0.9)
  expect_equal(unname(unlist(naive[2:6])), by_r(fit$clinics$raw_change))
  expect_equal(naive$effect, coef(fit)[["score"]])
  tracking <- covariate_tracking(fit, 0.9)
  expect_identical(tracking$predictor, c("score_before", "age", "female"))
  expect_equal(unname(unlist(tracking[2, -(1:2)])), by_r(fit$predictors[, "age"]))
  expect_identical(nrow(covariate_tracking(short_cdid(a1c ~ 1, baseline_exposure = FALSE))), 0L)
})

test_that("each row of the sensitivity table is the fit under that prior", {
  sensitivity <- function(...) suppressWarnings(prior_sensitivity(...))
  under <- function(...) coef(short_cdid(prior = cdid_prior(...)))[["score"]]
  table <- sensitivity(short_cdid(cbind(a1c, ldl) ~ age + female))
  expect_identical(table$outcome, rep(c("a1c", "ldl"), each = 4))
  expect_equal(table$mean[1:4], c(
    under(), under(variance_spread = 4), under(shares = 0.5),
    under(sd = prior_uniform(10 * sd(clinic_rows$a1c)))
  ))
  own <- sensitivity(short_cdid(), list(sure = cdid_prior(effect = prior_normal(2, 1e-8))))
  expect_equal(own$mean[own$prior == "sure"], 2)
  expect_error(prior_sensitivity(short_cdid(), cdid_prior()), "named list")
})
