test_that("networks simulated at the estimate reproduce the observed statistics", {
  net <- homophilous_network(40, 1, intercept = -2.5, spread = 0.4)
  for (term in c("gwesp(0.5)", "altkstar(2)", "sociality", "sociality + gwesp(0.5)")) {
    formula <- as.formula(paste("net ~ edges + nodematch(specialty) +", term))
    fit <- suppressWarnings(fit_ergm(formula, effective_size = 2000, seed = 1))
    statistics <- simulate(fit, 2000, seed = 2, output = "stats")
    gap <- (colMeans(statistics) - fit$observed) / pmax(apply(statistics, 2, sd), 1e-9)
    expect_lt(max(abs(gap)), 4 * sqrt(2 / 2000))
  }
})

test_that("simulated networks have the statistics reported for them", {
  net <- homophilous_network(20, 1)
  fit <- fit_ergm(net ~ edges + nodematch(specialty) + gwesp(0.5), seed = 1)
  networks <- simulate(fit, 5, seed = 3)
  expect_equal(network_nodes(networks[[1]]), network_nodes(net))
  expected <- t(sapply(networks, observed_statistics))[, names(coef(fit))]
  expect_equal(simulate(fit, 5, seed = 3, output = "stats"), expected)
  expect_error(simulate(fit, 0), "`nsim`")
})
