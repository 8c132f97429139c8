test_that("a node's ties are summed by its neighbours' group", {
  nodes <- data.frame(id = 1:5, kind = c("a", "a", "b", "b", NA))
  for (directed in c(FALSE, TRUE)) {
    net <- edge_network(c(1, 3, 1, 2), c(2, 1, 4, 5), 1:4, nodes = nodes, directed = directed)
    plot <- plot_ties(net, 1, kind)
    expect_equal(
      plot$data,
      data.frame(group = c("a", "b", "(missing)"), weight = c(1, 5, 0), ties = c(1, 2, 0))
    )
    expect_identical(ggplot2::layer_data(plot, 2)$label, c("1 tie", "2 ties", "0 ties"))
  }
  expect_error(plot_ties(net, 9, kind), "one node of the network")
})

test_that("correlations cover the measures, and not ids or errors", {
  measures <- node_measures(random_ties(1), samples = 10, seed = 1)
  plot <- plot_correlations(measures)
  expect_identical(nrow(ggplot2::layer_data(plot)), 15L)
  expect_equal(plot$data$correlation[1], stats::cor(rank(measures$degree), rank(measures$strength)))
  expect_error(plot_correlations(measures, degree), "two or more columns")
})
