#' Draw a network
#'
#' `plot_network()` draws a force layout, for a hospital's physicians, say. `plot_network_map()`
#' draws the nodes at their coordinates. `plot(net)` is `plot_network(net)`.
#'
#' To stay legible, a large network shows only each node's strongest edges, and says so in its
#' caption. The layout rests on the same edges, and is the same on every run. It takes up to 50,000
#' nodes. Directions are not drawn. The pictures show weights only by shade; see
#' [suppress_small_cells()] before publishing one.
#'
#' @inheritParams node_measures
#' @param colour,size A node attribute, or one of the [node_measures()]. Past eight categories of
#'   `colour`, the rarest are grey. `NULL` is one colour or size.
#' @param period The period, if the network has several.
#' @param labels Whether to write the ids. By default, for up to 30 nodes.
#' @param max_edges The most edges to draw. By default, 1,000 or three for each node.
#' @return A ggplot object.
#' @family networks
#' @examples
#' study <- simulate_claims(patients = 2000, seed = 1)
#' net <- project_network(study$claims, physician, patient, "geometric", nodes = study$physicians)
#' plot_network(subset(net, hospital == 1), colour = specialty)
#'
#' hospitals <- aggregate_network(net, hospital, nodes = study$hospitals)
#' plot_network_map(hospitals, lon, lat, colour = region)
#' @export
plot_network <- function(net, colour = NULL, size = "degree", period = NULL, labels = NULL,
                         max_edges = NULL) {
  net <- period_to_draw(net, period)
  if (nrow(net$nodes) > 50000) {
    abort_carenet(c(
      "A layout can have 50,000 nodes, not {big_number(nrow(net$nodes))}.",
      i = "Take a {.fn subset}, or use {.fn aggregate_network}."
    ), "limit")
  }
  marks <- node_marks(net, rlang::enquo(colour), rlang::enquo(size), labels)
  edges <- strongest_edges(net, seq_len(nrow(net$nodes)), max_edges)
  places <- call_rust(rs_layout, nodes = nrow(net$nodes), from = edges$from, to = edges$to)
  draw_network(places$x, places$y, edges, marks) +
    ggplot2::coord_fixed(clip = "off") +
    ggplot2::theme(
      axis.text = ggplot2::element_blank(), axis.title = ggplot2::element_blank(),
      panel.grid = ggplot2::element_blank()
    )
}

#' @rdname plot_network
#' @param lon,lat The node attributes that hold longitude and latitude, in degrees. Nodes without
#'   them are left out and counted.
#' @export
plot_network_map <- function(net, lon = "lon", lat = "lat", colour = NULL, size = "strength",
                             period = NULL, labels = NULL, max_edges = NULL) {
  net <- period_to_draw(net, period)
  call <- environment()
  degrees <- function(selection, arg, limit) {
    x <- plain_numbers(net$nodes[[node_attribute(net, selection, arg, call = call)]], arg, call)
    row <- match(TRUE, abs(x) > limit)
    if (!is.na(row)) abort_argument(arg, paste("degrees from", -limit, "to", limit), x[row], call)
    x
  }
  x <- degrees(rlang::enquo(lon), "lon", 360)
  y <- degrees(rlang::enquo(lat), "lat", 90)
  placed <- which(!is.na(x + y))
  if (length(placed) == 0) abort_carenet("{.arg lon} and {.arg lat} must place at least one node.")
  report_left_out(length(x) - length(placed), "coordinates")
  marks <- node_marks(net, rlang::enquo(colour), rlang::enquo(size), labels)
  marks$nodes <- take_rows(marks$nodes, placed)
  draw_network(x[placed], y[placed], strongest_edges(net, placed, max_edges), marks) +
    ggplot2::coord_quickmap(clip = "off") +
    ggplot2::labs(x = "Longitude", y = "Latitude")
}

#' @rdname plot_network
#' @param x A `care_network`.
#' @param ... Passed to `plot_network()`.
#' @method plot care_network
#' @export
plot.care_network <- function(x, ...) plot_network(x, ...)

