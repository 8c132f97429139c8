suppress_network <- function(net, threshold, call = caller_env()) {
  check_network(net, "x", call)
  if ((net$min_shared %||% 0) >= threshold) {
    return(net)
  }
  if (!net$weight %in% c("shared", "sequence", "given")) {
    abort_carenet(c(
      "The weights of {.arg x} must count patients, but are {.val {net$weight}}.",
      i = "Give {.fn project_network} {.code min_shared = {threshold}}."
    ), call = call)
  }
  if (any(vapply(net$matrices, function(matrix) length(matrix@x), 0) > 2e6)) {
    abort_carenet(c(
      "{.arg x} can have two million edges in a period.",
      i = "Give {.fn project_network} {.code min_shared = {threshold}}, or take a {.fn subset}."
    ), "limit", call)
  }
  edges <- edge_rows(net)
  whole_counts(edges$weight, "x", call)
  found <- hide_edges(net, edges, threshold, call)
  layout <- list(nodes = net$nodes, sizes = period_sizes(net), periods = net$periods)
  kept <- lapply(edges, `[`, !found$hidden)
  net$min_shared <- if (net$weight != "given") threshold
  report_withheld(rebuild_network(net, layout, seq_len(nrow(net$nodes)), kept), found$withheld)
}

# A network is a table of its edges, whose totals are strengths. A removed edge may be no edge.
hide_edges <- function(net, edges, threshold, call) {
  count <- length(edges$weight)
  nodes <- nrow(net$nodes)
  periods <- seq_along(net$matrices)
  period <- rep(periods, period_sizes(net))
  strengths <- rep(seq_len(nodes), 1 + net$directed)
  figures <- rbind(
    seq_len(count), count + edges$from, count + edges$to + nodes * net$directed,
    count + length(strengths) + period[edges$from]
  )
  values <- numeric(count + length(strengths) + length(periods))
  values[sort(unique(c(figures)))] <- rowsum(rep(edges$weight, each = 4), c(figures))
  places <- rbind(edges$from, edges$to)
  if (!net$directed) {
    places <- cbind(places, places[2:1, , drop = FALSE])
    figures <- cbind(figures, figures[c(1, 3, 2, 4), , drop = FALSE])
  }
  is_total <- seq_along(values) > count
  hidden <- search_hidden(places, figures, values, is_total, threshold, floor = 0, call = call)
  totals <- list(
    node = take(net$nodes$node, c(strengths, NA * periods)),
    period = take(net$periods, c(period[strengths], periods)),
    mode = if (net$directed) rep(c("out", "in", NA), c(nodes, nodes, length(periods)))
  )
  list(hidden = hidden[!is_total], withheld = take_rows(new_table(totals), which(hidden[is_total])))
}
