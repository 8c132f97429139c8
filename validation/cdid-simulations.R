# The two simulations of Normington et al. (2019), and how often DIC picks the right covariates.
#   Rscript validation/cdid-simulations.R [confounding|baseline|selection]
# nolint start: object_usage_linter.
library(carenet)
options(carenet.progress = FALSE)
source("bench/harness.R")
parts <- commandArgs(trailingOnly = TRUE)
if (length(parts) == 0) parts <- c("confounding", "baseline", "selection")
clinics <- 100

# Each clinic's patients before and after, from its true baseline and change.
patient_rows <- function(patients, baseline, change, sigma, ...) {
  cell <- rep(seq_len(2 * clinics), each = patients)
  data.frame(
    clinic = rep(seq_len(clinics), 2)[cell], after = cell > clinics,
    y = rnorm(length(cell), c(baseline, baseline + change)[cell], sigma),
    lapply(list(...), function(change) c(numeric(clinics), change)[cell])
  )
}

# One short chain is enough: its error is small beside the spread between data sets.
quick_fit <- function(formula, rows, ..., iter = 700) {
  suppressWarnings(classes = "carenet_warning_mixing", fit_cdid(
    formula, rows, x1, clinic, after, ...,
    chains = 1, iter = iter, warmup = 100
  ))
}

# No effect, but the outcome follows a confounder whose change has a correlation of 0.6 with the
# exposure's. The confounder, and a covariate that is only noise, are measured on the patients.
confounded <- function(patients) {
  x1 <- rnorm(clinics)
  z <- 0.6 * x1 + 0.8 * rnorm(clinics)
  rows <- patient_rows(
    patients, rnorm(clinics), 0.5 * z + rnorm(clinics, 0, 0.45), 1,
    x1 = x1, z = z, noise = rnorm(clinics)
  )
  rows[c("z", "noise")] <- rows[c("z", "noise")] + rnorm(2 * nrow(rows))
  rows
}

if ("confounding" %in% parts) {
  both <- function(rows) {
    with(compare_naive(quick_fit(y ~ z, rows)), data.frame(
      term = c("naive", "model"), estimate = c(slope, effect),
      conf.low = c(slope_lower, effect_lower), conf.high = c(slope_upper, effect_upper)
    ))
  }
  grid <- list(patients = c(100, 5))
  study <- simulation_study(confounded, both, grid, 1000, c(naive = 0, model = 0), seed = 1)
  study$rejected <- 1 - study$coverage
  print_table(study[c("patients", "term", "fits", "bias", "rejected", "coverage_se")])
  model <- study[study$term == "model" & study$patients == 100, ]
  stopifnot(abs(model$rejected - 0.05) < 3 * sqrt(0.05 * 0.95 / 1000))
}

if ("baseline" %in% parts) {
  change <- c(x1 = 0, x2 = 0.5, x3 = 1, x4 = 0)
  baseline <- c(1, 0, 0.5, 0)
  generate <- function() {
    x <- matrix(rnorm(4 * clinics), clinics)
    patient_rows(
      10, x %*% baseline + rnorm(clinics), x %*% change + rnorm(clinics), 1.5,
      x1 = x[, 1], x2 = x[, 2], x3 = x[, 3], x4 = x[, 4]
    )
  }
  fits <- lapply(c(same = "same", intercept = "intercept"), function(baseline) {
    function(rows) quick_fit(y ~ x2 + x3 + x4, rows, baseline = baseline)
  })
  study <- simulation_study(generate, fits, replicates = 1000, truth = change, seed = 1)
  # The model takes a share of the baseline's unexplained part for noise, and undoes it.
  noise <- 1.5^2 / 10
  study$expected_bias <- (study$method == "intercept") *
    baseline[match(study$term, names(change))] * noise / (noise + 1 + sum(baseline^2))
  print_table(study[c("method", "term", "fits", "bias", "bias_se", "expected_bias", "coverage")])
  stopifnot(abs(study$bias - study$expected_bias) < 3.5 * study$bias_se)
}

if ("selection" %in% parts) {
  set.seed(1)
  focus <- c("clinics", "patients")
  chosen <- rowMeans(dims = 2, replicate(40, {
    fit <- quick_fit(y ~ z + noise, confounded(300), iter = 1600)
    vapply(focus, function(focus) {
      c("z", "noise") %in% suppressWarnings(select_covariates(fit, focus = focus))$selected
    }, logical(2))
  }))
  print_table(data.frame(focus, confounder_chosen = chosen[1, ], noise_chosen = chosen[2, ]))
}
# nolint end
