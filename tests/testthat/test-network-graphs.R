test_that("igraph and network objects go there and back without loss", {
  skip_if_not_installed("igraph")
  skip_if_not_installed("network")
  staff <- data.frame(
    id = letters[1:4], age = c(1.5, NA, 3, 4), name = LETTERS[1:4], role = factor(c(1, 2, 2, 1))
  )
  for (directed in c(FALSE, TRUE)) {
    net <- edge_network(c("a", "c", "b"), c("b", "a", "a"), 1:3 / 7, staff, directed)
    graph <- igraph::as.igraph(net)
    expect_equal(igraph::as_adjacency_matrix(graph, attr = "weight", sparse = FALSE), dense(net))
    expect_identical(as_care_network(graph), net)
    expect_identical(as_care_network(network::as.network(net)), net)
  }
})
