# The one place where the times of operations become numbers and years.

seconds_a_day <- 86400

# `kind` is "date", with `time` in seconds on the clock; "year", if only the year is known; or
# "number". `calendar` says whether numbers are years, such as 1995.5.
read_times <- function(x, arg, plain = FALSE, call = caller_env()) {
  x <- plain_column(x, arg, call)
  numbers <- if (!inherits(x, c("Date", "POSIXct"))) numbers_if_any(x, arg, call)
  times <- if (!is.null(numbers)) numeric_times(numbers, plain, arg, call)
  times %||%
    list(
      kind = "date",
      time = as.double(unclass(parse_days(x, arg, call = call))) *
        seconds_a_day +
        clock_seconds(x, arg, call)
    )
}

# NULL for numbers like 20081129. `plain` numbers are neither dates nor years.
numeric_times <- function(numbers, plain, arg, call) {
  row <- match(TRUE, is.infinite(numbers))
  if (!is.na(row)) {
    abort_argument(arg, paste("finite in row", row), numbers[row], call)
  }
  ends <- finite_range(numbers)
  whole <- all(numbers == trunc(numbers), na.rm = TRUE)
  lies_within <- function(low, high) all(!plain, ends[1] >= low, ends[2] <= high)
  if (whole && lies_within(18000101, 22001231)) {
    return(NULL)
  }
  calendar <- lies_within(1800, 2200)
  list(
    kind = if (calendar && whole) "year" else "number",
    time = numbers,
    calendar = calendar,
    counts_from_one = whole && ends[1] > 0
  )
}

finite_range <- function(x) c(min(x, Inf, na.rm = TRUE), max(x, -Inf, na.rm = TRUE))

numbers_if_any <- function(x, arg, call) {
  if (!is.character(x) && !is.factor(x)) {
    return(plain_numbers(x, arg, call))
  }
  text <- as.character(x)
  values <- unique(text)
  tryCatch(plain_numbers(values, arg)[match(text, values)], carenet_error = function(error) NULL)
}

clock_seconds <- function(x, arg, call) {
  if (inherits(x, "POSIXct")) {
    clock <- as.POSIXlt(x)
    return(3600 * clock$hour + 60 * clock$min + clock$sec)
  }
  if (!is.character(x) && !is.factor(x)) {
    return(0)
  }
  text <- as.character(x)
  values <- unique(text)
  # SAS joins the date and the time with a colon.
  lower <- sub("([a-z]{3}[0-9]{2,4}):", "\\1 ", tolower(tidy_text(values)))
  pattern <- "^.*?[ t]([0-9]{1,2}):([0-9]{2})(?::([0-9.]+))? *(am|pm)?.*$"
  timed <- grepl(pattern, lower, perl = TRUE)
  part <- function(k) sub(pattern, paste0("\\", k), lower[timed], perl = TRUE)
  hour <- as.double(part(1))
  hour <- ifelse(part(4) == "", hour, hour %% 12 + 12 * (part(4) == "pm"))
  seconds <- 3600 * hour + 60 * as.double(part(2)) + as.double(paste0("0", part(3)))
  if (!all(seconds < seconds_a_day)) {
    abort_carenet("{.arg {arg}} must hold times of day before 24:00.", call = call)
  }
  replace(double(length(values)), timed, seconds)[match(text, values)]
}

# The rules that turn times like `times` into years and windows. `year_of` is NULL, and `window`
# may be, where the length of a year is unknown.
volume_calendar <- function(times, window, year_start, year_length, call = caller_env()) {
  if (times$kind == "date") {
    return(date_calendar(window, year_start, year_length, call))
  }
  if (!is.null(window)) {
    check_number(window, min = 0, call = call)
  }
  if (times$kind == "year") {
    if (!is.null(year_start)) {
      abort_argument("year_start", "NULL when `time` holds only years", year_start, call)
    }
    # A year stands for the whole of itself, so a window of one year holds no other.
    return(list(year_of = as.integer, window = max(0, (window %||% 1) - 1)))
  }
  year_length <- year_length %||% if (times$calendar) 1
  if (is.null(year_length)) {
    return(list(window = window))
  }
  if (!is_number(year_length) || year_length <= max(0, abs(times$time), na.rm = TRUE) / 1e9) {
    abort_argument("year_length", "a positive number in the units of `time`", year_length, call)
  }
  year_start <- year_start %||% as.double(times$counts_from_one)
  check_number(year_start, min = -1e9 * year_length, max = 1e9 * year_length, call = call)
  list(
    year_of = function(time) as.integer(floor((time - year_start) / year_length + 1e-10)),
    window = window %||% year_length
  )
}

date_calendar <- function(window, year_start, year_length, call) {
  if (!is.null(year_length)) {
    abort_argument("year_length", "NULL when `time` holds dates", year_length, call)
  }
  if (inherits(window, "difftime")) {
    window <- as.double(window, units = "days")
  }
  window <- window %||% 365
  check_number(window, min = 0, call = call)
  first_day <- first_day_of_year(year_start %||% 1, call)
  year_of <- function(time) {
    days <- as.integer(floor(time / seconds_a_day))
    values <- distinct_values(days)
    date <- as.POSIXlt(.Date(values))
    recode(days, values, date$year + 1900L - (100L * date$mon + date$mday < first_day))
  }
  list(year_of = year_of, window = window * seconds_a_day)
}

# As 100 times the months before it, plus its day of the month.
first_day_of_year <- function(year_start, call) {
  date <- year_start
  if (length(date) == 1 && !inherits(date, "Date")) {
    month <- pmatch(tolower(date), tolower(month.name))
    text <- if (is.numeric(date)) paste0(date, "-1") else date
    if (!is.na(month)) {
      text <- paste0(month, "-1")
    }
    text <- sub("^([0-9]{4}-)?", "2001-", text)
    date <- if (grepl("^2001-[0-9]{1,2}-[0-9]{1,2}$", text)) as.Date(text, "%Y-%m-%d")
  }
  if (length(date) != 1 || is.na(date)) {
    abort_argument("year_start", "a month, a date, or text such as \"10-01\"", year_start, call)
  }
  date <- as.POSIXlt(date)
  100L * date$mon + date$mday
}

# Times in the units that users gave them in, for plots and for gaps.
shown_times <- function(kind, time) if (kind == "date") .Date(time / seconds_a_day) else time

# Times as numbers whose differences are gaps: days for dates, and places for a factor of labels.
elapsed_times <- function(x, arg, call = caller_env()) {
  is_labels <- is.factor(x) && !any(grepl("^ *[-0-9.]|[0-9]{4} *$", levels(x)))
  times <- read_times(if (is_labels) as.integer(x) else x, arg, call = call)
  as.double(shown_times(times$kind, times$time))
}
