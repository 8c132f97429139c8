# `fit_mixed()` against exact likelihoods: the medpar data, and the adoption workload.
# Usage: Rscript validation/mixed-exact.R DATA, where DATA holds medpar.csv, from Hilbe's COUNT.
# The linter sees neither sourced names nor bare columns.
# nolint start: object_usage_linter.
library(carenet)
source("bench/harness.R")
source("bench/workloads.R")
source("tests/testthat/helper-integration.R")
options(carenet.progress = FALSE)

medpar <- utils::read.csv(
  file.path(commandArgs(trailingOnly = TRUE)[1], "medpar.csv"),
  colClasses = c(provnum = "character")
)
fit <- fit_mixed(died ~ age80 + factor(type) + (1 | provnum), medpar, binomial)
found <- c(logLik(fit), VarCorr(fit)$provnum, coef(summary(fit))["age80", 1:2])
reference <- c(-941.5214, 0.0383, 0.6545, 0.1293)
print_table(data.frame(
  medpar = c("log-likelihood", "variance", "age80", "its standard error"),
  reference = sprintf("%.4f", reference),
  found = sprintf("%.4f", found)
))
stopifnot(abs(found - reference) < c(0.001, 1e-4, 1e-4, 1e-4))

variances <- function(fit) vapply(VarCorr(fit), c, 0)[c("hospital", "region")]

# Maxima found by integration on a fine fixed grid: log-likelihood, hospital and region variances.
known <- rbind(
  c(-1803.9908, 2.0173, 0.4404),
  c(-1967.7947, 2.6155, 0.5665),
  c(-1829.6434, 2.7431, 0.6832),
  c(-1872.0522, 2.1917, 0.6469)
)

# For any seed: the exact value at our estimate, and the variances after one exact Newton step.
exact_maximum <- function(fit, data) {
  eta <- predict(fit, re.form = NA)
  exact <- function(sd) {
    exact_nested_likelihood(
      data$adopt,
      eta,
      as.integer(data$hospital),
      as.integer(data$region),
      sd[1],
      sd[2],
      0.4
    )
  }
  sd <- sqrt(variances(fit))
  slopes <- apply(diag(1e-3, 2), 1, function(step) (exact(sd + step) - exact(sd - step)) / 2e-3)
  c(exact(sd), (sd + tidy(fit, "ran_pars")$std.error^2 * slopes)^2)
}

rows <- lapply(1:8, function(seed) {
  data <- adoption_workload(seed = seed)
  fit <- fit_mixed(adoption_formula, data, binomial)
  found <- c(logLik(fit), variances(fit))
  exact <- if (seed <= nrow(known)) known[seed, ] else exact_maximum(fit, data)
  laplace <- fit_mixed(adoption_formula, data, binomial, nAGQ = 1)
  data$region[sample(nrow(data), 10)] <- sample(data$region, 10)
  moved <- variances(fit_mixed(adoption_formula, data, binomial))[1]
  stopifnot(abs(found - exact) < c(0.02, 0.03, 0.03), abs(moved / found[2] - 1) < 0.15)
  pair <- function(index) sprintf("%.3f (%.3f)", found[index], exact[index])
  data.frame(
    seed,
    `log-likelihood (exact)` = pair(1),
    `hospital (exact)` = pair(2),
    `region (exact)` = pair(3),
    `hospital, 10 rows moved` = moved,
    `hospital, Laplace` = variances(laplace)[1],
    check.names = FALSE
  )
})
print_table(do.call(rbind, rows))
# nolint end