period_to_draw <- function(net, period, call = caller_env()) {
  check_network(net, "net", call)
  index <- period_index(net, period, call)
  net$nodes <- take_rows(net$nodes, node_rows(net)[[index]])
  net$matrices <- net$matrices[index]
  net$periods <- take(net$periods, index)
  if (nrow(net$nodes) == 0) abort_carenet("{.arg net} must have a node to draw.", call = call)
  net
}

# The `nodes`' colours, sizes and labels, and the `titles` of the legends.
node_marks <- function(net, colour, size, labels, call = caller_env()) {
  labels <- labels %||% (nrow(net$nodes) <= 30)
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

# Edges among the nodes in `rows`, weakest first. Every node's strongest edge is chosen before any
# node's second strongest, so that weak nodes keep their place in the picture.
strongest_edges <- function(net, rows, max_edges, call = caller_env()) {
  max_edges <- max_edges %||% max(1000, 3 * length(rows))
  check_number(max_edges, min = 0, whole = TRUE, call = call)
  if (net$directed) net <- as_care_network(net, directed = FALSE)
  edges <- edge_rows(net)
  edges[c("from", "to")] <- lapply(edges[c("from", "to")], match, rows)
  edges <- take_rows(edges, which(!is.na(edges$from + edges$to)))
  count <- nrow(edges)
  ends <- c(edges$from, edges$to)
  rank <- replace(ends, order(ends, -rep(edges$weight, 2)), sequence(tabulate(ends)))
  rank <- pmin(rank[seq_len(count)], rank[count + seq_len(count)])
  chosen <- utils::head(order(rank, -edges$weight), max_edges)
  structure(take_rows(edges, chosen[order(edges$weight[chosen])]), of = count)
}

draw_network <- function(x, y, edges, marks) {
  nodes <- cbind(marks$nodes, x, y)
  largest <- min(8, max(2, 90 / sqrt(nrow(nodes))))
  lines <- data.frame(x = x[edges$from], y = y[edges$from], x2 = x[edges$to], y2 = y[edges$to])
  lines$shade <- (rank(edges$weight) / max(1, nrow(edges)))^2
  fixed <- list(colour = plot_colours[["blue"]], size = largest / 2, alpha = 0.85, stroke = 0)
  points <- do.call(ggplot2::geom_point, c(
    list(ggplot2::aes(!!!rlang::syms(rlang::set_names(as.character(names(marks$titles)))))),
    fixed[setdiff(names(fixed), names(marks$titles))]
  ))
  ggplot2::ggplot(nodes, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_segment(
      ggplot2::aes(xend = .data$x2, yend = .data$y2, alpha = .data$shade), lines,
      colour = "grey35", linewidth = largest / 20
    ) +
    points +
    list(if (marks$labels) {
      ggplot2::geom_text(ggplot2::aes(label = .data$label), size = 3, vjust = -1.4)
    }) +
    ggplot2::scale_alpha(range = c(0.08, 0.5), limits = 0:1, guide = "none") +
    ggplot2::scale_size(range = c(largest / 4, largest), labels = axis_numbers) +
    colour_scale(nodes$colour) +
    ggplot2::labs(!!!marks$titles, caption = edge_caption(nrow(edges), attr(edges, "of"))) +
    plot_theme()
}

colour_scale <- function(values) {
  if (is.factor(values)) {
    guide <- ggplot2::guide_legend(order = 1, override.aes = list(size = 4))
    ggplot2::scale_colour_manual(values = unname(plot_colours), guide = guide)
  } else if (!is.null(values)) {
    ggplot2::scale_colour_viridis_c(end = 0.9, labels = axis_numbers)
  }
}

axis_numbers <- function(x) format(x, big.mark = ",", scientific = FALSE, trim = TRUE)

edge_caption <- function(drawn, count) {
  part <- sprintf("Each node's strongest: %s of %s edges.", big_number(drawn), big_number(count))
  paste(if (drawn < count) part, "Darker edges are stronger.")
}
