test_that("cells that make no sense are left out, with their reasons", {
  data <- transform(dated_operations(), year = as.integer(format(date, "%Y")))
  grid <- compare_volume(stay ~ age, data, surgeon, year, measures = "all")
  left_out <- attr(grid, "left_out")
  reason <- function(measure, estimator) {
    left_out$reason[left_out$measure == measure & left_out$estimator == estimator]
  }
  expect_equal(nrow(grid) + nrow(left_out), 55)
  expect_match(reason("total_average", "RS"), "constant within a provider")
  expect_match(reason("yearly_average", "RS"), "constant within a provider")
  expect_match(reason("yearly_total", "HGLM"), "hospital")
  expect_match(reason("cumulative", "IEE"), "Only the year")
  expect_length(reason("running_average", "RS"), 0)
})

test_that("a model that cannot be fitted spoils only its own cell", {
  data <- transform(dated_operations(), twin = surgeon)
  grid <- compare_volume(
    stay ~ age,
    data,
    surgeon,
    date,
    twin,
    measures = "recent",
    estimators = c("RI", "HGLM")
  )
  expect_equal(grid$estimator, "RI")
  expect_match(attr(grid, "left_out")$reason, "varies twice")
})

test_that("threads and row order change nothing", {
  data <- dated_operations()
  grid <- function(data) {
    as.data.frame(compare_volume(died ~ age, data, surgeon, date, hospital, binomial, "recent"))
  }
  expect_identical(withr::with_options(list(carenet.threads = 1), grid(data)), grid(data))
  expect_equal(grid(data[600:1, ]), grid(data), tolerance = 1e-5)
})
