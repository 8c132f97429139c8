test_that("a profile is the change in the prediction, whatever modifies it", {
  study <- simulate_peer_effects(0.5, seed = 1)
  study$data$`unit type` <- c("a", "b")[study$data$node %% 2 + 1]
  fit <- fit_study(y ~ peer(y) * (poly(strength, 2) + x + `unit type`), study)
  profile <- peer_profile(fit, modifier = "strength", at = -1:1)
  expect_equal(unique(profile$group), c("unit type = a", "unit type = b"))
  panel <- fit$peer$panel
  means <- tapply(panel$x, panel$`unit type`, mean)
  rows <- data.frame(strength = profile$value, x = rep(unname(means), each = 3))
  rows$`unit type` <- rep(c("a", "b"), each = 3)
  change <- predict(fit, cbind(rows, peer_y = 1)) - predict(fit, cbind(rows, peer_y = 0))
  expect_equal(profile$effect, unname(change))
})

test_that("each state, and each level of a peer factor, has its curve", {
  study <- simulate_peer_effects(0.5, seed = 1)
  fit <- fit_study(y ~ peer(y) * strength, study, states = previous(y) > 0)
  curves <- summary(peer_profile(fit))
  expect_equal(curves$group, c("previous(y) > 0 = FALSE", "previous(y) > 0 = TRUE"))
  expect_equal(curves$slope, unname(tail(fixef(fit), 2)))

  study$data$type <- letters[study$data$node %% 3 + 1]
  shares <- fit_study(y ~ peer(type) * strength, study)
  curves <- summary(peer_profile(shares))
  expect_equal(curves$term, c("peer(type): b", "peer(type): c"))
  expect_equal(curves$intercept, unname(fixef(shares)[2:3]))
})

test_that("a profile that needs an aliased coefficient is refused", {
  study <- simulate_peer_effects(seed = 1)
  fit <- fit_study(y ~ (peer(y) + peer(2 * y)) * strength, study)
  expect_error(peer_profile(fit), "could not estimate")
})
