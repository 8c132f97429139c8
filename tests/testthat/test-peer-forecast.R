test_that("a linear forecast is the dense recursion, and its runs scatter as they should", {
  study <- simulate_peer_effects(0.3, nodes = 40, seed = 1)
  fit <- fit_study(y ~ time + x + previous(y) + peer(y) * strength, study)
  b <- fixef(fit)
  last <- study$data[study$data$time == 5, ]
  step <- diag(b[["previous_y"]], 40) +
    (b[["peer_y"]] + b[["peer_y:strength"]] * last$strength) * dense_influence(study$network)
  constant <- b[[1]] + b[["x"]] * last$x + b[["strength"]] * last$strength
  sixth <- constant + 6 * b[["time"]] + step %*% last$y
  seventh <- constant + 7 * b[["time"]] + step %*% sixth
  expect_equal(
    predict(fit, ahead = 2),
    data.frame(node = rep(1:40, 2), time = rep(6:7, each = 40), y = c(sixth, seventh))
  )
  runs <- simulate(fit, 100, seed = 1, ahead = 2)
  z <- (runs$y[runs$time == 7] - c(seventh)) / (sigma(fit) * sqrt(1 + rowSums(step^2)))
  expect_lt(abs(mean(z)), 3 / sqrt(4000))
  expect_lt(abs(sd(z) - 1), 3 / sqrt(8000))
})

test_that("adoption spreads as the exact chain of a small network says", {
  study <- simulate_peer_effects(0, "binomial", 500, 3, 0.01, -2, peer = 3, strength = 0, seed = 1)
  fit <- fit_study(y ~ peer(y), study, family = binomial, subset = previous(y) == 0 & !isolate())
  chance <- function(peers) plogis(fixef(fit)[[1]] + fixef(fit)[["peer_y"]] * peers)
  # 200 separate chains a - b - c, in which only a has adopted.
  a <- seq(1, 600, 3)
  fit$peer$networks$.main <- edge_network(c(a, a + 1), c(a + 1, a + 2))
  start <- data.frame(node = 1:600, time = 1, y = 0)
  mean <- predict(fit, start, ahead = 2, set = data.frame(node = a, y = 1), nsim = 30, seed = 1)
  expect_equal(mean$y[1:3], c(1, chance(0.5), chance(0)))
  second <- chance(0) + (1 - chance(0)) * sum(c(1 - chance(0.5), chance(0.5)) * chance(0:1))
  expect_lt(abs(mean(mean$y[600 + a + 2]) - second), 3 * 0.5 / sqrt(6000))
})

test_that("scenarios share their luck, and row order changes nothing", {
  study <- diffusion_study()
  study$data$capable <- factor(study$data$capable, labels = c("no", "yes"))
  run <- function(study, ...) {
    fit <- fit_diffusion(capable ~ factor(year) + peer(capable) + (1 | region), study,
      family = binomial, subset = previous(capable) == "no"
    )
    simulate(fit, 3, seed = 1, ahead = 6, from = 2007, ...)
  }
  plain <- run(study)
  expect_equal(unique(plain$year), 2008:2013)
  expect_true(all(apply(array(plain$capable, c(300, 6, 3)), c(1, 3), Negate(is.unsorted))))
  pushed <- run(study, set = data.frame(hospital = 1:60, capable = "yes"))
  expect_true(all(pushed$capable >= plain$capable))
  expect_gt(sum((pushed$capable - plain$capable)[plain$hospital > 60]), 0)
  study$data <- study$data[1500:1, ]
  expect_equal(run(study), plain)
})

test_that("wrong forecasts are refused", {
  study <- simulate_peer_effects(nodes = 30, seed = 1)
  fit <- fit_study(y ~ x + peer(y), study)
  expect_error(predict(fit, from = 2), "`ahead` must be")
  expect_error(predict(fit, ahead = 1, se.fit = TRUE), "does not go with `se.fit`")
  expect_error(simulate(fit, 1e9, ahead = 1), "`nsim` must be")
  expect_error(predict(fit, study$data[-1]), "must be a panel, with `node`")
})
