test_that("positions are those of the period before", {
  study <- ragged_study(1, directed = TRUE)
  data <- study$data
  expected <- function(measure) {
    unlist(Map(function(id, year) {
      ties <- study$matrices[[as.character(year - 1)]]
      if (id %in% rownames(ties)) {
        measure(ties)[[as.character(id)]]
      } else if (any(data$id == id & data$year == year - 1)) {
        0
      } else {
        NA
      }
    }, data$id, data$year))
  }
  expect_equal(term_values(~ position("strength"), study), expected(rowSums))
  expect_equal(term_values(~ position("strength", direction = "in"), study), expected(colSums))
  expect_equal(term_values(~ position("Degree"), study), expected(function(a) rowSums(a > 0)))
})

test_that("a position is centred and scaled on the model's rows", {
  study <- ragged_study(2)
  panel <- function(formula) quiet_panel(formula, study, subset = y > 0)$position_strength
  raw <- panel(~ position("strength"))
  expect_equal(panel(~ position("strength", center = TRUE, scale = TRUE)), c(scale(raw)))
  expect_equal(panel(~ position("strength", center = TRUE, scale = 10)), (raw - mean(raw)) / 10)
  expect_equal(panel(~ position("strength", center = 1, scale = TRUE)), (raw - 1) / sd(raw))
})

test_that("a node attribute is a position, and an unknown measure is refused", {
  study <- ragged_study(3)
  study$network <- as_care_network(study$network, data.frame(id = 1:14, beds = 1:14 * 10))
  panel <- quiet_panel(~ position("beds"), study)
  expect_equal(panel$position_beds, panel$id * 10)
  expect_error(quiet_panel(~ position("size"), study), "`measure` must be one of")
  expect_error(quiet_panel(~ position("fragmentation"), study), "aggregate_network")
})

test_that("every node measure, and fragmentation, is a position", {
  study <- simulate_claims(patients = 500, physicians = 90, years = 2008:2009, seed = 1)
  physicians <- project_network(study$claims, physician, patient,
    period = year, nodes = study$physicians
  )
  net <- aggregate_network(physicians, hospital)
  data <- expand.grid(id = 1:14, year = 2008:2009)
  for (measure in c(node_measure_names, "fragmentation")) {
    panel <- peer_panel(~ position(measure), data, net, id, year)
    expect_equal(panel[[3]], node_measures(net, measure)[[measure]][1:14])
  }
})
