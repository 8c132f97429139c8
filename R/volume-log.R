# The operations, checked and coded: `rows` for the data, and `counted` for the larger table, if
# there is one. Each holds `provider`, `time` and `year`. The defaults are `provider_volume()`'s.
operation_log <- function(
  data,
  provider,
  time,
  operations = NULL,
  prior = 0,
  ties = "all",
  window = NULL,
  year_start = NULL,
  year_length = NULL,
  study_years = NULL,
  call = caller_env()
) {
  check_data_frame(data, call = call)
  ties <- check_choice(ties, c("all", "half", "none"), call = call)
  columns <- c(
    provider = select_column(data, provider, "provider", call = call),
    time = select_column(data, time, "time", call = call)
  )
  source <- counted_table(operations, columns, call) %||% data
  providers <- encode_ids(source[[columns[["provider"]]]], "provider", call)
  plain <- !is.null(year_length)
  read <- function(table) read_times(table[[columns[["time"]]]], "time", plain, call)
  times <- read(source)
  calendar <- volume_calendar(times, window, year_start, year_length, call)
  dated <- function(provider, time) {
    year <- if (is.null(calendar$year_of)) integer(length(time)) else calendar$year_of(time)
    list(provider = provider, time = time, year = year)
  }
  log <- list(rows = dated(providers$codes, times$time))
  report_uncounted(log$rows, columns)
  span <- max(1, diff(finite_range(log$rows$year)) + 1)
  if (!is.null(study_years)) {
    check_number(study_years, min = 1e-6, call = call)
  }
  if (!is.null(operations)) {
    own <- data[[columns[["provider"]]]]
    codes <- match_ids(own, providers$labels, "provider", call)
    absent <- match(TRUE, is.na(codes) & !is.na(id_labels(own, "provider", call)))
    if (!is.na(absent)) {
      abort_absent_operation(absent, call)
    }
    log <- list(rows = dated(codes, read(data)$time), counted = log$rows)
  }
  c(
    log,
    list(
      columns = columns,
      labels = providers$labels,
      kind = times$kind,
      window = calendar$window,
      has_years = !is.null(calendar$year_of),
      ties = ties,
      study_years = study_years %||% span,
      prior = read_prior(rlang::enquo(prior), data, log$rows$provider, providers$labels, call)
    )
  )
}

counted_table <- function(operations, columns, call) {
  if (!is.null(operations)) {
    check_data_frame(operations, call = call)
    lacking <- setdiff(columns, names(operations))
    if (length(lacking) > 0) {
      abort_carenet("{.arg operations} must have the column{?s} {.val {lacking}}.", call = call)
    }
  }
  operations
}

report_uncounted <- function(rows, columns) {
  if (anyNA(rows$provider) || anyNA(rows$time)) {
    cli::cli_inform(
      "Did not count {big_number(sum(is.na(rows$provider) | is.na(rows$time)))} of the rows,
       for lack of {.or {.field {columns}}}.",
      class = "carenet_dropped"
    )
  }
}

abort_absent_operation <- function(row, call) {
  abort_carenet(
    c(
      "{.arg operations} must hold every operation in {.arg data}.",
      x = "It has none with the provider and time of row {row}."
    ),
    call = call
  )
}

# Each provider's operations before the data begin.
read_prior <- function(prior, data, codes, labels, call) {
  prior <- rlang::eval_tidy(prior, data) %||% 0
  if (rlang::is_string(prior)) {
    prior <- data[[select_column(data, rlang::quo(!!prior), "prior", call = call)]]
  }
  if (is.data.frame(prior) && ncol(prior) == 2) {
    codes <- match_ids(prior[[1]], labels, "prior", call)
    prior <- prior[[2]]
  } else if (is.atomic(prior) && !is.null(names(prior))) {
    codes <- match_ids(names(prior), labels, "prior", call)
  } else if (is.atomic(prior) && length(prior) == 1) {
    return(rep(as.double(check_number(prior, min = 0, call = call)), length(labels)))
  } else if (!is.atomic(prior) || length(prior) != length(codes)) {
    rule <- "a number, a column, a named vector, or a data frame of providers and counts"
    abort_argument("prior", rule, prior, call)
  }
  prior_by_provider(plain_amounts(prior, "prior", call), codes, labels, call)
}

prior_by_provider <- function(counts, codes, labels, call) {
  if (length(codes) > 0 && all(is.na(codes))) {
    abort_carenet("{.arg prior} must name providers of the data, but names none.", call = call)
  }
  listed <- !is.na(codes)
  known <- listed & !is.na(counts)
  prior <- replace(double(length(labels)), codes[listed], NA)
  prior[codes[known]] <- counts[known]
  row <- match(TRUE, prior[codes] != counts)
  if (!is.na(row)) {
    abort_carenet(
      "{.arg prior} must be one number for each provider, but entry {row} differs from another.",
      call = call
    )
  }
  prior
}
