test_that("a slice keeps every kind of column", {
  table <- data.frame(text = c("a", NA, "c"), factor = factor(3:1), flag = NA, day = .Date(1:3))
  table$list <- list(1, "b", NULL)
  table$matrix <- matrix(1:6, 3)
  table$time <- as.POSIXct("2008-01-01", tz = "Asia/Tokyo") + 1:3
  expected <- table[2:3, ]
  rownames(expected) <- NULL
  expect_identical(slice_table(table, 2:3), expected)
})

test_that("a data.table stays one, and the original is not changed", {
  skip_if_not_installed("data.table")
  table <- data.table::data.table(id = c(3, 1, 2))
  data.table::setindexv(table, "id")
  sliced <- slice_table(table, 1:2)
  expect_s3_class(sliced, "data.table")
  expect_null(data.table::indices(sliced))
  expect_identical(table$id, c(3, 1, 2))
})

test_that("rows are found for keys of any spread", {
  withr::local_seed(1)
  for (spread in c(1, 1e10)) {
    x <- c(NA, sample(-300:300, 5000, TRUE) * spread)
    wanted <- distinct_values(x)[c(TRUE, FALSE, FALSE)]
    expect_identical(rows_with(list(x), list(wanted)), which(x %in% wanted))
  }
})
