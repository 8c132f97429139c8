#' Make a network from edges, a matrix or another package's graph
#'
#' @param x One of:
#'   * A data frame of edges. Its ends are the columns `from` and `to`, or else the first two.
#'     Repeated pairs add up; undirected, so do a pair's two orders. With no column `weight`, each
#'     row weighs 1. A column `period` gives a network for each period.
#'   * A square matrix, dense or sparse, with the ids as names.
#'   * An igraph or network object, with its `weight` and its vertex attributes.
#'   * A list of any of these, named by period.
#'   * A `care_network`, to add `nodes` to it or to drop its directions.
#' @inheritParams project_network
#' @param directed Whether edges have a direction. A graph keeps its own unless this is given;
#'   `FALSE` then adds up the two directions. An undirected matrix must be symmetric.
#' @param weight,period For a data frame, these columns if they have other names.
#' @return A `care_network`. Weights are strengths: they cannot be negative, and 0 is no edge. An
#'   edge from a node to itself is dropped and counted.
#' @family networks
#' @examples
#' edges <- data.frame(from = c("a", "b", "a"), to = c("b", "a", "c"))
#' staff <- data.frame(id = c("a", "b", "c", "d"), age = c(41, 58, 36, 47))
#' net <- as_care_network(edges, nodes = staff)
#' adjacency(net)
#' @export
as_care_network <- function(x, nodes = NULL, directed = FALSE, weight = NULL, period = NULL) {
  call <- environment()
  check_flag(directed)
  asked <- if (!missing(directed)) directed
  if (inherits(x, "care_network") && (is.null(asked) || asked == x$directed)) {
    check_network(x)
    return(join_nodes(x, nodes))
  }
  parts <- if (is.data.frame(x)) {
    table_parts(x, rlang::enquo(weight), rlang::enquo(period), call)
  } else {
    network_parts(x, asked, call)
  }
  if (isTRUE(asked) && isFALSE(parts$directed)) {
    abort_carenet("{.arg directed} cannot be TRUE, because {.arg x} has no directions.")
  }
  net <- network_from_parts(parts, asked %||% parts$directed %||% FALSE, call)
  join_nodes(join_nodes(net, parts$nodes), nodes)
}

# Every source is first turned into parts: the edges' `from`, `to`, `weight` and `period`, a table
# of `nodes`, and `directed` if the source knows.
network_parts <- function(x, directed, call) {
  if (is.data.frame(x)) {
    table_parts(x, rlang::quo(NULL), rlang::quo(NULL), call)
  } else if (inherits(x, "care_network")) {
    c(as.data.frame(x), list(nodes = x$nodes, directed = x$directed, period_name = x$period_name))
  } else if (inherits(x, "igraph")) {
    igraph_parts(x, call)
  } else if (inherits(x, "network")) {
    statnet_parts(x, call)
  } else if (is.matrix(x) || inherits(x, "Matrix")) {
    matrix_parts(x, isTRUE(directed), call)
  } else if (rlang::is_bare_list(x) && length(x) > 0 && rlang::is_named(x)) {
    stack_parts(lapply(x, network_parts, directed, call), call)
  } else {
    abort_argument("x", "a data frame, a matrix, a graph or a named list of them", x, call)
  }
}

table_parts <- function(x, weight, period, call) {
  find <- function(name) names(x)[tolower(trimws(names(x))) == name][1]
  pick <- function(selection, arg) select_column(x, selection, arg, TRUE, call) %||% find(arg)
  columns <- c(weight = pick(weight, "weight"), period = pick(period, "period"))
  ends <- c(find("from"), find("to"))
  if (anyNA(ends)) ends <- setdiff(names(x), columns)[1:2]
  if (anyNA(ends)) {
    abort_carenet("{.arg x} must have two columns for the ends of its edges.", call = call)
  }
  columns <- c(from = ends[1], to = ends[2], columns[!is.na(columns)])
  parts <- lapply(columns, function(name) x[[name]])
  c(parts, list(period_name = if ("period" %in% names(columns)) columns[["period"]]))
}

