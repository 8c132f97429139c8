test_that("the study's pairs of VPC and MOR come out", {
  fit <- bayes_example("slope")
  variances <- pi^2 / 3 / (1 / c(0.039, 0.0834) - 1)
  fit$draws[, , "sd_hospital__Intercept"] <- sqrt(variances[1])
  fit$draws[, , "sd_hospital__chf"] <- 0.3
  fit$draws[, , "cor_hospital__Intercept__chf"] <- (diff(variances) - 0.09) /
    (0.6 * sqrt(variances[1]))
  table <- cluster_variation(fit)
  expect_equal(table$vpc, c(0.039, 0.0834))
  expect_equal(round(table$mor, 2), c(1.42, 1.69))
})

test_that("intervals come from the draws, and each factor shares the total", {
  fit <- bayes_example("counts")
  draws <- as.data.frame(fit)
  table <- cluster_variation(fit, level = 0.9)
  ward <- draws$sd_ward__Intercept^2
  total <- ward +
    draws$sd_month__Intercept^2 +
    log(1 + 1 / mean(ward_counts()$falls) + 1 / draws$shape)
  expect_equal(table$group, c("ward", "month"))
  expect_equal(
    c(table$vpc_lower[1], table$vpc_upper[1]),
    unname(quantile(ward / total, c(0.05, 0.95)))
  )
  expect_equal(table$mrr[1], exp(sqrt(2 * median(ward)) * qnorm(0.75)))
})

test_that("a likelihood fit's subgroup has the profile of the model recoded to start there", {
  table <- cluster_variation(bayes_example("likelihood"))
  flipped <- fit_mixed(slope_formula, transform(small_admissions(), chf = 1 - chf), binomial)
  expect_equal(table$variance[2], VarCorr(flipped)$hospital[1, 1], tolerance = 1e-3)
  expect_equal(
    c(table$variance_lower[2], table$variance_upper[2]),
    c(confint(flipped, 1))^2,
    tolerance = 2e-3
  )
  expect_equal(table$vpc_upper, table$variance_upper / (table$variance_upper + pi^2 / 3))
})

test_that("a Gaussian VPC's limits match the closed-form profile", {
  fit <- fit_mixed(distance ~ (1 | Subject), nlme::Orthodont, REML = FALSE)
  table <- cluster_variation(fit)
  squares <- anova(lm(distance ~ factor(Subject, ordered = FALSE), nlme::Orthodont))$`Sum Sq`
  deviance <- function(vpc) {
    ratio <- 1 + 4 * vpc / (1 - vpc)
    108 * log(squares[1] / ratio + squares[2]) + 27 * log(ratio)
  }
  rise <- deviance(c(table$vpc_lower, table$vpc_upper)) - deviance(table$vpc)
  expect_equal(rise, rep(qchisq(0.95, 1), 2), tolerance = 1e-3)
  expect_error(cluster_variation(fit_mixed(mpg ~ wt, mtcars)), "random term")
})
