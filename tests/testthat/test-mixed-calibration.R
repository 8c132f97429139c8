test_that("the Hosmer-Lemeshow statistic matches its definition", {
  data <- rare_events(250)
  risk <- fitted(glm(y ~ x, binomial, data))
  tenth <- ceiling(rank(risk) / 100)
  expected <- tapply(risk, tenth, sum)
  statistic <- sum((tapply(data$y, tenth, sum) - expected)^2 / (expected * (1 - expected / 100)))
  test <- hosmer_lemeshow(fit_mixed(y ~ x, data, binomial))
  expect_equal(unname(c(test$statistic, test$parameter)), c(statistic, 8), tolerance = 1e-5)
})

test_that("a true model with small groups passes, and a wrong one fails", {
  data <- rare_events(1500)
  expect_gt(hosmer_lemeshow(fit_mixed(y ~ x + (1 | hospital), data, binomial))$p.value, 0.05)
  expect_lt(
    hosmer_lemeshow(fit_mixed(y ~ exp(2 * x) + (1 | hospital), data, binomial))$p.value,
    1e-6
  )
})
