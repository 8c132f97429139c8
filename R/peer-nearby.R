#' A network of nearby places
#'
#' Ties each place to its `k` nearest by great-circle distance, with weight
#' `1 / (1 + decay * miles / unit)`. Use it as a second network in [fit_peer()], to tell the
#' influence of shared patients from that of geography.
#'
#' The network is directed, because a town's nearest hospital may have nearer ones of its own. Of
#' places that are equally far, the one with the lower id is taken.
#'
#' @param places A data frame. A place may have several rows with the same coordinates.
#' @param id The column of ids.
#' @param lat,lon The columns of latitude and longitude, in degrees. A row that lacks one is dropped
#'   and counted.
#' @param k The number of neighbours. A period with too few places ties each to all the others.
#' @param decay How fast the weight falls with distance; 0 weighs the neighbours equally.
#' @param unit The unit of distance, in miles.
#' @param period A column, such as the year. Each period then has a network of the places that are
#'   open in it.
#' @return A directed `care_network`. Its nodes have `lat`, `lon` and `physical_closeness`, the mean
#'   weight of their `k` ties.
#' @family networks
#' @family peer effects
#' @examples
#' places <- data.frame(
#'   city = c("Boston", "Concord", "Hanover", "Portland"),
#'   lat = c(42.36, 43.21, 43.70, 43.66), lon = c(-71.06, -71.54, -72.29, -70.26)
#' )
#' nearby <- nearby_network(places, city, lat, lon, k = 2)
#' adjacency(nearby)
#' network_nodes(nearby)
#' @export
nearby_network <- function(places, id, lat, lon, k = 10, decay = 1, unit = 28, period = NULL) {
  call <- environment()
  check_data_frame(places)
  check_number(k, min = 1, max = floor(max_edges() / max(1, nrow(places))), whole = TRUE)
  check_number(decay, min = 0, max = 1e100)
  check_number(unit, min = 1e-100)
  column <- function(selection, arg) places[[select_column(places, selection, arg, call = call)]]
  id <- code_ids(column(rlang::enquo(id), "id"), "id")
  lat <- degrees(column(rlang::enquo(lat), "lat"), "lat", 90)
  lon <- degrees(column(rlang::enquo(lon), "lon"), "lon", 360)
  period_name <- select_column(places, rlang::enquo(period), "period", optional = TRUE)
  period <- if (!is.null(period_name)) encode_periods(places[[period_name]], "period")
  dropped <- report_incomplete(list(id = id$codes, period = period$codes, lat = lat, lon = lon))
  coded <- code_by_period(id, period, dropped$rows)
  layout <- node_layout(coded, id, period)
  if (min(layout$sizes) < 2) abort_carenet("{.arg places} must have at least two places a period.")

  first <- match(seq_len(nrow(layout$nodes)), coded$codes)
  moved <- which(lat != lat[first][coded$codes] | lon != lon[first][coded$codes])
  if (length(moved) > 0) {
    place <- label_values(take(id$ids, id$codes[moved[1]])) # nolint: object_usage_linter.
    abort_carenet(c(
      "Each place must have one position, but {.val {place}} has several.",
      i = "For places that move, give {.arg period}."
    ))
  }
  edges <- lapply(consecutive_ranges(layout$sizes), function(nodes) {
    count <- min(k, length(nodes) - 1)
    rows <- first[nodes]
    near <- call_rust(rs_nearest_places, lat = lat[rows], lon = lon[rows], k = count)
    weight <- 1 / (1 + decay * earth_radius_miles * near$angle / unit)
    list(rep(nodes, each = count), nodes[near$to], weight, colMeans(matrix(weight, count)))
  })
  edges <- do.call(Map, c(list(c), edges))
  slots <- sum_edges(layout, edges[[1]], edges[[2]], edges[[3]], directed = TRUE)
  layout$nodes[c("lat", "lon", "physical_closeness")] <- list(lat[first], lon[first], edges[[4]])
  new_care_network(layout, slots, TRUE, "nearness", dropped$counts, period_name)
}

earth_radius_miles <- 3958.7613

degrees <- function(x, arg, limit, call = caller_env()) {
  x <- plain_numbers(x, arg, call)
  wrong <- match(TRUE, abs(x) > limit)
  if (!is.na(wrong)) {
    abort_argument(arg, sprintf("in degrees, from -%d to %d", limit, limit), x[wrong], call)
  }
  x
}
