test_that("rows that are dropped or left out still count as volume", {
  data <- dated_operations()
  data$age[1:200] <- NA
  expect_message(
    grid <- compare_volume(
      stay ~ age,
      data,
      surgeon,
      date,
      measures = "cumulative",
      estimators = "IEE",
      subset = died == 0,
      per = 1
    ),
    "with no age"
  )
  data$volume <- provider_volume(data, surgeon, date)
  expect_equal(grid$estimate, coef(stats::lm(stay ~ volume + age, data, died == 0))[[2]])
  from_table <- compare_volume(
    stay ~ .,
    na.omit(data[data$died == 0, c(1, 3, 4, 6)]),
    surgeon,
    date,
    measures = "cumulative",
    estimators = "IEE",
    operations = data,
    per = 1
  )
  expect_equal(from_table$estimate, grid$estimate)
})

test_that("the name volume cannot have another job", {
  data <- transform(dated_operations(), volume = stay)
  expect_error(compare_volume(volume ~ age, data, surgeon, date), "must have other names")
  expect_error(compare_volume(stay ~ age, data, surgeon, date, subset = volume > 1), "`subset`")
})

test_that("a term in volume drops no rows, and spoils only the measures that it cannot take", {
  data <- dated_operations()
  data$age[1] <- NA
  grid <- suppressMessages(compare_volume(
    stay ~ cut(volume, c(0, 5, 100)):age,
    data,
    surgeon,
    date,
    measures = c("cumulative", "lagged_yearly_total"),
    estimators = "IEE"
  ))
  expect_equal(nobs(attr(grid, "fits")[["cumulative IEE"]]), 599)
  expect_match(attr(grid, "left_out")$reason, "missing values")
})
