# Whether the biases of validation/peer-simulation.R come from its size: the same design with four
# times the nodes, each with as many peers.
# Usage: Rscript validation/peer-bias.R
source("bench/harness.R")
library(carenet)
study <- simulation_study(
  function(family) c(simulate_peer_effects(0, family, 400, density = 0.05), family = family),
  function(study) {
    fit_peer(y ~ x + previous(y) + peer(y) * strength + (1 | node),
      study$data, study$network, "node", "time",
      family = study$family
    )
  },
  list(family = c("gaussian", "binomial")),
  replicates = 1000, seed = 1
)
print_table(as.data.frame(study)[c("family", "term", "failed", "bias", "bias_se", "coverage")])
