# The Bayesian fits that several test files read, each made once.
bayes_example <- local({
  fits <- list()
  function(name) {
    fits[[name]] <<- fits[[name]] %||%
      switch(
        name,
        slope = fit_bayes(slope_formula, small_admissions(), binomial, seed = 1),
        likelihood = fit_mixed(slope_formula, small_admissions(), binomial),
        growth = fit_bayes(distance ~ age + Sex + (age | Subject), nlme::Orthodont, seed = 1),
        counts = fit_bayes(count_formula, ward_counts(), negative_binomial, seed = 1),
        trials = fit_bayes(
          cbind(ncases, ncontrols) ~ alcgp + (1 | agegp),
          esoph,
          binomial,
          seed = 1
        )
      )
    fits[[name]]
  }
})

slope_formula <- died ~ female + age + chf + (1 + chf | hospital)
count_formula <- falls ~ x + offset(log(days)) + (1 | ward) + (1 | month)

small_admissions <- function() simulate_admissions(25, c(40, 500), sd = c(0.7, 0.6), seed = 2)

ward_counts <- function() {
  withr::local_seed(3)
  data <- expand.grid(ward = letters[1:15], month = 1:12, stringsAsFactors = FALSE)
  data$x <- rnorm(180)
  data$days <- runif(180, 20, 200)
  eta <- -3 + 0.3 * data$x + rnorm(15, sd = 0.5) + rnorm(12, sd = 0.3)[data$month]
  data$falls <- rnbinom(180, size = 4, mu = data$days * exp(eta))
  data
}

# Each variable's mean and mean square are within 4.5 Monte Carlo errors of `moments(power)`.
expect_moments <- function(fit, variables, moments) {
  for (power in 1:2) {
    draws <- lapply(variables, function(variable) fit$draws[, , variable]^power)
    gaps <- (vapply(draws, mean, 0) - moments(power)) / vapply(draws, posterior::mcse_mean, 0)
    testthat::expect_lt(max(abs(gaps)), 4.5)
  }
}

# The moments of the columns of `grid`, under this log density.
grid_moments <- function(grid, log_density) {
  weights <- exp(log_density - max(log_density))
  function(power) colSums(as.matrix(grid)^power * weights) / sum(weights)
}
