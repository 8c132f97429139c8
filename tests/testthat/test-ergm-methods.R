test_that("tidy, glance and confint agree with the binomial closed form", {
  net <- homophilous_network(20, 1)
  fit <- fit_ergm(net ~ edges)
  density <- mean(dyad_table(net)$tie)
  error <- 1 / sqrt(190 * density * (1 - density))
  interval <- qlogis(density) + qnorm(c(0.05, 0.95)) * error
  expect_equal(c(confint(fit, level = 0.9)), interval)
  table <- generics::tidy(fit, conf.int = TRUE, conf.level = 0.9, exponentiate = TRUE)
  expect_equal(c(table$conf.low, table$conf.high), exp(interval))
  expect_equal(c(table$std.error, table$mc.error), c(error, 0))
  expect_equal(generics::glance(fit)$logLik, sum(dbinom(dyad_table(net)$tie, 1, density, TRUE)))
})

test_that("printing names the method and folds the node effects", {
  net <- homophilous_network(20, 1, intercept = -0.5)
  expect_output(print(fit_ergm(net ~ edges + sociality)), "exact.*19 sociality effects")
  expect_output(print(summary(fit_ergm(net ~ edges + gwesp(0.5), seed = 1))), "Effective sample")
})

test_that("a saved fit holds nothing from the calling frame", {
  fit <- local({
    patients <- "patient-4711"
    net <- homophilous_network(20, 1)
    fit_ergm(net ~ edges)
  })
  expect_length(grepRaw("patient-4711", serialize(fit, NULL)), 0)
})
