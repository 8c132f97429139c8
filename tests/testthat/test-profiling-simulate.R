test_that("the generator has the study's size, rates and variances", {
  data <- simulate_admissions(seed = 1)
  expect_equal(nrow(data), 46875, tolerance = 0.06)
  expect_lt(abs(mean(data$died) - 0.052), 0.007)
  expect_lt(abs(mean(data$chf) - 0.135), 0.01)
  expect_equal(
    c(table(data$country[!duplicated(data$hospital)])),
    c(26, 6, 16, 3, 56),
    ignore_attr = TRUE
  )
  expect_identical(data, simulate_admissions(seed = 1))
  effects <- attr(simulate_admissions(4000, c(1, 1), c(1, 2), 0.5, seed = 1), "effects")
  expect_equal(c(cov(effects[-1])), c(1, 1, 1, 4), tolerance = 0.08)
  expect_error(simulate_admissions(cases = c(9, 3)), "cases")
})
