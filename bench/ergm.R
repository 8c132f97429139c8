# fit_ergm() against ergm on `gwesp`, on one thread and at equal Monte Carlo error; then the exact
# `sociality` fit against logistic regression, and `within` over a country's hospitals.
#   Rscript bench/ergm.R [gwesp] [occasional] [exact]
# nolint start: object_usage_linter.
library(carenet)
source("bench/harness.R")
source("bench/workloads.R")
options(carenet.threads = 1, carenet.progress = FALSE)
parts <- commandArgs(trailingOnly = TRUE)
if (length(parts) == 0) parts <- c("gwesp", "occasional", "exact")

as_network <- function(data) as_care_network(data$edges, nodes = data$nodes)
model <- function(net) net ~ edges + nodematch("specialty", diff = TRUE) + gwesp(0.5, fixed = TRUE)

compare_gwesp <- function(seed, occasional) {
  net <- as_network(physician_network_workload(seed = seed, occasional = occasional))
  graph <- network::as.network(net)
  # ergm is spared the log-likelihood, which fit_ergm() computes as it goes.
  control <- ergm::control.ergm(seed = 1)
  peer <- timed(times = 1, function() {
    suppressMessages(ergm::ergm(model(graph), eval.loglik = FALSE, control = control))
  })
  error <- sqrt(diag(vcov(peer$value, sources = "model")))
  peer_error <- max(sqrt(diag(vcov(peer$value, sources = "estimation"))) / error)
  size <- max(100, ceiling(1 / peer_error^2))
  # Our error is measured, as the spread over seeds, and the time is their mean.
  ours <- lapply(1:16, function(seed) {
    timed(function() coef(fit_ergm(model(net), effective_size = size, seed = seed)), times = 1)
  })
  estimates <- sapply(ours, `[[`, "value")
  seconds <- mean(sapply(ours, `[[`, "seconds"))
  data.frame(
    occasional = format(occasional), `ergm (s)` = peer$seconds, `carenet (s)` = seconds,
    ratio = peer$seconds / seconds, `ergm's error (SE)` = peer_error,
    `carenet's error (SE)` = max(apply(estimates, 1, sd) / error),
    `largest gap (SE)` = max(abs(rowMeans(estimates) - coef(peer$value)) / error),
    `carenet, default (s)` = timed(function() fit_ergm(model(net), seed = 1), times = 1)$seconds,
    check.names = FALSE
  )
}

invisible(suppressMessages(loadNamespace("ergm")))
if ("gwesp" %in% parts) print_table(compare_gwesp(11, 0))
if ("occasional" %in% parts) print_table(compare_gwesp(12, 0.15))

if ("exact" %in% parts) {
  net <- as_network(physician_network_workload(seed = 11))
  graph <- network::as.network(net)
  model <- function(net) net ~ edges + nodematch("specialty", diff = TRUE) + sociality
  ours <- timed(function() fit_ergm(model(net)))
  peer <- timed(function() suppressMessages(ergm::ergm(model(graph))), times = 1)
  stopifnot(max(abs(coef(ours$value)[2:6] - coef(peer$value)[2:6])) < 1e-4)

  hospitals <- lapply(1:4700, function(hospital) {
    data <- physician_network_workload(exp(stats::rnorm(1, -1.5, 0.7)) + 0.02, seed = hospital)
    data$nodes$id <- data$nodes$id + 1e4 * hospital
    list(nodes = cbind(data$nodes, hospital), edges = data$edges + 1e4 * hospital)
  })
  stack <- function(part) as.data.frame(data.table::rbindlist(lapply(hospitals, `[[`, part)))
  country <- as_network(list(nodes = stack("nodes"), edges = stack("edges")))
  each <- timed(function() suppressMessages(fit_ergm(model(country), within = hospital)), times = 1)
  print_table(data.frame(
    work = c(
      "sociality, 155 physicians",
      sprintf("sociality within 4,700 hospitals, %d physicians", sum(each$value$n_nodes))
    ),
    `ergm (s)` = c(peer$seconds, NA), `carenet (s)` = c(ours$seconds, each$seconds),
    check.names = FALSE
  ))
}
# nolint end
