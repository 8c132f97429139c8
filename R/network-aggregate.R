#' Aggregate a network, from physicians to hospitals
#'
#' Merges the nodes of each group, in each period. To weigh an edge by the distinct patients seen
#' at both hospitals instead, give [project_network()] the hospital as its `node`.
#'
#' @inheritParams node_measures
#' @param by The node attribute that holds the group. Nodes with no group are left out and counted.
#' @param weight `"sum"` adds up the edges that span two groups, and `"pairs"` counts them.
#' @inheritParams project_network
#' @return A `care_network` of the groups, whose [network_nodes()] have:
#'   * `members`: the number of nodes;
#'   * `internal`: the sum, or the count, of the edges inside the group;
#'   * `fragmentation`: internal / (internal + strength), and 0 for a group with no ties. With
#'     directions, that strength is inward plus outward;
#'   * each attribute that never differs inside a group, such as the region.
#' @family networks
#' @examples
#' study <- simulate_claims(patients = 2000, seed = 1)
#' net <- project_network(study$claims, physician, patient, "geometric", nodes = study$physicians)
#' hospitals <- aggregate_network(net, by = hospital)
#' network_nodes(hospitals)
#' @export
aggregate_network <- function(net, by, weight = c("sum", "pairs"), nodes = NULL) {
  check_network(net)
  groups <- node_groups(net, rlang::enquo(by), "by")
  weight <- check_choice(weight, c("sum", "pairs"))
  report_left_out(sum(is.na(groups$codes)), groups$name)
  layout <- group_layout(net, groups)
  sums <- sum_by_group(net, layout, count = weight == "pairs")
  others <- setdiff(node_attribute_names(net), c(groups$name, names(sums$attributes)))
  inherited <- lapply(net$nodes[others], common_value, layout$codes, nrow(layout$nodes))
  layout$nodes <- new_table(c(layout$nodes, sums$attributes, inherited))
  result <- new_care_network(
    layout, sums$slots, net$directed,
    weight = if (weight == "sum") paste("sum of", net$weight) else "spanning pairs",
    dropped = net$dropped, period_name = net$period_name, min_shared = net$min_shared
  )
  join_nodes(result, nodes)
}

# The layout of a network of the groups, and the `codes` of each old node's row in it.
group_layout <- function(net, groups) {
  periods <- rep(seq_along(net$matrices), period_sizes(net))
  coded <- code_by_period(groups, list(codes = periods))
  nodes <- list(node = take(groups$ids, coded$id), period = take(net$periods, coded$period))
  list(
    nodes = new_table(nodes), sizes = tabulate(coded$period, length(net$matrices)),
    periods = net$periods, codes = coded$codes
  )
}

# The `slots` of the groups' matrices, and their `attributes`.
sum_by_group <- function(net, layout, count, call = caller_env()) {
  edges <- Map(function(matrix, rows, size, before) {
    sums <- call_rust(
      rs_aggregate,
      p = matrix@p, i = matrix@i, x = matrix@x, groups = layout$codes[rows] - before,
      count = count, sizes = size, .call = call
    )[[1]]
    list(from = before + sums$i + 1L, to = before + rep(seq_len(size), diff(sums$p)), x = sums$x)
  }, net$matrices, node_rows(net), layout$sizes, cumsum(layout$sizes) - layout$sizes)
  edges <- do.call(Map, c(list(c), edges))
  slots <- sum_edges(layout, edges$from, edges$to, edges$x, net$directed)

  inside <- edges$from == edges$to
  internal <- replace(numeric(nrow(layout$nodes)), edges$from[inside], edges$x[inside])
  # Read as undirected, a matrix gives each node the sum of its row and its column.
  bare <- new_care_network(layout, slots, directed = FALSE, weight = "")
  total <- internal + measure_nodes(bare, "strength", call = call)$strength
  list(slots = slots, attributes = list(
    members = tabulate(layout$codes, nrow(layout$nodes)), internal = internal,
    fragmentation = replace(internal / total, total == 0, 0)
  ))
}

# Each group's value of an attribute that is the same for all of its members, or else NULL.
common_value <- function(x, codes, count) {
  first <- take(x, match(seq_len(count), codes))
  grouped <- which(!is.na(codes))
  if (identical(take(first, codes[grouped]), take(x, grouped))) first
}
