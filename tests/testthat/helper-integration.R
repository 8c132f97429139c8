# The exact log-likelihood of a logistic model with hospitals nested in regions, on a fixed grid.
exact_nested_likelihood <- function(y, eta, hospital, region, hospital_sd, region_sd, step = 0.1) {
  nodes <- seq(-7, 7, by = step)
  log_weights <- stats::dnorm(nodes, log = TRUE) + log(step)
  log_sum <- function(logs) {
    peak <- logs[cbind(seq_len(nrow(logs)), max.col(logs, "first"))]
    peak + log(rowSums(exp(logs - peak)))
  }
  region_of <- region[match(sort(unique(hospital)), hospital)]
  by_region <- vapply(
    seq_along(nodes),
    function(outer) {
      shifted <- outer(eta + region_sd * nodes[outer], hospital_sd * nodes, "+")
      logs <- rowsum(stats::plogis((2 * y - 1) * shifted, log.p = TRUE), hospital)
      drop(rowsum(log_sum(sweep(logs, 2, log_weights, "+")), region_of)) + log_weights[outer]
    },
    numeric(length(unique(region)))
  )
  sum(log_sum(by_region))
}

# The same for any density and one factor with a correlated intercept and slope.
exact_slope_likelihood <- function(log_density, eta, x, group, covariance, step = 0.2) {
  nodes <- as.matrix(expand.grid(seq(-6, 6, by = step), seq(-6, 6, by = step)))
  weights <- exp(rowSums(stats::dnorm(nodes, log = TRUE))) * step^2
  split <- eigen(covariance, symmetric = TRUE)
  root <- split$vectors %*% diag(sqrt(pmax(split$values, 0)))
  logs <- rowsum(log_density(eta + cbind(1, x) %*% root %*% t(nodes)), group)
  peak <- apply(logs, 1, max)
  sum(peak + log(exp(logs - peak) %*% weights))
}

standard_errors <- function(fit) sqrt(diag(as.matrix(stats::vcov(fit))))

orthodont <- function() as.data.frame(nlme::Orthodont)

expect_same_fit <- function(one, other, tolerance = 1e-6) {
  testthat::expect_equal(
    c(stats::logLik(one)),
    c(stats::logLik(other)),
    tolerance = tolerance / 100
  )
  testthat::expect_equal(unname(fixef(one)), unname(fixef(other)), tolerance = tolerance)
  testthat::expect_equal(
    unname(standard_errors(one)),
    unname(standard_errors(other)),
    tolerance = 100 * tolerance
  )
}
