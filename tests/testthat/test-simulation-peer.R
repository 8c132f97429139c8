test_that("the generator follows its model", {
  study <- simulate_peer_effects(0.4, nodes = 30, node_variance = 0, error_variance = 0, seed = 1)
  y <- matrix(study$data$y, 30)
  s <- study$data$strength[1:30]
  expected <- 1 + 0.1 * matrix(study$data$x, 30)[, -1] + 0.2 * y[, -5] - 1.5 * s +
    (0.25 + 0.4 * s) * dense_influence(study$network) %*% y[, -5]
  expect_equal(y[, -1], expected)
  expect_identical(simulate_peer_effects(seed = 2), simulate_peer_effects(seed = 2))
})

test_that("the random network is valid and has its density", {
  withr::local_seed(1)
  ties <- adjacency(bernoulli_network(300, 0.2))
  expect_true(methods::validObject(ties))
  expect_equal(sum(ties) / (300 * 299), 0.2, tolerance = 0.03)
  expect_equal(unname(dense(bernoulli_network(5, 1))), 1 - diag(5))
})
