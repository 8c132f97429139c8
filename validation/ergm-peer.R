# Compares fit_ergm() with the ergm package: every term's name and statistic, the estimates where
# ergm converges, and the statistics of graphs that ergm's own sampler draws at our estimates.
#   Rscript validation/ergm-peer.R
# nolint start: object_usage_linter.
library(carenet)
suppressMessages(library(ergm))
source("bench/harness.R")
source("bench/workloads.R")
data(florentine, faux.mesa.high, kapferer, package = "ergm")
# ergm names a node's effect by its position, and carenet by its id.
network.vertex.names(kapferer) <- seq_len(network.size(kapferer))

physicians <- function(...) {
  data <- physician_network_workload(...)
  network::as.network(as_care_network(data$edges, nodes = data$nodes))
}
small <- physicians(scale = 0.3, seed = 3, occasional = 0.15)
models <- list(
  flomarriage ~ edges + nodecov("wealth") + absdiff("wealth") + absdiff("priorates", pow = 2),
  faux.mesa.high ~ edges + nodefactor("Grade") + nodematch("Grade", diff = TRUE) + nodematch("Sex"),
  kapferer ~ edges + sociality,
  flomarriage ~ edges + nodecov("wealth") + triangle,
  flomarriage ~ edges + kstar(2:3),
  flomarriage ~ edges + altkstar(2, fixed = TRUE),
  kapferer ~ edges + gwesp(0.25, fixed = TRUE),
  faux.mesa.high ~ edges + nodematch("Grade") + gwdegree(0.5, fixed = TRUE) +
    gwesp(0.25, fixed = TRUE),
  small ~ edges + nodematch("specialty") + gwesp(0.5, fixed = TRUE)
)

compare <- function(formula) {
  fit <- fit_ergm(formula, effective_size = 4000, seed = 1)
  observed <- summary(formula)
  stopifnot(isTRUE(all.equal(fit$observed, observed)))
  peer <- suppressMessages(ergm(formula, control = control.ergm(seed = 1)))
  error <- sqrt(diag(vcov(fit)))
  drawn <- simulate(
    formula,
    coef = unname(coef(fit)), nsim = 1000, output = "stats", seed = 1,
    control = control.simulate.formula(MCMC.burnin = 1e5, MCMC.interval = 4096)
  )
  data.frame(
    model = paste0("`", gsub(", fixed = TRUE|\"", "", deparse1(formula)), "`"),
    `estimate gap (SE)` = max(abs(coef(fit) - coef(peer)) / error),
    `SE gap` = max(abs(error / sqrt(diag(vcov(peer))) - 1)),
    `log-likelihood gap` = abs(fit$log_likelihood - as.numeric(logLik(peer))),
    `simulated gap (SD)` = max(abs(colMeans(drawn) - observed) / apply(drawn, 2, sd)),
    check.names = FALSE
  )
}

table <- do.call(rbind, lapply(models, compare))
print_table(table)
stopifnot(table$`estimate gap (SE)` < 0.3, table$`simulated gap (SD)` < 0.3)
# nolint end
