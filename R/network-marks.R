# What a picture of a network shows of its nodes and edges.

# The `nodes`' colours, sizes and labels, and the `titles` of the legends.
node_marks <- function(net, colour, size, labels, call = caller_env()) {
  labels <- labels %||% (nrow(net$nodes) <= 20)
  check_flag(labels, call = call)
  columns <- as.list(net$nodes)
  columns[setdiff(node_measure_names, names(columns))] <- NA
  titles <- c(
    colour = select_column(columns, colour, "colour", TRUE, call),
    size = select_column(columns, size, "size", TRUE, call)
  )
  nodes <- lapply(titles, function(name) {
    net$nodes[[name]] %||% measure_nodes(net, name, mode = "all", call = call)[[1]]
  })
  if (!is.null(nodes$size)) nodes$size <- plain_amounts(nodes$size, "size", call)
  if (!is.null(nodes$colour)) nodes$colour <- colour_values(nodes$colour, titles[["colour"]], call)
  nodes <- new_table(c(list(label = label_values(net$nodes$node)), nodes))
  list(nodes = nodes, titles = titles, labels = labels)
}

# Numbers stay numbers, unless they are a few codes. Categories become a factor of up to 8 levels.
colour_values <- function(x, name, call) {
  few_codes <- rlang::is_integerish(x) && length(unique(x)) <= 8 && !name %in% node_measure_names
  if (is.numeric(x) && !few_codes) {
    return(plain_numbers(x, "colour", call))
  }
  pool_rare(categories(x, "colour", call), length(plot_colours))
}

categories <- function(x, arg, call) {
  encoded <- encode_periods(x, arg, call)
  labels <- c(encoded$labels, "(missing)")
  codes <- replace(encoded$codes, is.na(encoded$codes), length(labels))
  droplevels(factor(labels[codes], unique(labels)))
}

# At most `most` levels: those of least `weight` become one, the last.
pool_rare <- function(x, most, weight = rep(1, length(x))) {
  if (nlevels(x) <= most) {
    return(x)
  }
  kept <- levels(x)[sort(order(-tapply(weight, x, sum))[seq_len(most - 1)])]
  pooled <- sprintf("(%s others)", big_number(nlevels(x) - length(kept)))
  factor(ifelse(x %in% kept, as.character(x), pooled), c(kept, pooled))
}

# The edges among the nodes in `rows`. Every node's strongest edge comes before any node's second
# strongest, so that weak nodes keep their place in the picture.
ranked_edges <- function(net, rows) {
  if (net$directed) net <- as_care_network(net, directed = FALSE)
  edges <- edge_rows(net)
  edges[c("from", "to")] <- lapply(edges[c("from", "to")], match, rows)
  edges <- take_rows(edges, which(!is.na(edges$from + edges$to)))
  count <- nrow(edges)
  ends <- c(edges$from, edges$to)
  rank <- replace(ends, order(ends, -rep(edges$weight, 2)), sequence(tabulate(ends)))
  take_rows(edges, order(pmin(rank[seq_len(count)], rank[count + seq_len(count)]), -edges$weight))
}

# The first of the ranked `edges`, in the order of drawing: the weakest below.
strongest_edges <- function(edges, nodes, max_edges, call = caller_env()) {
  max_edges <- max_edges %||% min(15000, max(200, 4 * nodes))
  check_number(max_edges, min = 0, whole = TRUE, call = call)
  structure(take_rows(edges, order(utils::head(edges$weight, max_edges))), of = nrow(edges))
}
