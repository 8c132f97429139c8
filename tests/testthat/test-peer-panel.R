test_that("peers come from the whole panel, before the subset", {
  study <- ragged_study(1)
  panel <- quiet_panel(y ~ peer(q), study, subset = previous(q) == 0)
  expect_equal(panel$peer_q, dense_peer_mean(study, study$data$q)[attr(panel, "rows")])
  expect_gt(max(panel$peer_q), 0)
  expect_true(all(term_values(~ previous(q), study)[attr(panel, "rows")] == 0))
})

test_that("the isolate indicator joins only where it marks a row", {
  study <- simulate_peer_effects(nodes = 10, density = 1, seed = 1)
  panel <- peer_panel(y ~ peer(y) - 1, study$data, study$network, node, time)
  expect_equal(deparse1(attr(panel, "formula")), "y ~ peer_y - 1")
  expect_equal(deparse1(attr(quiet_panel(y ~ isolate() * peer(y), ragged_study(1)), "formula")),
    "y ~ isolate * peer_y"
  )
})

test_that("conditioning on the first outcome uses each node's own first, and drops that row", {
  study <- ragged_study(2)
  panel <- quiet_panel(z ~ y, study, condition_on_first = TRUE)
  known <- study$data[!is.na(study$data$z), ]
  first <- known[order(known$year), ]
  first <- first[!duplicated(first$id), ]
  expect_equal(nrow(panel), nrow(known) - nrow(first))
  expect_equal(panel$initial_z, first$z[match(panel$id, first$id)])
})
