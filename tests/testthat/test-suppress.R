quietly <- function(...) suppressMessages(suppress_small_cells(...), "carenet_withheld")

test_that("a table with no small count is unchanged, and zeros stay", {
  table <- as.table(matrix(c(0, 11, 40, 25), 2))
  expect_identical(suppress_small_cells(table), table)
  expect_identical(suppress_small_cells(c(a = 0, b = 7), threshold = 5), c(a = 0, b = 7))
  expect_identical(suppress_small_cells(data.frame(n = integer())), data.frame(n = integer()))
})

test_that("one small count takes the cheapest others with it", {
  expect_identical(suppress_small_cells(c(3L, 90L, 20L, 0L)), c(NA, 90L, NA, 0L))
  expect_identical(suppress_small_cells(c(5, 6, 7, 90)), c(NA, NA, NA, 90))
  expect_identical(suppress_small_cells(c(1, 1, 50, 90)), c(NA, NA, NA, 90))
  table <- rbind(c(4, 60, 35), c(48, 52, 20), c(80, 90, 70))
  expect_identical(which(is.na(suppress_small_cells(table))), c(1L, 2L, 7L, 8L))
  flat <- stats::ftable(as.table(table))
  expect_identical(which(is.na(suppress_small_cells(flat))), c(1L, 2L, 7L, 8L))
})

test_that("totals in the table are recognised, and others are withheld by name", {
  table <- as.table(rbind(a = c(x = 3, y = 4), b = c(30, 40), c = c(50, 60)))
  found <- suppress_small_cells(stats::addmargins(table))
  expect_identical(unname(is.na(found)), matrix(c(TRUE, TRUE, FALSE, FALSE), 4, 3))
  expect_message(found <- suppress_small_cells(table), "2 totals")
  expect_identical(attr(found, "withheld_totals")[[1]], c("a", "b"))
  expect_error(suppress_small_cells(c(a = 20, b = 30, Total = 60)), "sums of their parts")
})

test_that("the rest of a total is protected, and derived columns go with their counts", {
  data <- data.frame(site = c("a", "b", "c"), n = c(100, 250, 400), alive = c(95, 200, 300))
  data$rate <- data$alive / data$n
  found <- suppress_small_cells(data, alive, total = n)
  expect_identical(found, transform(data, alive = c(NA, NA, 300), rate = c(NA, NA, 0.75)))
  expect_identical(is.na(suppress_small_cells(data)$alive), c(TRUE, TRUE, FALSE))
  expect_error(suppress_small_cells(data, n, total = alive), "must be at least n")
})

test_that("numbers that label rows are kept, or asked about", {
  data <- data.frame(year = 2008:2010, n = c(3, 20, 30))
  expect_identical(suppress_small_cells(data), transform(data, n = c(NA, NA, 30)))
  data$year <- 1:3
  expect_error(suppress_small_cells(data), "year could be either")
  expect_identical(suppress_small_cells(data, n)$year, 1:3)
})

test_that("row order changes nothing", {
  withr::local_seed(1)
  data <- expand.grid(a = letters[1:6], b = letters[1:5], copy = 1:2)[-3]
  data$n <- sample(c(0:12, 20, 20, 30, 30, 50:70), 60, TRUE)
  rows <- sample(60)
  sorted <- function(x) sort(paste(x$a, x$b, x$n))
  expect_identical(sorted(quietly(data[rows, ])), sorted(quietly(data)))
})

test_that("a network must count patients, or have been built with `min_shared`", {
  claims <- random_claims(1, rows = 700)
  expect_error(quietly(project_network(claims, provider, patient, "geometric")), "min_shared = 11")
  safe <- project_network(claims, provider, patient, "geometric", min_shared = 11)
  expect_identical(suppress_small_cells(safe), safe)
  shared <- project_network(claims, provider, patient, nodes = data.frame(id = 1:15, site = 1:3))
  expect_error(quietly(aggregate_network(shared, site)), "must count patients")
  expect_error(quietly(edge_network(1, 2, 2.5)), "whole numbers of patients")
  expect_error(quietly(shared, counts = n), "only for a data frame")
})
