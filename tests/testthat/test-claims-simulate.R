test_that("a seed fixes the data and leaves R's generator alone", {
  withr::local_seed(1)
  before <- .Random.seed
  study <- simulate_claims(300, 40, 4, years = 2008:2009, seed = 2)
  expect_identical(.Random.seed, before)
  expect_identical(simulate_claims(300, 40, 4, years = 2008:2009, seed = 2), study)
  expect_identical(as.integer(format(study$claims$date, "%Y")), study$claims$year)
  expect_identical(study$claims$hospital, study$physicians$hospital[study$claims$physician])
  expect_identical(nrow(simulate_claims(1, 1, 1, 1)$patients), 1L)
  expect_error(simulate_claims(hospitals = 1), "`hospitals` must be a whole number from 2")
})

test_that("therapy follows the stated model", {
  study <- simulate_claims(40000, 2000, 100, seed = 1)
  net <- project_network(study$claims, physician, patient, "geometric", nodes = study$physicians)
  data <- merge(study$patients, assign_plurality(study$claims, patient, physician))
  data <- merge(data, node_measures(net, "strength", hospital), by.x = "physician", by.y = "node")
  data <- merge(data, aggregate_network(net, hospital)$nodes, by.x = "hospital", by.y = "node")
  fit <- stats::glm(therapy ~ region + fragmentation + log1p(strength), stats::binomial, data)
  expect_lt(max(abs(stats::coef(fit)[-1] / c(-0.7, 3, 0.4) - 1)), 0.25)
})
