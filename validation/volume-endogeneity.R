# The level and power of test_endogeneity().
# Usage: Rscript validation/volume-endogeneity.R [REPLICATES]
library(carenet)
source("bench/harness.R")
options(carenet.progress = interactive())
source("bench/workloads.R")
replicates <- as.integer(c(commandArgs(trailingOnly = TRUE), 1000)[1])

# The mean of an indicator, as an "estimate", is a rejection rate.
rates <- function(generate, test, grid = NULL) {
  rejections <- function(data) {
    result <- test(data)
    data.frame(
      term = c("timing_test", "case_mix_test", "verdict"),
      estimate = as.double(c(result$checks$p_value[1:2] < 0.05, result$endogenous))
    )
  }
  truth <- c(timing_test = 0, case_mix_test = 0, verdict = 0)
  study <- simulation_study(generate, rejections, grid, replicates, truth, seed = 1)
  stopifnot(study$failed == 0)
  matrix(study$estimate, ncol = 3, byrow = TRUE, dimnames = list(NULL, names(truth)))
}

grid <- data.frame(
  surgeons = c(100, 15, 100, 100),
  timing = log(c(1, 1, 1.1, 1)),
  case_mix = c(0, 0, 0, 0.05)
)
process <- rates(
  simulate_volume,
  \(data) test_endogeneity(outcome ~ risk, data, "surgeon", "time"),
  grid
)
print_table(cbind(grid, process))

# Rare deaths, same-day operations, very unequal surgeons, and a real effect of volume.
surgery <- rates(
  function() surgery_workload(0.25, sample.int(1e9, 1)),
  function(data) test_endogeneity(surgery_formula, data, "surgeon", "date", binomial)
)
print_table(data.frame(workload = "surgery, a quarter", surgery))

ceiling <- 0.05 + 3 * sqrt(0.05 * 0.95 / replicates)
stopifnot(
  process[1:2, "verdict"] < ceiling,
  surgery[, "verdict"] < ceiling,
  process[3:4, "verdict"] > 0.5
)
