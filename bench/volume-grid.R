# compare_volume()'s 43 cells against the same cells in geepack and lme4, on two cores each. The
# peers are handed the volumes, and lme4 its fastest optimiser and no Hessian.
# Usage: Rscript bench/volume-grid.R [SEED] [SCALE]
# The linter sees neither sourced names nor bare columns.
# nolint start: object_usage_linter.
library(carenet)
source("bench/harness.R")
source("bench/workloads.R")
options(carenet.threads = 2, carenet.progress = FALSE)
arguments <- as.double(commandArgs(trailingOnly = TRUE))
data <- surgery_workload(c(arguments[-1], 1)[1], c(arguments, 1)[1])

grid <- function(points) {
  timed(times = 1, function() {
    compare_volume(surgery_formula, data, "surgeon", "date", "hospital", binomial, nAGQ = points)
  })
}
ours <- list(default = grid("auto"), laplace = grid(1))
cells <- ours$default$value
volumes <- provider_volume(data, "surgeon", "date", unique(cells$measure)) / 10

random <- c(
  RI = "(1 | surgeon)",
  RS = "(volume | surgeon)",
  HGLM = "(1 | surgeon) + (1 | hospital)"
)
fit_peer_cell <- function(measure, estimator) {
  data$volume <- volumes[[measure]]
  if (estimator %in% names(random)) {
    formula <- update(surgery_formula, paste("~ . +", random[[estimator]]))
    control <- lme4::glmerControl("nloptwrap", calc.derivs = FALSE)
    fit <- suppressMessages(lme4::glmer(formula, data, binomial, control))
    return(c(lme4::fixef(fit)[["volume"]], sqrt(vcov(fit)[2, 2])))
  }
  corstr <- if (estimator == "IEE") "independence" else "exchangeable"
  fit <- geepack::geeglm(surgery_formula, binomial, data, id = surgeon, corstr = corstr)
  c(coef(fit)[["volume"]], sqrt(vcov(fit)[2, 2]))
}
invisible(lapply(c("geepack", "lme4"), loadNamespace))
theirs <- timed(times = 1, function() {
  parallel::mcmapply(
    fit_peer_cell,
    cells$measure,
    cells$estimator,
    mc.cores = 2,
    mc.preschedule = FALSE
  )
})

seconds <- vapply(ours, `[[`, 0, "seconds")
print_table(data.frame(
  integration = names(ours),
  rows = nrow(data),
  cells = nrow(cells),
  peer_seconds = theirs$seconds,
  carenet_seconds = seconds,
  ratio = theirs$seconds / seconds
))
difference <- abs(ours$laplace$value$estimate - theirs$value[1, ]) / cells$std_error
largest <- tapply(difference, cells$estimator, max)
print_table(data.frame(estimator = names(largest), largest_difference_in_se = as.vector(largest)))
# nolint end