matrix_parts <- function(x, directed, call) {
  if (nrow(x) != ncol(x) || !mode(x) %in% c("numeric", "logical", "S4")) {
    abort_carenet(c(
      "{.arg x} must be a square matrix of numbers, not a {nrow(x)} by {ncol(x)} {mode(x)} one.",
      i = "Give a list of edges as a data frame."
    ), call = call)
  }
  ids <- distinct_node_ids(rownames(x) %||% colnames(x) %||% seq_len(nrow(x)), call)
  columns <- if (is.null(colnames(x))) seq_along(ids) else match_ids(colnames(x), ids, "x", call)
  if (anyNA(columns) || anyDuplicated(columns)) {
    abort_carenet("The rows and columns of {.arg x} must have the same names.", call = call)
  }
  if (is.matrix(x)) x <- matrix(as.double(x), nrow(x))
  x <- methods::as(methods::as(methods::as(x, "CsparseMatrix"), "generalMatrix"), "dMatrix")
  x <- x[, order(columns), drop = FALSE]
  x@Dimnames <- list(NULL, NULL)
  if (anyNA(x@x)) abort_carenet("{.arg x} must have no missing weights.", call = call)
  if (!directed) {
    if (!Matrix::isSymmetric(x)) {
      abort_carenet("{.arg x} must be symmetric, unless {.code directed = TRUE}.", call = call)
    }
    x <- Matrix::triu(x)
  }
  list(
    from = ids[x@i + 1L], to = rep.int(ids, diff(x@p)), weight = x@x,
    nodes = new_table(list(node = ids))
  )
}

distinct_node_ids <- function(ids, call) {
  encoded <- code_ids(ids, "x", call = call)
  if (length(encoded$ids) < length(ids)) {
    abort_carenet("Each node of {.arg x} must have a name of its own.", call = call)
  }
  take(encoded$ids, encoded$codes)
}

stack_parts <- function(periods, call) {
  if (anyDuplicated(names(periods)) || any(lengths(lapply(periods, `[[`, "period")) > 0)) {
    abort_carenet("Each element of {.arg x} must be one period, with its own name.", call = call)
  }
  directed <- unique(unlist(lapply(periods, `[[`, "directed")))
  if (length(directed) > 1) {
    abort_carenet("The graphs in {.arg x} must all be directed, or none.", call = call)
  }
  names <- utils::type.convert(names(periods), as.is = TRUE)
  if (!is.numeric(names)) names <- factor(names(periods), names(periods))
  stack <- function(read) unlist(lapply(periods, read), use.names = FALSE)
  labels <- function(ids) id_labels(ids, "x", call)
  tables <- Map(function(parts, period) {
    nodes <- parts$nodes %||% new_table(list(node = character()))
    nodes$node <- labels(nodes$node)
    cbind(nodes, period = rep(names[period], nrow(nodes)))
  }, periods, seq_along(periods))
  columns <- unique(unlist(lapply(tables, names)))
  complete <- function(table) {
    replace(table, setdiff(columns, names(table)), list(rep(NA, nrow(table))))
  }
  list(
    from = stack(function(parts) labels(parts$from)), to = stack(function(parts) labels(parts$to)),
    weight = stack(function(parts) edge_weights(parts[["weight"]], length(parts$from), call)),
    period = rep(names, lengths(lapply(periods, `[[`, "from"))),
    nodes = do.call(rbind, unname(lapply(tables, complete))), directed = directed
  )
}

edge_weights <- function(weight, edges, call) {
  if (is.null(weight)) rep(1, edges) else plain_amounts(weight, "weight", call)
}

network_from_parts <- function(parts, directed, call) {
  # The source's own nodes enter as edges of no weight, so that a period with no edge is kept.
  ends <- list(parts$from, parts$to, parts$nodes$node %||% integer())
  ends <- lapply(ends, code_ids, "x", call = call)
  id <- code_ids(Reduce(combine_ids, lapply(ends, `[[`, "ids")), "x", call = call)
  offsets <- cumsum(c(0L, lengths(lapply(ends, `[[`, "ids"))))
  ends <- Map(function(end, offset) id$codes[end$codes + offset], ends, offsets[1:3])
  edges <- length(ends[[1]])
  period <- if (!is.null(parts[["period"]])) {
    periods <- parts[["period"]]
    if (!is.null(parts$nodes)) periods <- c(periods, parts$nodes[["period"]])
    encode_periods(periods, "period", call)
  }
  weight <- edge_weights(parts[["weight"]], edges, call)
  incomplete <- report_incomplete(list(
    from = ends[[1]], to = ends[[2]], period = period$codes[seq_len(edges)], weight = weight,
    `second node (a self-tie)` = ifelse(ends[[1]] == ends[[2]] & weight > 0, NA, TRUE)
  ))
  # A dropped edge still shows that its ends exist.
  id$codes <- unlist(ends)
  if (!is.null(period)) period$codes <- c(period$codes[seq_len(edges)], period$codes)
  coded <- code_by_period(id, period)
  layout <- node_layout(coded, id, period)
  from <- coded$codes[seq_len(edges)]
  slots <- sum_edges(layout, from, coded$codes[edges + seq_len(edges)], weight, directed)
  new_care_network(layout, slots, directed, "given", incomplete$counts, parts$period_name)
}
