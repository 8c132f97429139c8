test_that("a network must count patients, or have been built with `min_shared`", {
  claims <- random_claims(1, rows = 700)
  geometric <- project_network(claims, provider, patient, "geometric")
  expect_error(suppress_small_cells(geometric), "min_shared = 11")
  safe <- project_network(claims, provider, patient, "geometric", min_shared = 11)
  expect_identical(suppress_small_cells(safe), safe)
  shared <- project_network(claims, provider, patient, nodes = data.frame(id = 1:15, site = 1:3))
  expect_error(suppress_quietly(aggregate_network(shared, site)), "must count patients")
  expect_error(suppress_quietly(edge_network(1, 2, 2.5)), "whole numbers of patients")
  expect_error(suppress_quietly(shared, counts = n), "only for a data frame")
})

test_that("no strength reveals a removed edge", {
  skip_if_not_installed("lpSolve")
  for (seed in 1:8) {
    directed <- seed > 4
    net <- random_ties(seed, 9, 60, c(1:3, 20:26), directed)
    found <- suppressMessages(suppress_small_cells(net))
    edges <- as.data.frame(net)
    hidden <- dense(found)[cbind(edges$from, edges$to)] == 0
    expect_identical(as.data.frame(found)$weight, edges$weight[!hidden])
    expect_true(all(hidden[edges$weight < 11]) && !all(hidden))

    withheld <- attr(found, "withheld_totals")
    ends <- list(out = outer(1:9, edges$from, "=="), `in` = outer(1:9, edges$to, "=="))
    known <- function(mode) !1:9 %in% withheld$node[if (directed) withheld$mode %in% mode else TRUE]
    if (!directed) ends <- list(all = ends[[1]] + ends[[2]])
    totals <- do.call(rbind, Map(function(x, mode) x[known(mode), ], ends, names(ends)))
    if (!anyNA(withheld$node)) totals <- rbind(totals, 1)
    expect_gt(tightest_bound(edges$weight, hidden, totals + 0, floor = 0), 10.999)
  }
})
