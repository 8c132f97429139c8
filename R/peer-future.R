# The panel that a forecast fills in: `data`'s rows up to `ahead` periods after `from`, by period
# and node, where a period that has none copies the one before. `set` is imposed on the covariates,
# and for the `outcomes` it is returned as `imposed`.
future_panel <- function(data, peer, outcomes, from, ahead, set, call) {
  index <- panel_index(data, peer$id, peer$time, call)
  start <- start_place(index, !is.na(data[[outcomes[1]]]), from, call)
  limit <- floor(1e8 / length(index$ids))
  check_number(ahead, min = 1, max = limit, whole = TRUE, call = call)
  places <- c(index$places[index$places <= start], start + seq_len(ahead))
  copied <- findInterval(places, index$places)
  rows <- lapply(index$rows, function(rows) rows[order(index$node[rows])])[copied]
  place <- rep(places, lengths(rows))
  is_copy <- !place %in% index$places
  rows <- unlist(rows)
  future <- list(
    data = panel_table(data, rows), place = place, node = index$node[rows], start = start,
    source = rows, calendar = index$calendar, imposed = list()
  )
  for (name in outcomes) future$data[[name]][is_copy] <- NA
  if (is.null(set)) {
    return(future)
  }
  target <- imposed_rows(set, future, peer, index, call)
  for (name in setdiff(names(set), c(peer$id, peer$time))) {
    values <- model_column(set[[name]], name, call)
    given <- which(!is.na(values))
    if (name %in% outcomes) {
      future$imposed[[name]] <- list(rows = target[given], values = values[given])
    } else {
      future$data[[name]] <- impose(future, name, target[given], values[given], call)
    }
  }
  future
}

start_place <- function(index, known, from, call, arg = "from") {
  places <- index$places[vapply(index$rows, function(rows) any(known[rows]), NA)]
  if (length(places) == 0) abort_carenet("{.arg newdata} must have a known outcome.", call = call)
  if (is.null(from)) {
    return(max(places))
  }
  start <- if (is.atomic(from) && length(from) == 1 && !is.na(from)) {
    calendar_place(index$calendar, from)
  }
  if (!isTRUE(start %in% places)) {
    periods <- list_periods(calendar_period(index$calendar, places))
    abort_argument(arg, paste("one of", periods), from, call)
  }
  start
}

# The row of the future panel that each row of `set` means.
imposed_rows <- function(set, future, peer, index, call) {
  check_data_frame(set, call = call)
  columns <- setdiff(names(set), c(peer$id, peer$time))
  if (!peer$id %in% names(set) || length(columns) == 0 || !all(columns %in% names(future$data))) {
    abort_carenet(c(
      "{.arg set} must have {.var {peer$id}} and columns that the model reads.",
      x = "It has {.var {names(set)}}.", i = "The model reads {.var {names(future$data)}}."
    ), call = call)
  }
  node <- match_ids(set[[peer$id]], label_values(index$ids), "set", call)
  place <- rep(future$start, nrow(set))
  if (peer$time %in% names(set) && nrow(set) > 0) {
    place <- calendar_place(index$calendar, model_column(set[[peer$time]], "set", call))
  }
  key <- function(place, node) place * length(index$ids) + node
  rows <- match(key(place, node), key(future$place, future$node))
  wrong <- which(is.na(rows) | place < future$start | duplicated(rows))
  if (length(wrong) > 0) {
    abort_carenet(c(
      "{.arg set} must name each node at most once a period, in a period from {.arg from} to the
       last step in which the node has a row.",
      x = "{length(wrong)} of its rows {?does/do} not, the first being row {wrong[1]}."
    ), call = call)
  }
  rows
}

# A covariate's imposed value also goes into the later rows that copy its row.
impose <- function(future, name, target, values, call) {
  column <- future$data[[name]]
  if (is.factor(column)) values <- conform(values, column, name, call)
  if (is.numeric(column)) values <- plain_numbers(values, name, call)
  for (given in split(seq_along(target), future$place[target])) {
    found <- given[match(future$source, future$source[target[given]])]
    rows <- which(future$place >= future$place[target[found]])
    column[rows] <- values[found[rows]]
  }
  column
}

# The time as one fit reads it. A period after those fitted counts as the last of them, unless time
# enters the model only as a number.
model_times <- function(fit, future, hold = FALSE) {
  peer <- fit$peer
  times <- future$data[[peer$time]]
  reads_time <- function(variable) peer$time %in% all.vars(variable)
  uses <- names(Filter(reads_time, term_variables(fit$model$frame_terms)))
  counted <- (is.numeric(times) && future$calendar$kind == "numbers") || inherits(times, "Date")
  if (counted && !hold && !any(vapply(fit$model$frame[uses], is.factor, NA))) {
    return(calendar_period(future$calendar, future$place))
  }
  fitted <- unique(peer$panel[[peer$time]])
  places <- calendar_place(future$calendar, fitted)
  last <- min(max(places), if (hold) max(future$start, min(places)))
  replace(times, future$place > last, fitted[which.max(replace(places, places > last, -Inf))])
}
