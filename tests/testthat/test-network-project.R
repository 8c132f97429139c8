test_that("every weight matches its definition", {
  for (seed in 1:3) {
    claims <- random_claims(seed)
    matches <- function(term, ...) {
      net <- project_network(claims, provider, patient, ...)
      expect_equal(dense(net), project_by_hand(claims, term))
    }
    units <- function(rows) sum(claims$units[rows])
    matches(function(i, j, k) 1)
    matches(function(i, j, k) sqrt(length(i) * length(j)), "geometric")
    matches(function(i, j, k) min(length(i), length(j)), "minimum")
    matches(function(i, j, k) 1 / (k - 1), "newman")
    matches(function(i, j, k) sqrt(units(i) * units(j)), "geometric", value = units)
    matches(function(i, j, k) min(units(i), units(j)), "minimum", value = units)
    days <- as.integer(claims$date)
    follows <- function(i, j, k) any(outer(days[j], days[i], "-") %in% 1:20)
    matches(follows, "sequence", date = date, window = 20)
  }
})

test_that("a sequence needs a later day, within the window", {
  claims <- data.frame(patient = 1, provider = c("a", "b", "c", "d"), day = c(0, 0, 30, 61))
  net <- project_network(claims, provider, patient, "sequence", date = day)
  expect_identical(as.data.frame(net), data.frame(from = c("a", "b"), to = "c", weight = 1))
})

test_that("each period is projected alone, on its own nodes", {
  claims <- random_claims(4, rows = 90, patients = 12, providers = 30)
  for (weight in c("geometric", "newman")) {
    net <- project_network(claims, provider, patient, weight, period = year)
    expect_identical(net$periods, 2008:2010)
    for (year in 2008:2010) {
      alone <- project_network(claims[claims$year == year, ], provider, patient, weight)
      expect_identical(adjacency(net, year), adjacency(alone))
    }
  }
})

test_that("`min_shared` counts patients, whatever the weight", {
  claims <- random_claims(5)
  project <- function(...) dense(project_network(claims, provider, patient, ...))
  expect_identical(project("geometric", min_shared = 8), project("geometric") * (project() >= 8))
})

test_that("many rows match Matrix, and order, id type and threads change no bit", {
  claims <- random_claims(6, rows = 3e5, patients = 6e4, providers = 5000)
  project <- function(claims) {
    adjacency(project_network(claims, provider, patient, "geometric", value = units))
  }
  expected <- withr::with_options(list(carenet.threads = 1), project(claims))
  totals <- Matrix::sparseMatrix(claims$provider, claims$patient, x = claims$units)
  peer <- Matrix::tcrossprod(sqrt(totals))
  Matrix::diag(peer) <- 0
  expect_lt(max(abs(expected - peer)), 1e-12)
  expect_true(methods::validObject(expected))

  withr::local_options(carenet.threads = 3)
  claims <- claims[rev(seq_len(nrow(claims))), ]
  claims$patient <- paste0("p", 1e6 - claims$patient)
  claims$provider <- factor(claims$provider, 6000:1)
  expect_identical(project(claims), expected)
})

test_that("rows with a missing or blank id are dropped and counted", {
  claims <- data.frame(
    patient = c("1", " 1", NA, NA, "", " ", ".", "1"),
    provider = c("a", "b ", "a", "c", "a", "b", "d", "")
  )
  expect_message(
    net <- project_network(claims, provider, patient),
    "Dropped 1 row with no provider, 5 rows with no patient"
  )
  expect_identical(dense(net), matrix(c(0, 1, 1, 0), 2, dimnames = list(c("a", "b"), c("a", "b"))))
  expect_output(print(net), "5 rows with no patient")
})

test_that("empty tables and single rows give empty networks", {
  claims <- random_claims(1)
  expect_identical(nrow(dense(project_network(claims[0, ], provider, patient, period = year))), 0L)
  expect_identical(nrow(as.data.frame(project_network(claims[1, ], provider, patient))), 0L)
})

test_that("the network holds no patient id", {
  claims <- transform(random_claims(1), patient = paste0("SECRET", patient))
  bytes <- serialize(project_network(claims, provider, patient, period = year), NULL)
  expect_length(grepRaw("SECRET", bytes), 0)
})

test_that("a placeholder patient and too many edges are refused", {
  claims <- data.frame(patient = "SECRET", provider = 1:1001)
  error <- expect_error(project_network(claims, provider, patient), class = "carenet_error_limit")
  expect_no_match(conditionMessage(error), "SECRET")
  net <- project_network(claims, provider, patient, max_providers = 1001)
  expect_length(adjacency(net)@x, 1001 * 1000)
  withr::local_options(carenet.max_edges = 105)
  expect_length(adjacency(project_network(random_claims(1), provider, patient))@x, 210)
  expect_error(project_network(claims[1:16, ], provider, patient), "more than 105 edges")
})

test_that("bad arguments are named", {
  claims <- random_claims(1)
  expect_error(project_network(claims, Provider, patient), "Did you mean \"provider\"")
  expect_error(project_network(claims, provider), "`by` must name a column")
  expect_error(project_network(claims, patient, patient), "different columns")
  expect_error(project_network(claims, provider, patient, value = units), "`weight` must be")
  expect_error(project_network(claims, provider, patient, "sequence"), "go together")
  claims$units[3] <- -1
  expect_error(project_network(claims, provider, patient, "minimum", units), "in row 3, not -1")
})
