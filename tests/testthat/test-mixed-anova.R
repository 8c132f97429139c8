test_that("likelihood-ratio tests match lme4's", {
  skip_if_not_installed("lme4")
  data <- orthodont()
  small <- fit_mixed(distance ~ age + (1 | Subject), data)
  large <- fit_mixed(distance ~ age * Sex + I(age^2) + (1 | Subject), data)
  peers <- lapply(list(small, large), function(fit) {
    do.call(lme4::lmer, list(formula(fit), data, REML = FALSE))
  })
  expect_message(table <- anova(large, small), "maximum likelihood")
  expect_equal(row.names(table), c("small", "large"))
  expect_equal(
    unname(as.matrix(table)),
    unname(as.matrix(anova(peers[[1]], peers[[2]]))),
    tolerance = 1e-6
  )
  expect_equal(
    as.matrix(drop1(large)),
    as.matrix(drop1(peers[[2]], test = "Chisq")),
    tolerance = 1e-5
  )
  expect_error(anova(small, large, refit = FALSE), "same fixed effects")
})

test_that("the last sequential test is the coefficient's own", {
  fit <- fit_mixed(y ~ year + x + (1 | hospital), rare_events(100), binomial)
  expect_equal(anova(fit)["x", "Chisq"], coef(summary(fit))["x", "z value"]^2)
})
