line_estimates <- function(estimate, variance) {
  list(estimate = estimate, covariance = diag(variance, 2))
}

test_that("the study's profiles cross where it says", {
  cross <- function(...) line_crossing(diag(2), line_estimates(c(...), 0.01), 0.95)$crossing
  expect_equal(round(c(cross(-0.786, 2.659), cross(-1.762, 2.108)), 3), c(0.296, 0.836))
})

test_that("the crossing's interval inverts the test, and is unbounded for a doubtful slope", {
  withr::local_seed(1)
  estimates <- matrix(rnorm(8000, c(-2, 5)), 2)
  limits <- apply(estimates, 2, fieller_limits, diag(2), 0.9)
  accepted <- abs(c(c(1, 0.4) %*% estimates)) < qnorm(0.95) * sqrt(1 + 0.4^2)
  expect_equal(limits[1, ] < 0.4 & 0.4 < limits[2, ], accepted | is.infinite(limits[1, ]))
  expect_equal(fieller_limits(c(5, 1), diag(2), 0.95), c(-Inf, Inf))
})

test_that("a transformed modifier crosses at the transformed place", {
  estimates <- line_estimates(c(-1, 2), 0.04)
  trace <- function(contrast, observed) trace_curve(contrast, observed, NULL, estimates, 0.95)
  line <- trace(function(s) cbind(1, s), log(1:5))$crossings
  curve <- trace(function(s) cbind(1, log(s)), 1:5)$crossings
  places <- c("crossing", "conf_low", "conf_high")
  expect_equal(curve[places], exp(line[places]), tolerance = 1e-5)
  expect_equal(curve$percentile, line$percentile)
})
