test_that("the twelve-time example gives the published counts", {
  volumes <- provider_volume(twelve_times(), surgeon, time, "all", year_length = 4)[6:8, ]
  expect_equal(volumes$cumulative, 6:8)
  expect_equal(volumes$recent, c(2, 2, 3))
  expect_equal(volumes$year_end_total, rep(8, 3))
  expect_equal(volumes$lagged_year_end_total, rep(5, 3))
  expect_equal(volumes$yearly_total, rep(3, 3))
  expect_equal(volumes$lagged_yearly_total, rep(2, 3))
  expect_equal(volumes$running_average, rep(6.5, 3))
  expect_equal(volumes$total_average, rep(4, 3))
  expect_equal(volumes$yearly_average, rep(8 / 3, 3))
  expect_equal(volumes$past, rep(5, 3))
  expect_equal(volumes$current, 1:3)
  expect_equal(volumes$product, c(5, 10, 15))
})

test_that("every measure equals a count from its definition, in the rows' order", {
  data <- dated_operations()
  year <- as.integer(format(data$date, "%Y"))
  counted <- t(vapply(
    seq_len(nrow(data)),
    function(row) {
      own <- data$surgeon == data$surgeon[row]
      ago <- as.double(data$date[row] - data$date[own])
      back <- year[row] - year[own]
      c(
        cumulative = sum(ago >= 0),
        recent = sum(ago >= 0 & ago <= 365),
        year_end_total = sum(back >= 0),
        lagged_year_end_total = sum(back >= 1),
        yearly_total = sum(back == 0),
        lagged_yearly_total = sum(back == 1),
        running_average = sum(back >= 1) + sum(back == 0) / 2,
        total_average = sum(own) / 2,
        yearly_average = sum(own) / 5,
        year_to_date = sum(back == 0 & ago >= 0)
      )
    },
    double(10)
  ))
  expect_equal(as.matrix(provider_volume(data, surgeon, date, colnames(counted))), counted)
  expect_equal(provider_volume(data, "surgeon", "date"), counted[, "cumulative"])
})

test_that("operations on one day share a volume, by the stated rule", {
  data <- data.frame(surgeon = 1, date = as.Date("2005-03-01") + c(9, 0, 9, 9, 20))
  expect_equal(provider_volume(data, surgeon, date), c(4, 1, 4, 4, 5))
  expect_equal(provider_volume(data, surgeon, date, ties = "half"), c(3, 1, 3, 3, 5))
  expect_equal(provider_volume(data, surgeon, date, ties = "none"), c(2, 1, 2, 2, 5))
  expect_equal(
    provider_volume(data, surgeon, date, "recent", ties = "none", window = 5),
    rep(1, 5)
  )
})

test_that("years with no operation count as zero", {
  data <- data.frame(surgeon = c(1, 1, 1, 2), year = c(2001, 2001, 2003, 2004))
  expect_equal(provider_volume(data, surgeon, year, "lagged_yearly_total"), rep(0, 4))
  expect_equal(provider_volume(data, surgeon, year, "yearly_average"), c(3, 3, 3, 1) / 4)
  expect_equal(
    provider_volume(data, surgeon, year, "Yearly average", study_years = 10),
    c(3, 3, 3, 1) / 10
  )
})

test_that("with only a year, an operation is at its end", {
  data <- data.frame(surgeon = 1, year = c(2001, 2001, 2002))
  expect_message(
    volumes <- provider_volume(data, surgeon, year, c("cumulative", "recent")),
    "running_average"
  )
  expect_equal(volumes, data.frame(cumulative = c(2, 2, 3), recent = c(2, 2, 1)))
})

test_that("no rows give no volumes, and bad arguments are named", {
  expect_equal(provider_volume(dated_operations()[0, ], surgeon, date, "recent"), double())
  expect_error(provider_volume(twelve_times(), surgeon, time, "annual"), "`measure` must be one")
  expect_error(provider_volume(twelve_times(), surgeon, time, "recent"), "`year_length` must be")
  expect_error(provider_volume(twelve_times(), doctor, time), "`provider` must name")
})
