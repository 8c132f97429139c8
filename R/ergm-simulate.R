#' Simulate networks from an exponential random graph model
#'
#' Draws networks on the same nodes at the fitted coefficients. With dyad-dependent terms, the
#' draws are spaced by the autocorrelation that the fit measured, so they are nearly independent.
#'
#' @param object A fit from [fit_ergm()].
#' @param nsim The number of networks.
#' @inheritParams fit_ergm
#' @param output `"network"` or `"stats"`.
#' @param ... Not used.
#' @return A list of `nsim` networks, or a matrix of the model's statistics with a row for each.
#' @family network models
#' @examples
#' net <- as_care_network(data.frame(from = c(1, 1, 2, 3, 4, 5, 5), to = c(2, 3, 3, 4, 5, 6, 7)))
#' fit <- fit_ergm(net ~ edges + gwesp(0.5), seed = 1)
#' simulate(fit, seed = 1)[[1]]
#' rbind(observed = fit$observed, simulated = colMeans(simulate(fit, 1000, output = "stats")))
#' @exportS3Method stats::simulate care_ergm
simulate.care_ergm <- function(object, nsim = 1, seed = NULL, # nolint: object_name_linter.
                               output = c("network", "stats"), ...) {
  rlang::check_dots_empty()
  output <- check_choice(output, c("network", "stats"))
  graphs <- draw_graphs(object, nsim, seed, if (output == "network") "ties" else "statistics")
  if (output == "stats") {
    return(ergm_statistics(unlist(lapply(graphs, `[[`, "statistics")), object$problem))
  }
  layout <- list(nodes = object$nodes, sizes = nrow(object$nodes))
  lapply(graphs, function(graph) {
    slots <- sum_edges(layout, graph$from, graph$to, rep(1, length(graph$from)), FALSE)
    new_care_network(layout, slots, FALSE, "simulated")
  })
}

# With `move = FALSE` the chains stay at the observed network.
draw_graphs <- function(fit, nsim, seed, keep, move = TRUE, call = caller_env()) {
  check_number(nsim, min = 1, max = 1e6, whole = TRUE, call = call)
  problem <- fit$problem
  each <- switch(keep, ties = length(problem$from), distributions = 3 * problem$nodes, 0)
  if (nsim * (each + length(problem$names)) > 2e8) {
    abort_carenet(
      "{.arg nsim} must be lower: {big_number(nsim)} such networks would fill the memory.",
      "limit",
      call = call
    )
  }
  time <- fit$monte_carlo$autocorrelation_time %||% 0
  call_rust(
    rs_simulate_ergm,
    problem = problem, finite = fit$parameters$finite, unbounded = fit$parameters$unbounded,
    graphs = nsim, burn_in = move * ceiling(20 * time), interval = move * max(1, ceiling(2 * time)),
    keep_ties = keep == "ties", keep_distributions = keep == "distributions",
    seed = resolve_seed(seed, call), .call = call
  )
}
