test_that("geepack's QIC gives what it gives for its own fits", {
  for (case in gee_catalogue()[c("ohio", "seizure", "dietox")]) {
    peer <- geepack::QIC(fit_geepack(case, "ar1"))
    expect_equal(geepack::QIC(fit_case(case, "ar1"))[1:5], peer[1:5], tolerance = 1e-6)
  }
})

test_that("a Gaussian QIC scales with the outcome, so units never change a choice", {
  data <- dated_operations()
  criteria <- function(data) {
    qic(null = fit_gee(stay ~ 1, data, surgeon), age = fit_gee(stay ~ age, data, surgeon))
  }
  days <- criteria(data)
  hours <- criteria(transform(data, stay = 24 * stay))
  expect_equal(days$model[which.min(days$qic)], "age")
  expect_equal(hours$qic, 24^2 * days$qic)
  expect_equal(hours$cic, days$cic)
})
