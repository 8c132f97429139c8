test_that("profile intervals match lme4's", {
  skip_without_catalogue()
  for (entry in catalogue[c("dyestuff", "sleep_apart", "zero_variance")]) {
    peer <- suppressWarnings(suppressMessages(confint(lme4::lmer(
      entry$formula,
      entry_data(entry)
    ))))
    expect_equal(unname(confint(fit_entry(entry))), unname(peer), tolerance = 1e-3)
  }
})

test_that("at the end of a profile interval, the likelihood ratio is at its cutoff", {
  data <- rare_events(150)
  fit <- fit_mixed(y ~ x + (1 | hospital), data, binomial)
  for (end in confint(fit, "x", level = 0.9)) {
    held <- fit_mixed(y ~ (1 | hospital), data, binomial, offset = end * x)
    expect_equal(deviance(held) - deviance(fit), qchisq(0.9, 1), tolerance = 2e-3)
  }
})

test_that("Wald intervals for variances match nlme's", {
  fit <- fit_mixed(distance ~ age + (age | Subject), orthodont())
  peer <- nlme::intervals(nlme::lme(distance ~ age, orthodont(), ~ age | Subject))
  expected <- rbind(as.matrix(peer$reStruct$Subject), peer$sigma)[, c("lower", "upper")]
  expect_equal(unname(confint(fit, "theta_", method = "Wald")), unname(expected), tolerance = 0.02)
  expect_error(confint(fit, "sex"), "`parm` must be among")
})

test_that("the bootstrap is reproducible, and near the exact interval of a balanced design", {
  fit <- fit_mixed(distance ~ age + (1 | Subject), orthodont())
  ends <- confint(fit, "age", method = "boot", nsim = 1500, seed = 1)
  expect_equal(ends, confint(fit, "age", method = "Wald"), tolerance = 0.02)
  few <- function() confint(fit, method = "boot", nsim = 20, seed = 2)
  expect_identical(few(), few())
})
