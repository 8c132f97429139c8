test_that("goodness of fit counts degrees, shared partners and distances", {
  net <- as_care_network(data.frame(from = c(1, 1, 2, 3), to = c(2, 3, 3, 4)), nodes = 1:5)
  gof <- ergm_gof(fit_ergm(net ~ edges), nsim = 4000, seed = 1)
  seen <- gof[gof$observed > 0, ]
  expect_equal(seen$value, c(0:3, 0:1, 1, 2, Inf))
  expect_equal(seen$observed, c(1, 1, 2, 1, 1, 3, 4, 2, 4))
  expect_lt(max(abs(gof$mean[1:5] - 5 * dbinom(0:4, 4, 0.4))), 0.07)
})

test_that("diagnostics describe the chains, and the plots draw", {
  net <- homophilous_network(30, 1)
  fit <- fit_ergm(net ~ edges + gwesp(0.5), seed = 1)
  diagnostics <- ergm_diagnostics(fit)
  expect_equal(diagnostics$observed, unname(observed_statistics(net)[diagnostics$term]))
  expect_true(all(abs(diagnostics$gap) < 0.5, diagnostics$rhat < 1.02))
  expect_gt(min(diagnostics$effective_size), 800)
  expect_equal(nlevels(ggplot2::layer_data(plot(fit, nsim = 20))$PANEL), 3)
  expect_equal(nlevels(ggplot2::layer_data(plot(fit, "trace"))$PANEL), 2)
  expect_error(ergm_diagnostics(fit_ergm(net ~ edges)), "exact")
})
