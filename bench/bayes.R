# fit_bayes() against NumPyro, in effective draws a second: the worst of the coefficients, standard
# deviations and correlations, on one thread, with warm-up. `own` times carenet alone, by default.
#   CARENET_PYTHON=python3 Rscript bench/bayes.R [mortality|adoption|surgery|own]
# nolint start: object_usage_linter.
library(carenet)
source("bench/harness.R")
source("bench/workloads.R")
options(carenet.threads = 1, carenet.progress = FALSE)
invisible(loadNamespace("posterior"))
seed <- 11
workloads <- list(
  mortality = list(formula = mortality_formula, make = mortality_workload),
  adoption = list(formula = adoption_formula, make = adoption_workload),
  surgery = list(
    formula = update(surgery_formula, . ~ . + (1 | surgeon) + (1 | hospital)),
    make = surgery_workload
  )
)
parts <- commandArgs(trailingOnly = TRUE)
if (length(parts) == 0) {
  parts <- c(names(workloads), "own")
}
prior <- list(b_Intercept = prior_normal(0, 10), b = prior_normal(0, 2.5), sd = prior_normal(0, 1))

# One chain, with the same share of warm-up as fit_bayes() has.
run_numpyro <- function(model, warmup = 200, draws = 800) {
  folder <- tempfile()
  dir.create(folder)
  save <- function(x, name) {
    write.table(
      x,
      file.path(folder, name),
      FALSE,
      FALSE,
      " ",
      "\n",
      row.names = FALSE,
      col.names = FALSE
    )
  }
  save(model$x, "x")
  save(model$outcome, "y")
  for (index in seq_along(model$groups)) {
    save(
      cbind(model$groups[[index]]$codes, model$groups[[index]]$terms[[1]]$z),
      paste0("group", index)
    )
  }
  python <- Sys.getenv("CARENET_PYTHON", "python3")
  seconds <- system2(
    "taskset",
    c("-c 0", python, "bench/bayes.py", folder, warmup, draws, seed),
    stdout = TRUE
  )
  list(seconds = as.numeric(seconds), draws = as.matrix(read.table(file.path(folder, "draws"))))
}

compare <- function(name) {
  data <- workloads[[name]]$make(seed = seed)
  ours <- timed(
    function() fit_bayes(workloads[[name]]$formula, data, binomial, prior, seed = seed),
    times = 1
  )
  table <- tidy(ours$value)
  peer <- run_numpyro(ours$value$model)
  effective <- apply(peer$draws, 2, posterior::ess_bulk)
  error <- sqrt(apply(peer$draws, 2, posterior::mcse_mean)^2 + table$std.error^2 / table$ess_bulk)
  rates <- c(min(effective) / peer$seconds, min(table$ess_bulk) / ours$seconds)
  data.frame(
    workload = name,
    `NumPyro (s)` = peer$seconds,
    `NumPyro (draws/s)` = rates[1],
    `carenet (s)` = ours$seconds,
    `carenet (draws/s)` = rates[2],
    ratio = rates[2] / rates[1],
    `largest gap (MCSE)` = max(abs(colMeans(peer$draws) - table$estimate) / error),
    check.names = FALSE
  )
}

by_default <- function(name, scale = 1) {
  data <- workloads[[name]]$make(scale, seed = seed + 1)
  memory <- peak_memory(function() {
    run <<- timed(
      function() fit_bayes(workloads[[name]]$formula, data, binomial, seed = seed),
      times = 1
    )
  })
  table <- tidy(run$value)
  data.frame(
    workload = name,
    rows = nrow(data),
    seconds = run$seconds,
    `memory (MB)` = memory,
    `R-hat` = sprintf("%.3f", max(table$rhat)),
    `bulk ESS` = min(table$ess_bulk),
    `tail ESS` = min(table$ess_tail),
    divergences = run$value$divergences,
    check.names = FALSE
  )
}

compared <- intersect(parts, names(workloads))
if (length(compared) > 0) {
  print_table(do.call(rbind, lapply(compared, compare)))
}
if ("own" %in% parts) {
  options(carenet.threads = 2)
  print_table(do.call(
    rbind,
    Map(by_default, c("adoption", "surgery", rep("mortality", 3)), c(1, 1, 0.1, 4, 1))
  ))
  steps <- list(
    `provider_effects()` = provider_effects,
    `cluster_variation()` = cluster_variation,
    `glance()` = glance
  )
  print_table(data.frame(
    `after the last fit` = names(steps),
    check.names = FALSE,
    seconds = vapply(steps, function(step) timed(function() step(run$value), times = 1)$seconds, 0),
    `memory (MB)` = vapply(steps, function(step) peak_memory(function() step(run$value)), 0)
  ))
}
# nolint end
