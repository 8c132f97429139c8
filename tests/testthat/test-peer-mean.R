test_that("peer_mean() is W x, whatever the order and names of x", {
  for (directed in c(FALSE, TRUE)) {
    net <- random_weighted_network(1, directed = directed)
    x <- stats::setNames(sin(1:40), 1:40)
    expected <- stats::setNames(drop(dense_influence(net) %*% x), 1:40)
    expect_equal(peer_mean(net, unname(x)), expected)
    expect_equal(peer_mean(net, rev(x)), rev(expected))
    expect_equal(peer_mean(net, x, among = rev(x > 0)), peer_mean(net, x, among = unname(x > 0)))
  }
})

test_that("missing peers leave the mean, and attributes and factors can be averaged", {
  nodes <- data.frame(id = c("a", "b", "c", "d"), beds = c(NA, 10, NA, 40), type = c("x", "y"))
  net <- edge_network(c("a", "a"), c("b", "c"), c(3, 1), nodes = nodes)
  expect_equal(peer_mean(net, beds), c(a = 10, b = NA, c = NA, d = 10))
  expect_equal(peer_mean(net, type)["a", ], c(x = 0.25, y = 0.75))
  expect_equal(peer_mean(net, 1:4, among = type == "y"), c(a = 2, b = 0, c = 0, d = 2))
})

test_that("peer_mean() checks its arguments", {
  net <- ragged_study(1)$network
  expect_error(peer_mean(net, 1:12), "`period` must be one of")
  expect_error(peer_mean(net, 1:3, period = 2001), "named by node, or of length 12")
  expect_error(peer_mean(net, c(`1` = 1, `1` = 2), period = 2001), "must be its own")
  expect_error(peer_mean(net, c(u = 1, v = 2), period = 2001), "must be the network's")
})
