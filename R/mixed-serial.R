# AR(1) errors: from the `ar1` and `series` columns to the order and gaps that Rust filters.

# The columns to add to the model, or none.
read_serial <- function(time, series, nugget, data, family, call = caller_env()) {
  check_flag(nugget, call = call)
  time <- read_argument(time, data, "ar1", call)
  series <- read_argument(series, data, "series", call)
  if (is.null(time)) {
    if (nugget || !is.null(series)) {
      abort_argument("ar1", "a column of times when `series` or `nugget` is given", NULL, call)
    }
    return(list())
  }
  if (!is_gaussian(family)) {
    abort_argument("family", "gaussian when `ar1` is given", family$family, call)
  }
  check_data_frame(data, call = call)
  check_rows(time, "ar1", nrow(data), call)
  columns <- list(ar1 = elapsed_times(time, "ar1", call))
  if (!is.null(series)) {
    check_rows(series, "series", nrow(data), call)
    columns$series <- encode_ids(series, "series", call)$codes
  }
  columns
}

order_series <- function(model, nugget, call = caller_env()) {
  ordered <- order_in_time(series_codes(model, call), model$extra$ar1, model$weights)
  gaps <- ordered$gaps
  if (!nugget && any(gaps == 0)) {
    abort_carenet(
      c(
        "{.arg ar1} must differ within a series, but {sum(gaps == 0)} row{?s} repeat{?s/} a time.",
        i = "Use {.code nugget = TRUE}, which lets such rows differ by measurement error."
      ),
      call = call
    )
  }
  c(list(rows = ordered$rows, nugget = nugget), in_steps(gaps, "ar1", call))
}

# The weighted rows by series and time, and each one's gap from the last; infinite at a start.
order_in_time <- function(series, time, weights) {
  rows <- order(series, time)
  rows <- rows[weights[rows] > 0]
  list(rows = rows, gaps = c(Inf, replace(diff(time[rows]), diff(series[rows]) != 0, Inf)))
}

# The gaps in units of `step`: the smallest, if the rest are multiples of it, or else the median.
in_steps <- function(gaps, arg, call) {
  moves <- gaps[gaps > 0 & is.finite(gaps)]
  if (length(moves) == 0) {
    abort_carenet("{.arg {arg}} must change within some series, but never does.", call = call)
  }
  is_lattice <- all(abs(moves / min(moves) - round(moves / min(moves))) < 1e-6)
  step <- if (is_lattice) min(moves) else stats::median(moves)
  list(gaps = if (is_lattice) round(gaps / step) else gaps / step, step = step)
}

series_codes <- function(model, call) {
  codes <- model$extra$series
  if (is.null(codes)) {
    size <- length(model$outcome)
    return(cross_ids(model$groups, seq_len(size))$codes %||% rep(1L, size))
  }
  series <- list(codes = codes, count = max(codes))
  crossed <- names(Filter(function(group) !is_nested(series, group$codes), model$groups))
  if (length(crossed) > 0) {
    abort_carenet(
      "Each {.arg series} must lie within one level of {.var {crossed}}, but some span several.",
      call = call
    )
  }
  codes
}
