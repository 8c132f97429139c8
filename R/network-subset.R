#' Keep part of a network
#'
#' @param x A `care_network`.
#' @param subset A condition on the columns of [network_nodes()]. The nodes that meet it are kept,
#'   with the edges among them.
#' @param edges A condition on the columns of `as.data.frame(x)`: `from`, `to`, `weight` and
#'   `period`. Other edges are dropped, and their nodes stay.
#' @param period The periods to keep.
#' @param ... Not used.
#' @return A `care_network`, without any period that has lost all of its nodes. A condition that is
#'   `NA` is not met.
#' @family networks
#' @examples
#' study <- simulate_claims(patients = 2000, seed = 1)
#' net <- project_network(study$claims, physician, patient, nodes = study$physicians)
#' subset(net, specialty == "cardiology", edges = weight >= 2)
#' @method subset care_network
#' @export
subset.care_network <- function(x, subset = NULL, edges = NULL, period = NULL, ...) {
  check_network(x)
  rlang::check_dots_empty()
  call <- environment()
  kept <- rows_meeting(rlang::enquo(subset), x$nodes, "subset")
  in_period <- rep(seq_along(x$matrices), period_sizes(x))
  if (!is.null(period)) {
    index <- function(one) period_index(x, take(period, one), call)
    kept <- kept[in_period[kept] %in% vapply(seq_along(period), index, 0L)]
  }
  edges <- rlang::enquo(edges)
  ties <- edge_rows(x, by_source = !rlang::quo_is_null(edges))
  if (!rlang::quo_is_null(edges)) {
    ties <- lapply(ties, `[`, rows_meeting(edges, as.data.frame(x), "edges"))
  }
  runs <- rle(in_period[kept])
  layout <- list(nodes = take_rows(x$nodes, kept), sizes = runs$lengths)
  layout$periods <- take(x$periods, runs$values)
  if (length(kept) == 0) {
    layout <- list(nodes = layout$nodes[names(layout$nodes) != "period"], sizes = 0L)
  }
  rebuild_network(x, layout, match(seq_len(nrow(x$nodes)), kept), ties)
}

rows_meeting <- function(condition, table, arg, call = caller_env()) {
  if (rlang::quo_is_null(condition)) {
    return(seq_len(nrow(table)))
  }
  met <- rlang::eval_tidy(condition, table)
  if (!is.logical(met) || !length(met) %in% c(1, nrow(table))) {
    abort_argument(arg, paste("TRUE or FALSE for each of", nrow(table), "rows"), met, call)
  }
  which(rep_len(met, nrow(table)))
}
