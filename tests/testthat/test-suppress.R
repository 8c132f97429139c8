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
