test_that("a joint model of two states steps as its two parts do", {
  study <- diffusion_study()
  fit <- function(...) fit_diffusion(capable ~ peer(capable), study, family = binomial, ...)
  step <- function(...) predict(..., ahead = 1, nsim = 1)
  apart <- step(fit(subset = previous(capable) == 0), with = fit(subset = previous(capable) == 1))
  expect_equal(step(fit(states = previous(capable))), apart, tolerance = 1e-5)
})

test_that("a level that was not fitted gets one effect for a whole run", {
  study <- simulate_peer_effects(nodes = 200, node_variance = 9, error_variance = 0.01, seed = 1)
  fit <- fit_study(y ~ x + previous(y) + peer(y) + strength + (1 | node), study)
  fit$peer$networks$.main <- edge_network(1001:1300, 1301:1600)
  start <- data.frame(node = 1001:1600, time = 1, y = 0, x = 0, strength = 0)
  run <- matrix(simulate(fit, seed = 1, newdata = start, ahead = 2)$y, 600)
  expect_equal(var(run[, 1]), c(VarCorr(fit)$node), tolerance = 3 * sqrt(2 / 600))
  expect_gt(cor(run[, 1], run[, 2]), 0.95)
})
