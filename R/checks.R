# `message` is a cli template. Users' text goes in through `{}`, and is never pasted into it.
abort_carenet <- function(message, kind = "input", call = caller_env(), env = caller_env()) {
  class <- c(paste0("carenet_error_", kind), "carenet_error")
  cli::cli_abort(message, class = class, call = call, .envir = env)
}

# The shape of every argument error: the argument, the rule and the value.
abort_argument <- function(arg, rule, value, call = caller_env()) {
  abort_carenet("{.arg {arg}} must be {rule}, not {describe_value(value)}.", call = call)
}

# Only a single value is shown, so a column of patient ids never reaches a message.
describe_value <- function(x) {
  if (is.null(x)) {
    "NULL"
  } else if (is.atomic(x) && length(x) == 1) {
    if (is.character(x)) encodeString(x, quote = "\"") else format(x)
  } else if (is.atomic(x) && is.null(dim(x))) {
    sprintf("a vector of class <%s> and length %.0f", class(x)[1], length(x))
  } else {
    sprintf("an object of class <%s>", class(x)[1])
  }
}

check_number <- function(x, min = -Inf, max = Inf, whole = FALSE,
                         arg = rlang::caller_arg(x), call = caller_env()) {
  if (is_number(x) && all(x >= min, x <= max, !whole | x == round(x))) {
    return(invisible(x))
  }
  rule <- c(
    if (whole) "a whole number" else "a number",
    if (min > -Inf) paste(if (max < Inf) "from" else "of at least", format(min)),
    if (max < Inf) paste(if (min > -Inf) "to" else "of at most", format(max))
  )
  abort_argument(arg, paste(rule, collapse = " "), x, call)
}

is_number <- function(x) is.numeric(x) && length(x) == 1 && is.finite(x)

check_level <- function(x, arg = rlang::caller_arg(x), call = caller_env()) {
  if (!is_number(x) || x <= 0 || x >= 1) abort_argument(arg, "a number between 0 and 1", x, call)
}

check_flag <- function(x, arg = rlang::caller_arg(x), call = caller_env()) {
  if (!rlang::is_bool(x)) abort_argument(arg, "TRUE or FALSE", x, call)
}

# Returns the choice, in any letter case; the whole of `choices`, as a default, means the first.
check_choice <- function(x, choices, arg = rlang::caller_arg(x), call = caller_env()) {
  if (identical(x, choices)) {
    return(choices[[1]])
  }
  position <- if (rlang::is_string(x)) match(tolower(x), tolower(choices)) else NA
  if (is.na(position)) {
    abort_argument(arg, paste("one of", toString(dQuote(choices, FALSE))), x, call)
  }
  choices[[position]]
}

check_class <- function(x, class, what, arg = rlang::caller_arg(x), call = caller_env()) {
  if (!inherits(x, class)) abort_argument(arg, what, x, call)
}

check_data_frame <- function(x, arg = rlang::caller_arg(x), call = caller_env()) {
  check_class(x, "data.frame", "a data frame", arg, call)
}
