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
  if (is.character(time) || is.factor(time)) {
    is_number <- !anyNA(suppressWarnings(as.double(stats::na.omit(tidy_text(as.character(time))))))
    if (!is_number) time <- parse_dates(time, "ar1", call)
  }
  columns <- list(ar1 = plain_numbers(time, "ar1", call))
  if (!is.null(series)) {
    check_rows(series, "series", nrow(data), call)
    columns$series <- encode_ids(series, "series", call)$codes
  }
  columns
}

order_series <- function(model, nugget, call = caller_env()) {
  time <- model$extra$ar1
  check_finite(time, "ar1", call)
  series <- series_codes(model, call)
  rows <- order(series, time)
  rows <- rows[model$weights[rows] > 0]
  gaps <- c(Inf, ifelse(diff(series[rows]) == 0, diff(time[rows]), Inf))
  if (!nugget && any(gaps == 0)) {
    abort_carenet(
      c(
        "{.arg ar1} must differ within a series, but {sum(gaps == 0)} row{?s} repeat{?s/} a time.",
        i = "Use {.code nugget = TRUE}, which lets such rows differ by measurement error."
      ),
      call = call
    )
  }
  moves <- gaps[gaps > 0 & is.finite(gaps)]
  if (length(moves) == 0) {
    abort_carenet("{.arg ar1} must change within some series, but never does.", call = call)
  }
  is_lattice <- all(abs(moves / min(moves) - round(moves / min(moves))) < 1e-6)
  step <- if (is_lattice) min(moves) else stats::median(moves)
  list(
    rows = rows,
    gaps = if (is_lattice) round(gaps / step) else gaps / step,
    step = step,
    nugget = nugget
  )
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
