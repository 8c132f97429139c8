test_that("a fit's steady state is where its forecast settles", {
  study <- simulate_peer_effects(0.15, nodes = 40, density = 0.06, seed = 1)
  formula <- y ~ factor(time) + previous(x) + previous(y) + peer(y) * strength + (1 | node)
  fit <- fit_study(formula, study)
  state <- steady_state(fit)
  expect_equal(state$nodes$mean, tail(predict(fit, ahead = 60)$y, 40))

  b <- fixef(fit)
  peer <- b[["peer_y"]] + b[["peer_y:strength"]] * study$data$strength[1:40]
  same <- steady_state(study$network, b[["previous_y"]], peer, sigma = sigma(fit))
  expect_equal(state$nodes[-2], same$nodes[-2])
  early <- study$data[study$data$time <= 3, ]
  b[["factor(time)3"]] <- b[["factor(time)3"]] - b[["factor(time)5"]]
  shift <- steady_state(study$network, b[["previous_y"]], peer, b[["factor(time)3"]])$nodes$mean
  expect_equal(steady_state(fit, 3)$nodes$mean, tail(predict(fit, early, ahead = 60)$y, 40) + shift)
})

test_that("a model that is not linear in its outcome has no steady state to solve for", {
  study <- simulate_peer_effects(nodes = 30, seed = 1)
  formulas <- c(y ~ previous(y) * peer(y), y ~ peer(y > 0), y ~ peer(y, lag = 2), y ~ previous(y))
  for (formula in formulas) expect_error(steady_state(fit_study(formula, study)), "only through")
})
