# The large models that the benchmarks of `fit_mixed()` share.
source("bench/workloads.R")

lectures_workload <- function(scale, seed) {
  # Larger sizes are separate universities with the same lectures.
  copies <- lapply(seq_len(scale), function(copy) {
    data <- lme4::InstEval[c("y", "service", "s", "d", "dept")]
    data[c("s", "d", "dept")] <- lapply(data[c("s", "d", "dept")], function(id) {
      as.integer(id) + 1e4 * copy
    })
    data
  })
  data <- do.call(rbind, copies)
  data[c("s", "d", "dept")] <- lapply(data[c("s", "d", "dept")], factor)
  data
}

mixed_models <- list(
  adoption = list(make = adoption_workload, formula = adoption_formula, family = "binomial"),
  referral = list(make = adoption_workload, formula = referral_formula, family = "poisson"),
  mortality = list(make = mortality_workload, formula = mortality_formula, family = "binomial"),
  surgery = list(
    make = surgery_workload,
    family = "binomial",
    formula = update(surgery_formula, . ~ . + (1 | surgeon) + (1 | hospital))
  ),
  InstEval = list(
    make = lectures_workload,
    family = "gaussian",
    formula = y ~ service + (1 | s) + (1 | d) + (1 | dept)
  )
)

fit_workload <- function(model, data, threads = 1, ...) {
  old <- options(carenet.threads = threads, carenet.progress = FALSE)
  on.exit(options(old))
  carenet::fit_mixed(model$formula, data, model$family, ...)
}
