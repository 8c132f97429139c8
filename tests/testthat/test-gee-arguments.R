test_that("bad arguments are named", {
  data <- dated_operations()
  expect_error(fit_gee(stay ~ age, data), "`id` must name a column")
  expect_error(fit_gee(stay ~ age + (1 | surgeon), data, surgeon), "no random terms")
  expect_error(fit_gee(stay ~ age, data, surgeon, corstr = "toeplitz"), "`corstr` must be one of")
  expect_error(fit_gee(stay ~ age, data, surgeon, std.err = "hc9"), "`std.err` must be one of")
  expect_error(fit_gee(died ~ age, data, surgeon, negative_binomial), "`family` must be")
  expect_error(fit_gee(died ~ I(died), data, surgeon, binomial), "perfectly")
})

test_that("a dot stands for the columns that are not ids", {
  data <- dated_operations()[c("stay", "age", "surgeon", "hospital")]
  expect_named(coef(fit_gee(stay ~ ., data, surgeon, cluster = hospital)), c("(Intercept)", "age"))
})
