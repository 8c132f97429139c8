test_that("peer means match their dense definition on ragged panels", {
  for (seed in 1:8) {
    study <- ragged_study(seed, directed = seed %% 2 == 0)
    z <- study$data$z
    check <- function(formula, ...) {
      expect_equal(term_values(formula, study), dense_peer_mean(study, z, ...))
    }
    check(~ peer(z))
    check(~ peer(z, among = q == 1), among = study$data$q == 1)
    check(~ peer(z, lag = 2), lag = 2)
    check(~ peer(z, lag = 0), lag = 0)
    check(~ peer(z, direction = "in"), reweigh = t)
    check(~ peer(z, direction = "both"), reweigh = function(a) a + t(a))
    check(~ peer(z, weight = "strength"), reweigh = function(a) t(t(a) * rowSums(a + t(a))))
    check(~ peer(z, weight = "common"), reweigh = function(a) a * (1 + tcrossprod(a > 0)))
  }
})

test_that("the split weights add up to the whole, for isolates too", {
  study <- ragged_study(1)
  study$data <- stats::na.omit(study$data)
  panel <- quiet_panel(
    ~ peer(z) + peer(q) + peer(z, among = q == 1) + peer(z, among = q == 0), study
  )
  expect_gt(sum(panel$isolate), 0)
  with(panel, {
    expect_equal(peer_z, peer_q * peer_z_among_q_1 + (1 - peer_q) * peer_z_among_q_0)
  })
})

test_that("terms that share a pass, and the thread count, change nothing", {
  study <- ragged_study(2)
  formula <- ~ peer(y) + peer(y^2) + peer(y^3) + peer(y > 0) + peer(y, among = y > 0) +
    peer(y, among = y < 1) + peer(exp(y))
  together <- quiet_panel(formula, study)
  expect_identical(together$peer_exp_y, term_values(~ peer(exp(y)), study)[attr(together, "rows")])
  withr::local_options(carenet.threads = 1)
  expect_identical(quiet_panel(formula, study), together)
})

test_that("a factor gives its peers' share of each level but the first", {
  study <- ragged_study(3)
  study$data$type <- factor(c("a", "b", "c")[study$data$id %% 3 + 1], c("a", "unused", "b", "c"))
  panel <- quiet_panel(~ peer(type), study)
  expect_equal(colnames(panel$peer_type), c("b", "c"))
  expected <- dense_peer_mean(study, study$data$type == "c")[attr(panel, "rows")]
  expect_equal(panel$peer_type[, "c"], expected)
})

test_that("terms nest, and a lag is the period before and not the row before", {
  study <- ragged_study(4)
  data <- study$data
  key <- function(lag) paste(data$id, data$year - lag)
  before <- function(x, lag = 1) x[match(key(lag), key(0))]
  expect_equal(term_values(~ previous(z), study), before(data$z))
  expect_equal(term_values(~ previous(z, 2), study), before(data$z, 2))
  expect_equal(term_values(~ previous(peer(z)), study), before(dense_peer_mean(study, data$z)))
  expect_equal(term_values(~ peer(previous(z)), study), dense_peer_mean(study, before(data$z)))
  strength <- term_values(~ position("strength", lag = 0), study)
  expect_equal(term_values(~ peer(position("strength")), study), dense_peer_mean(study, strength))
})

test_that("a second network has its own peers", {
  study <- ragged_study(5)
  other <- ragged_study(6, directed = TRUE)
  other$data <- study$data
  second <- other$network
  expected <- dense_peer_mean(other, other$data$z)
  expect_equal(term_values(~ peer(z, network = second), study), expected)
})

test_that("values that have no mean are refused", {
  study <- ragged_study(1)
  expect_error(quiet_panel(~ peer(log(q)), study), "`log\\(q\\)` must be finite")
  expect_error(quiet_panel(~ peer(z, among = z), study), "`among` must be TRUE or FALSE")
  expect_error(quiet_panel(~ peer(absent), study), "Cannot compute `absent`")
})
