test_that("volume counted on a larger table ignores which rows are analysed", {
  all <- dated_operations()
  kept <- which(all$age > 0 & all$date < as.Date("2004-01-01"))
  data <- transform(all[kept, ], surgeon = factor(surgeon), date = format(date, "%d%b%Y"))
  expect_equal(
    provider_volume(data, surgeon, date, "all", operations = all),
    provider_volume(all, surgeon, date, "all")[kept, ],
    ignore_attr = TRUE
  )
  expect_error(provider_volume(all, surgeon, date, operations = data), "every operation")
  expect_error(provider_volume(all, surgeon, date, operations = all[1]), "column \"date\"")
})

test_that("prior experience raises the measures of experience alone, however it is given", {
  data <- data.frame(surgeon = c(7, 8, 7), year = c(2001, 2001, 2002), before = c(10, 0, 10))
  measures <- c("year_end_total", "running_average", "total_average", "yearly_total")
  volume <- function(...) provider_volume(data, surgeon, year, measures, ...)
  expected <- volume() + outer(data$before, c(1, 1, 1, 0))
  expect_equal(volume(prior = before), expected)
  expect_equal(volume(prior = "before"), expected)
  expect_equal(volume(prior = c("7" = 10, "99" = 3)), expected)
  expect_equal(volume(prior = data.frame(id = "007", count = 10)), expected)
  expect_equal(volume(prior = 5)$year_end_total, c(6, 6, 7))
  expect_equal(volume(prior = c("7" = NA))$year_end_total, c(NA, 1, NA))
  expect_error(volume(prior = year), "one number for each provider")
  expect_error(volume(prior = -1), "`prior` must be a number of at least 0")
  expect_error(volume(prior = c(A = 1)), "names none")
})

test_that("rows with no provider or time are reported and not counted", {
  data <- data.frame(surgeon = c("a", "", "a", "a"), time = c(1, 2, NA, 4))
  expect_message(volume <- provider_volume(data, surgeon, time), "Did not count 2 of")
  expect_identical(volume, c(1, NA, NA, 2))
})
