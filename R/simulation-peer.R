#' Simulate a panel with modified peer effects
#'
#' Generates the design of the simulation in O'Malley et al. (2020): on a fixed random network, the
#' outcome follows `y ~ x + previous(y) + peer(y) * strength + (1 | node)`. The covariate `x`
#' changes over time and the modifier `strength` does not; both are standard normal.
#'
#' @param modification The coefficient of the peer mean times `strength`.
#' @param family `"gaussian"` or `"binomial"`.
#' @param nodes,periods The size of the panel.
#' @param density The chance that two nodes are tied.
#' @param intercept,covariate,lag,strength,peer The other coefficients.
#' @param node_variance The variance of the random intercept.
#' @param error_variance The variance of normal noise on the linear predictor. The default is 2 for
#'   a Gaussian outcome and 0 for a binary one.
#' @param correlated_first Whether the first outcome holds the node's random intercept. If it does,
#'   a fit needs `condition_on_first = TRUE`.
#' @inheritParams simulation_study
#' @return A list of `data`, `network` and `truth`, the coefficients as [fit_peer()] names them.
#' @references O'Malley AJ, Moen EL, Bynum JPW, Austin AM, Skinner JS (2020). Modeling peer effect
#'   modification by network strength. *Statistics in Medicine* 39(8), 1125-1144.
#' @family simulation
#' @examples
#' study <- simulate_peer_effects(modification = 0.5, seed = 1)
#' head(study$data)
#' study$truth
#' @export
simulate_peer_effects <- function(modification = 0, family = c("gaussian", "binomial"),
                                  nodes = 100, periods = 5, density = 0.2, intercept = 1,
                                  covariate = 0.1, lag = 0.2, strength = -1.5, peer = 0.25,
                                  node_variance = 1, error_variance = NULL,
                                  correlated_first = FALSE, seed = NULL) {
  if (is.function(family)) family <- family()
  if (inherits(family, "family")) family <- family$family
  binary <- check_choice(family, c("gaussian", "binomial")) == "binomial"
  check_number(nodes, min = 2, max = 1e6, whole = TRUE)
  check_number(periods, min = 2, max = floor(1e8 / nodes), whole = TRUE)
  check_number(density, min = 0, max = min(1, max_edges() / choose(nodes, 2)))
  truth <- unname(c(
    check_number(intercept), check_number(covariate), check_number(lag), check_number(peer),
    check_number(strength), check_number(modification)
  ))
  names(truth) <- c("(Intercept)", "x", "previous_y", "peer_y", "strength", "peer_y:strength")
  check_number(node_variance, min = 0)
  error_variance <- error_variance %||% if (binary) 0 else 2
  check_number(error_variance, min = 0)
  check_flag(correlated_first)
  local_given_seed(seed)

  network <- bernoulli_network(nodes, density)
  ties <- matrix_slots(network$matrices[[1]])
  modifier <- stats::rnorm(nodes)
  effect <- stats::rnorm(nodes, sd = sqrt(node_variance))
  y <- x <- matrix(stats::rnorm(nodes * periods), nodes)
  for (time in seq_len(periods)) {
    past <- if (time > 1) {
      peers <- apply_influence(ties, y[, time - 1], "both")
      effect + lag * y[, time - 1] + (peer + modification * modifier) * peers
    } else {
      correlated_first * effect
    }
    eta <- intercept + covariate * x[, time] + strength * modifier + past +
      stats::rnorm(nodes, sd = sqrt(error_variance))
    y[, time] <- if (binary) stats::runif(nodes) < stats::plogis(eta) else eta
  }
  data <- new_table(list(
    node = rep(seq_len(nodes), periods), time = rep(seq_len(periods), each = nodes),
    y = as.vector(y), x = as.vector(x), strength = rep(modifier, periods)
  ))
  list(data = data, network = network, truth = truth)
}

# Numbers the pairs down the columns of the upper triangle, and draws some of the numbers.
bernoulli_network <- function(nodes, density) {
  pairs <- choose(nodes, 2)
  chosen <- sort.int(sample.int(pairs, stats::rbinom(1, pairs, density)), method = "quick")
  before <- choose(0:nodes, 2)
  starts <- findInterval(before, chosen)
  rows <- chosen - rep.int(before[-(nodes + 1)], diff(starts)) - 1
  slots <- list(p = starts, i = as.integer(rows), x = rep(1, length(rows)))
  layout <- list(nodes = new_table(list(node = seq_len(nodes))), sizes = as.integer(nodes))
  new_care_network(layout, list(slots), directed = FALSE, weight = "random")
}
