#' Check an exponential random graph model
#'
#' `ergm_gof()` compares the network with networks simulated from the fit, on features that the
#' model does not match by construction. `ergm_diagnostics()` describes the Monte Carlo sample
#' behind a fit with dyad-dependent terms. `plot()` of a fit draws either.
#'
#' @param fit A fit from [fit_ergm()].
#' @param x A fit, or the result of `ergm_gof()`.
#' @inheritParams simulate.care_ergm
#' @param level The share of simulated networks between `lower` and `upper`.
#' @param type `"gof"` for goodness of fit, or `"trace"` for the chains.
#' @param ... For a fit, passed to `ergm_gof()`.
#' @return `ergm_gof()` gives a data frame that counts nodes by degree, ties by shared partners and
#'   pairs by distance (`Inf` for no path): `statistic`, `value`, `observed`, the simulated `mean`,
#'   `lower` and `upper`, and a two-sided Monte Carlo `p.value`.
#'
#'   `ergm_diagnostics()` gives a row for each statistic: `observed`, the sample's `mean` and `sd`,
#'   their `gap` in standard deviations, `effective_size` and `rhat`. The sample is drawn one
#'   small step before the estimate, so gaps are small, but not zero.
#'
#'   `plot()` gives a ggplot.
#' @family network models
#' @examples
#' set.seed(1)
#' pairs <- subset(expand.grid(from = 1:30, to = 1:30), from < to)
#' net <- as_care_network(pairs[runif(nrow(pairs)) < 0.15, ])
#' fit <- fit_ergm(net ~ edges + gwesp(0.5))
#' ergm_diagnostics(fit)
#' plot(ergm_gof(fit))
#' @export
ergm_gof <- function(fit, nsim = 200, level = 0.95, seed = NULL) {
  check_class(fit, "care_ergm", "a fit from fit_ergm()")
  check_level(level)
  graphs <- draw_graphs(fit, nsim, seed, "distributions")
  network <- draw_graphs(fit, 1, 0, "distributions", move = FALSE)[[1]]
  compare <- function(field, statistic) {
    observed <- network[[field]]
    counts <- vapply(graphs, `[[`, observed, field)
    rows <- seq_len(max(1, which(observed + rowSums(counts) > 0)))
    value <- rows - 1
    if (field == "distance") value[1] <- Inf
    counts <- counts[rows, , drop = FALSE]
    observed <- observed[rows]
    bounds <- apply(counts, 1, stats::quantile, c(1 - level, 1 + level) / 2, names = FALSE)
    tail <- pmin(rowSums(counts <= observed), rowSums(counts >= observed))
    data.frame(
      statistic, value, observed,
      mean = rowMeans(counts), lower = bounds[1, ], upper = bounds[2, ],
      p.value = pmin(1, 2 * (tail + 1) / (nsim + 1))
    )[order(value), ]
  }
  table <- rbind(
    compare("degree", "degree"), compare("partners", "shared partners"),
    compare("distance", "distance")
  )
  structure(new_table(as.list(table)), class = c("care_ergm_gof", "data.frame"))
}

#' @rdname ergm_gof
#' @export
ergm_diagnostics <- function(fit) {
  record <- monte_carlo_record(fit)
  draws <- record$draws
  by_chain <- function(measure) {
    unname(apply(draws, 2, function(x) measure(matrix(x, ncol = record$chains))))
  }
  observed <- unname(fit$observed[colnames(draws)])
  mean <- by_chain(mean)
  sd <- by_chain(stats::sd)
  new_table(list(
    term = colnames(draws), observed = observed, mean = mean, sd = sd, gap = (mean - observed) / sd,
    # posterior warns when it caps the size of a sample that is better than independent.
    effective_size = suppressWarnings(by_chain(posterior::ess_mean)),
    rhat = by_chain(posterior::rhat_basic)
  ))
}

monte_carlo_record <- function(fit, call = caller_env()) {
  check_class(fit, "care_ergm", "a fit from fit_ergm()", call = call)
  fit$monte_carlo %||% abort_carenet(c(
    "This fit is exact, so it has no chains to check.",
    i = "Check how well it fits with {.fn ergm_gof}."
  ), call = call)
}

#' @rdname ergm_gof
#' @export
plot.care_ergm <- function(x, type = c("gof", "trace"), ...) {
  if (check_choice(type, c("gof", "trace")) == "gof") plot(ergm_gof(x, ...)) else plot_ergm_trace(x)
}

#' @rdname ergm_gof
#' @export
plot.care_ergm_gof <- function(x, ...) {
  panels <- c(
    degree = "Nodes, by degree", `shared partners` = "Ties, by shared partners",
    distance = "Pairs, by distance (0: no path)"
  )
  data <- as.data.frame(x)
  data$panel <- factor(panels[data$statistic], panels)
  data$value[is.infinite(data$value)] <- 0
  ggplot2::ggplot(data, ggplot2::aes(.data$value)) +
    ggplot2::geom_rect(ggplot2::aes(
      xmin = .data$value - 0.5, xmax = .data$value + 0.5, ymin = .data$lower, ymax = .data$upper,
      fill = "Simulated range"
    ), alpha = 0.4) +
    ggplot2::geom_segment(ggplot2::aes(
      x = .data$value - 0.5, xend = .data$value + 0.5, y = .data$mean, yend = .data$mean,
      colour = "Simulated mean"
    )) +
    ggplot2::geom_point(ggplot2::aes(y = .data$observed, colour = "Observed"), size = 1.1) +
    ggplot2::facet_wrap("panel", scales = "free") +
    ggplot2::scale_x_continuous(breaks = function(range) unique(round(pretty(range)))) +
    ggplot2::scale_colour_manual(
      values = unname(plot_colours[c("vermilion", "blue")]),
      guide = ggplot2::guide_legend(override.aes = list(shape = c(19, NA), linetype = 0:1))
    ) +
    ggplot2::scale_fill_manual(values = plot_colours[["sky"]]) +
    ggplot2::labs(x = "Degree, partners or distance", y = "Count", colour = NULL, fill = NULL) +
    plot_theme() +
    ggplot2::theme(legend.position = "bottom")
}

plot_ergm_trace <- function(fit, call = caller_env()) {
  record <- monte_carlo_record(fit, call)
  terms <- colnames(record$draws)[!is_node_effect(colnames(record$draws))]
  length <- nrow(record$draws) / record$chains
  data <- expand.grid(
    sweep = unique(round(seq(1, length, length.out = 500))), chain = seq_len(record$chains),
    term = terms
  )
  rows <- data$sweep + (data$chain - 1) * length
  data$value <- record$draws[, terms, drop = FALSE][cbind(rows, as.integer(data$term))]
  observed <- data.frame(term = factor(terms, terms), value = fit$observed[terms])
  ggplot2::ggplot(data, ggplot2::aes(.data$sweep, .data$value)) +
    ggplot2::geom_line(ggplot2::aes(colour = factor(.data$chain)), alpha = 0.6, linewidth = 0.25) +
    ggplot2::geom_hline(ggplot2::aes(yintercept = .data$value), observed) +
    ggplot2::facet_wrap("term", scales = "free_y") +
    ggplot2::scale_colour_manual(values = unname(plot_colours)) +
    ggplot2::labs(x = "Sweep", y = "Statistic (black line: observed)", colour = "Chain") +
    plot_theme() +
    ggplot2::theme(legend.position = "bottom")
}
