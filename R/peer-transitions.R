#' Count moves between states
#'
#' Counts how often a node in one state is in each state in the next period: how many hospitals
#' adopt a technology, and how many give it up. A node that skips a period makes no move across it.
#'
#' @inheritParams fit_peer
#' @param state The column that holds the state.
#' @param by_time Whether to count each period's moves apart.
#' @return A data frame with `from`, `to`, the count `n`, and `probability`, the share of the moves
#'   from that state. With `by_time`, it starts with the period that the move ends in. Rows with no
#'   known state in the period before are counted in attribute `dropped`.
#' @family peer effects
#' @examples
#' study <- simulate_peer_effects(family = "binomial", seed = 1)
#' transitions(study$data, y, id = node, time = time)
#' @export
transitions <- function(data, state, id, time, by_time = FALSE) {
  check_data_frame(data)
  check_flag(by_time)
  state <- encode_periods(data[[select_column(data, rlang::enquo(state), "state")]], "state")
  count <- length(state$ids)
  if (!count %in% 1:100) abort_carenet("{.arg state} must have 1 to 100 values, not {count}.")
  time <- select_column(data, rlang::enquo(time), "time")
  index <- panel_index(data, select_column(data, rlang::enquo(id), "id"), time)
  from <- state$codes[earlier_rows(index, 1)]
  known <- !is.na(from) & !is.na(state$codes)
  if (!any(known)) abort_carenet("{.arg data} must have a node's state in two periods running.")

  periods <- if (by_time) sort(unique(index$period[known])) else 1
  period <- if (by_time) match(index$period, periods) else 1
  cells <- expand.grid(to = seq_len(count), from = seq_len(count), period = periods)
  n <- tabulate(((period - 1) * count + from - 1) * count + state$codes, nrow(cells))
  columns <- list(
    if (by_time) calendar_period(index$calendar, index$places[cells$period]),
    from = take(state$ids, cells$from), to = take(state$ids, cells$to), n = n,
    probability = n / rep(colSums(matrix(n, count)), each = count)
  )
  names(columns)[1] <- if (time %in% names(columns)) "time" else time
  early <- index$period %in% 1L
  keys <- is.na(index$period)
  dropped <- c(keys = sum(keys), early = sum(early), missing = sum(!known & !early & !keys))
  notes <- describe_report(list(dropped = dropped), expected = FALSE)
  if (length(notes) > 0) rlang::inform(notes, class = "carenet_dropped")
  structure(new_table(columns), dropped = dropped)
}
