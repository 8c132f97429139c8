test_that("groupings that cannot be fitted are refused", {
  data <- transform(orthodont(), child = as.integer(Subject), all = 1)
  expect_error(fit_mixed(distance ~ (1 | all), data), "at least two levels")
  expect_error(fit_mixed(distance ~ (1 | Subject) + (age | Subject), data), "varies twice")
  expect_error(fit_mixed(distance ~ (1 | Subject) + (1 | child), data), "group the rows alike")
  expect_error(
    fit_mixed(x ~ (factor(hospital) | year), rare_events(50)),
    class = "carenet_error_limit"
  )
})

test_that("labels that hold a colon do not merge groups", {
  data <- transform(
    rare_events(4, 30),
    a = c("1:2", "1", "3", "3")[hospital],
    b = c("3", "2:3", "1", "2")[hospital]
  )
  fit <- fit_mixed(I(x + hospital) ~ (1 | a:b), data)
  expect_equal(nrow(ranef(fit)[[1]]), 4)
  expect_equal(predict(fit, data), fitted(fit))
})
