volumes_at <- function(time, ...) provider_volume(data.frame(id = 1, time), id, time, ...)

test_that("dates give the same volumes however they are spelt", {
  dates <- dated_operations(80)$date
  spellings <- list(
    format(dates),
    format(dates, "%m/%d/%Y"),
    as.integer(format(dates, "%Y%m%d")),
    factor(format(dates, "%Y%m%d")),
    as.POSIXct(format(dates), tz = "Pacific/Auckland")
  )
  for (time in spellings) {
    expect_equal(volumes_at(time, "all"), volumes_at(dates, "all"))
  }
})

test_that("times of day order a day's operations, on their own clock", {
  text <- c("2004-12-31 23:30", "2004-12-31 00:15", "2005-01-01 12:10", "2004-12-31 09:00")
  spellings <- list(
    text,
    as.POSIXct(text, tz = "America/Los_Angeles"),
    paste0(sub(" ", "T", text), ":00+01:00"),
    c("12/31/2004 11:30 PM", "12/31/2004 12:15 AM", "1/1/2005 12:10 PM", "12/31/2004 9:00 AM"),
    c("31DEC2004:23:30:00", "31DEC2004:00:15:00", "01JAN2005:12:10:00", "31DEC2004:09:00:00")
  )
  for (time in spellings) {
    expect_equal(volumes_at(time), c(3, 1, 4, 2))
    expect_equal(volumes_at(time, "yearly_total"), c(3, 3, 1, 3))
  }
})

test_that("years can start on any day, and windows have any length", {
  dates <- as.Date(c("2003-09-30", "2003-10-01", "2004-02-29", "2004-09-30"))
  for (start in list(10, "October", "oct", "10-01", "1999-10-01", as.Date("2020-10-01"))) {
    expect_equal(volumes_at(dates, "yearly_total", year_start = start), c(1, 3, 3, 3))
  }
  expect_equal(volumes_at(dates, "recent"), c(1, 2, 3, 3))
  expect_equal(volumes_at(dates, "recent", window = as.difftime(1, units = "weeks")), c(1, 2, 1, 1))
  expect_error(volumes_at(dates, year_start = 13), "`year_start` must be a month")
  expect_error(volumes_at(dates, year_length = 4), "`year_length` must be NULL")
})

test_that("numbers give the same volumes in any units", {
  time <- twelve_times()$time
  expected <- volumes_at(time, "all", year_length = 4)
  expect_equal(volumes_at(time - 1, "all", year_length = 4), expected)
  expect_equal(volumes_at(time / 10, "all", year_length = 0.4, year_start = 0.1), expected)
  expect_equal(volumes_at(1990 + (time - 1) / 4, "all"), expected)
  expect_equal(volumes_at(as.character(time), "all", year_length = 4), expected)
  expect_error(volumes_at(c(1, Inf)), "finite in row 2")
  expect_error(volumes_at(time, year_length = 0), "`year_length` must be a positive")
})
