# The simulation of O'Malley et al. (2020): 41 values of the modification, two families.
# Usage: Rscript validation/peer-simulation.R [data sets at each setting] [folder for the results]
# The linter sees neither sourced names nor bare columns.
# nolint start: object_usage_linter.
source("bench/harness.R")
library(carenet)
arguments <- commandArgs(trailingOnly = TRUE)
replicates <- as.numeric(c(arguments, 1000)[1])

generate <- function(modification, family) {
  c(simulate_peer_effects(modification, family), family = family)
}
fit <- function(study) {
  fit_peer(y ~ x + previous(y) + peer(y) * strength + (1 | node),
    study$data, study$network, "node", "time",
    family = study$family
  )
}
grid <- list(modification = -20:20 / 20, family = c("gaussian", "binomial"))
seconds <- system.time(study <- simulation_study(generate, fit, grid, replicates, seed = 1))
cat(sprintf("%.0f fits in %.0f seconds\n\n", 82 * replicates, seconds[["elapsed"]]))

# Settings are independent, so their Monte Carlo variances add.
pooled <- function(rows) {
  with(rows, data.frame(
    family = family[1], term = term[1], failed = sum(failed), warned = sum(warned),
    bias = mean(bias), bias_se = sqrt(sum(bias_se^2)) / length(bias),
    lowest_bias = min(bias), highest_bias = max(bias),
    coverage = mean(coverage), lowest_coverage = min(coverage), highest_coverage = max(coverage)
  ))
}
table <- as.data.frame(study)
print_table(do.call(rbind, lapply(split(table, table[c("term", "family")]), pooled)))
cat("Published, for peer_y:strength: Gaussian bias 0, logistic bias about -0.04, coverage 0.95.\n")
print(table(attr(study, "problems")$message))

if (length(arguments) > 1) {
  saveRDS(study, file.path(arguments[2], "peer-simulation.rds"))
  picture <- plot(study, terms = c("peer_y", "peer_y:strength"))
  ggplot2::ggsave(file.path(arguments[2], "peer-simulation.png"), picture, width = 8, height = 6)
}
# nolint end
