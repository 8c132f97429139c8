test_that("aggregation matches matrix products", {
  for (seed in 1:6) {
    directed <- seed > 3
    net <- random_ties(seed, directed = directed)
    members <- outer(net$nodes$group, c(a = "a", b = "b", c = "c"), "==")
    for (weight in c("sum", "pairs")) {
      sums <- t(members) %*% (if (weight == "sum") dense(net) else dense(net) > 0) %*% members
      internal <- unname(diag(sums)) / (2 - directed)
      diag(sums) <- 0
      strength <- unname(rowSums(sums) + directed * colSums(sums))
      found <- aggregate_network(net, group, weight)
      expect_equal(dense(found), sums)
      expect_equal(network_nodes(found), data.frame(
        node = c("a", "b", "c"), members = unname(colSums(members)), internal = internal,
        fragmentation = internal / (internal + strength)
      ))
      expect_identical(node_measures(found, "fragmentation")[[2]], found$nodes$fragmentation)
    }
  }
})

test_that("each period is aggregated alone, with its own groups", {
  nodes <- expand.grid(id = 1:15, year = 2008:2010)
  nodes$site <- (nodes$id + nodes$year) %% 4 + nodes$year
  net <- project_network(random_claims(1), provider, patient, period = year, nodes = nodes)
  found <- aggregate_network(net, site)
  for (year in 2008:2010) {
    alone <- aggregate_network(subset(net, period = year), site)
    expect_identical(adjacency(found, year), adjacency(alone))
    expect_identical(network_nodes(found, year), network_nodes(alone))
  }
})

test_that("nodes with no group are counted, and shared attributes are passed on", {
  nodes <- data.frame(id = 1:4, site = c(1, 1, 2, ""), region = c("n", "n", "s", "w"), age = 1:4)
  net <- edge_network(c(1, 1), c(2, 4), nodes = nodes)
  expect_message(found <- aggregate_network(net, site), "Left out 1 node with no site")
  expect_equal(network_nodes(found), data.frame(
    node = c("1", "2"), members = 2:1, internal = 1:0, fragmentation = 1:0, region = c("n", "s")
  ))
})
