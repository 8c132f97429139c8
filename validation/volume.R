# The volume study's simulation: estimators and measures, with and without endogeneity.
# Usage: Rscript validation/volume.R [REPLICATES]
library(carenet)
source("bench/harness.R")
options(carenet.progress = interactive())
replicates <- as.integer(c(commandArgs(trailingOnly = TRUE), 1000)[1])

settings <- data.frame(timing = c(0, log(2), log(2)), case_mix = c(0, 0, 0.1))
aggregates <- c("running_average", "total_average", "yearly_total", "yearly_average")
estimators <- c("IEE", "GEE", "RI", "RS")

fit_grid <- function(data) {
  cells <- function(measures, estimators) {
    as.data.frame(compare_volume(
      outcome ~ risk,
      data,
      "surgeon",
      "time",
      measures = measures,
      estimators = estimators,
      per = 1,
      year_length = 25
    ))
  }
  table <- rbind(cells("cumulative", estimators), cells(aggregates, "IEE"))
  data.frame(
    term = ifelse(table$measure == "cumulative", table$estimator, table$measure),
    estimate = table$estimate,
    conf.low = table$conf_low,
    conf.high = table$conf_high
  )
}

# Each setting's centring is found once here, and not again in every worker.
invisible(Map(simulate_volume, 1, timing = settings$timing, case_mix = settings$case_mix))

truth <- stats::setNames(rep(0.05, 8), c(estimators, aggregates))
study <- simulation_study(simulate_volume, fit_grid, settings, replicates, truth, seed = 1)
cells <- sprintf("%.4f (%.0f)", study$estimate, 100 * study$coverage)
print_table(cbind(settings, matrix(cells, 3, byrow = TRUE, dimnames = list(NULL, names(truth)))))
cat("Failed fits:", sum(study$failed), "of", nrow(study) * replicates, "\n")
cat(
  "Largest Monte Carlo error of an estimator's mean:",
  max(study$bias_se[study$term %in% estimators]),
  "\n"
)

of <- function(terms, endogenous = c(FALSE, TRUE)) {
  study[study$term %in% terms & (study$timing > 0) %in% endogenous, ]
}
stopifnot(
  abs(of("IEE")$bias) < 3 * of("IEE")$bias_se,
  abs(of("IEE")$coverage - 0.95) < 3 * sqrt(0.95 * 0.05 / replicates),
  abs(of(estimators, FALSE)$bias) < 3 * of(estimators, FALSE)$bias_se,
  of(estimators[-1], TRUE)$bias < -0.003,
  abs(of("yearly_total", FALSE)$estimate / 0.025 - 1) < 0.1,
  abs(of("yearly_average", FALSE)$estimate / 0.1 - 1) < 0.1
)
