test_that("the verdict names what is found, and the estimators that remain", {
  verdict <- function(...) {
    test_endogeneity(outcome ~ risk, simulate_volume(300, 24, ..., seed = 1), surgeon, time)
  }
  expect_output(print(verdict()), "all\\s+remain\\s+valid")
  expect_length(verdict()$valid, 5)
  both <- verdict(timing = log(2), case_mix = 0.1)
  expect_equal(both$valid, "IEE")
  expect_match(both$verdict, "when the next operation comes and who the next patient is \\(risk\\)")
})

test_that("bad arguments are named", {
  data <- transform(dated_operations(), year = 2001L)
  expect_error(test_endogeneity(stay ~ age, data, surgeon, year), "not only years")
  expect_error(test_endogeneity(stay ~ age, data, surgeon, date, end = "2001-05-01"), "`end` must")
  expect_error(
    test_endogeneity(stay ~ age, data, surgeon, date, covariates = "sex"),
    "`covariates`"
  )
})
