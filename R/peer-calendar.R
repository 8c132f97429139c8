# A calendar gives each period a whole-number place, so that the period before place k is k - 1
# whether or not any row has it. `periods` are the distinct values of the time column.
period_calendar <- function(periods, arg, call = caller_env()) {
  if (is.ordered(periods)) {
    return(list(kind = "levels", levels = levels(periods)))
  }
  periods <- plain_periods(periods)
  if (is.null(periods)) abort_irregular(arg, "holds text with no known order", call)
  calendar <- list(kind = calendar_kind(periods), example = periods[1])
  ticks <- sort(unique(calendar_ticks(calendar, periods)))
  calendar$origin <- ticks[1]
  calendar$step <- if (length(ticks) > 1) min(diff(ticks)) else 1
  if (anyNA(calendar_place(calendar, periods))) {
    abort_irregular(arg, "holds unevenly spaced periods", call)
  }
  calendar
}

abort_irregular <- function(arg, fault, call) {
  abort_carenet(c(
    "{.arg {arg}} {fault}, so the period before is not defined.",
    i = "Give years, evenly spaced dates, or an ordered factor with a level for each period."
  ), call = call)
}

# Numbers or dates; NULL for other text.
plain_periods <- function(periods) {
  if (is.factor(periods)) periods <- as.character(periods)
  if (is.character(periods)) {
    numbers <- suppressWarnings(as.numeric(periods))
    if (anyNA(numbers)) {
      days <- sub("^([0-9]{4}-[0-9]{2})$", "\\1-01", periods)
      return(tryCatch(parse_dates(days, "time"), carenet_error = function(error) NULL))
    }
    periods <- numbers
  }
  is_day <- !is.numeric(periods) || all(periods > 19000100 & periods < 22000000)
  if (is_day) parse_dates(periods, "time") else as.numeric(periods)
}

calendar_kind <- function(periods) {
  if (inherits(periods, "Date")) {
    one_day <- function(dates) length(unique(as.POSIXlt(dates)$mday)) == 1
    if (one_day(periods + 1) && as.POSIXlt(periods[1] + 1)$mday == 1) {
      "month_ends"
    } else if (one_day(periods)) {
      "months"
    } else {
      "days"
    }
  } else if (all(periods %/% 100 %in% 1900:2199 & periods %% 100 %in% 1:12)) {
    "yyyymm"
  } else if (all(periods %/% 10 %in% 1990:2099 & periods %% 10 %in% 1:4)) {
    "yyyyq"
  } else {
    "numbers"
  }
}

# Periods on a scale where equal steps have equal length.
calendar_ticks <- function(calendar, periods) {
  switch(calendar$kind,
    months = ,
    month_ends = as.POSIXlt(periods)$year * 12 + as.POSIXlt(periods)$mon,
    yyyymm = periods %/% 100 * 12 + periods %% 100 - 1,
    yyyyq = periods %/% 10 * 4 + periods %% 10 - 1,
    as.numeric(periods)
  )
}

# NA for a period that is not on the calendar.
calendar_place <- function(calendar, periods) {
  if (calendar$kind == "levels") {
    return(match(trimws(as.character(periods)), trimws(calendar$levels)))
  }
  plain <- plain_periods(periods)
  if (!identical(class(plain), class(calendar$example))) {
    return(rep(NA_real_, length(periods)))
  }
  place <- (calendar_ticks(calendar, plain) - calendar$origin) / calendar$step
  ifelse(abs(place - round(place)) < 1e-3, round(place) + 1, NA)
}

# The period at each place. Past an ordered factor's last level they are "+1", "+2" and so on.
calendar_period <- function(calendar, place) {
  if (calendar$kind == "levels") {
    labels <- c(calendar$levels, sprintf("+%d", seq_len(max(place - length(calendar$levels), 0))))
    return(ordered(labels[place], labels))
  }
  ticks <- calendar$origin + (place - 1) * calendar$step
  month_start <- function(ticks) as.Date(ISOdate(1900 + ticks %/% 12, ticks %% 12 + 1, 1))
  switch(calendar$kind,
    months = month_start(ticks) + as.POSIXlt(calendar$example)$mday - 1,
    month_ends = month_start(ticks + 1) - 1,
    days = .Date(ticks),
    yyyymm = ticks %/% 12 * 100 + ticks %% 12 + 1,
    yyyyq = ticks %/% 4 * 10 + ticks %% 4 + 1,
    ticks
  )
}
