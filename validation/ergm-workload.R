# What each model makes of the study's largest hospital, whose true homophily is known: the
# estimates, and how far graphs simulated at them are from the observed statistics; or the verdict.
#   Rscript validation/ergm-workload.R
# nolint start: object_usage_linter.
library(carenet)
source("bench/harness.R")
source("bench/workloads.R")
truth <- c(cardiology = 2.6, emergency = 2.5, family = -1.5, internal = 0.2, other = -1.2)

examine <- function(term, occasional, seed) {
  data <- physician_network_workload(seed = seed, occasional = occasional)
  net <- as_care_network(data$edges, nodes = data$nodes)
  formula <- as.formula(paste("net ~ edges + nodematch(specialty, diff = TRUE) +", term))
  time <- system.time(fit <- tryCatch(
    suppressWarnings(fit_ergm(formula, seed = 1)),
    carenet_error_numerical = identity
  ))
  row <- data.frame(verdict = "fitted", seconds = time[["user.self"]], miss = NA, gap = NA)
  if (inherits(fit, "error")) {
    stopifnot(grepl(substr(term, 1, 5), conditionMessage(fit)))
    row$verdict <- regmatches(fit$message, regexpr("degenerate|infinite|slowly", fit$message))[1]
    return(row)
  }
  drawn <- simulate(fit, 500, seed = 2, output = "stats")
  row$gap <- max(abs(colMeans(drawn) - fit$observed) / apply(drawn, 2, sd), na.rm = TRUE)
  row$miss <- sqrt(mean((coef(fit)[paste0("nodematch.specialty.", names(truth))] - truth)^2))
  row
}

cases <- expand.grid(
  term = c("sociality", "gwesp(0.5)", "altkstar(2)", "altkstar(3)", "gwdegree(0.7)"),
  occasional = c(0, 0.15), stringsAsFactors = FALSE
)
table <- do.call(rbind, Map(function(term, occasional) {
  runs <- do.call(rbind, lapply(1:5, examine, term = term, occasional = occasional))
  verdicts <- table(runs$verdict)
  fitted <- runs[runs$verdict == "fitted", ]
  data.frame(
    term = paste0("`", term, "`"), occasional = format(occasional),
    `five networks` = toString(paste(verdicts, names(verdicts))),
    `most processor time (s)` = max(runs$seconds),
    `error in homophily (RMS)` = if (nrow(fitted) > 0) mean(fitted$miss) else NA,
    `simulated gap (SD)` = if (nrow(fitted) > 0) max(fitted$gap) else NA, check.names = FALSE
  )
}, cases$term, cases$occasional))
print_table(table)
stopifnot(is.na(table$`simulated gap (SD)`) | table$`simulated gap (SD)` < 0.25)
# nolint end
