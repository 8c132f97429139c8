# Splits a formula in lme4's language into its fixed part and its random terms. Each random term
# has `effects`, the left of the bar, and `by`, the expressions whose interaction groups the rows.
split_formula <- function(formula, call = caller_env()) {
  parts <- separate_bars(formula[[length(formula)]], call)
  fixed <- formula
  fixed[[length(fixed)]] <- parts$fixed %||% 1
  list(fixed = fixed, random = unlist(lapply(parts$bars, expand_bar, call), recursive = FALSE))
}

separate_bars <- function(term, call) {
  if (is_operator(term, c("|", "||"))) {
    return(list(bars = list(term)))
  }
  if (!any(c("|", "||") %in% all.names(term))) {
    return(list(fixed = term))
  }
  if (is_operator(term, c("(", "+", "-"))) {
    sides <- lapply(as.list(term)[-1], separate_bars, call)
    bars <- unlist(lapply(sides, `[[`, "bars"), recursive = FALSE)
    fixed <- Filter(Negate(is.null), lapply(sides, `[[`, "fixed"))
    if (is_operator(term, "-") && length(sides[[length(sides)]]$bars) > 0) {
      abort_bar(term, call)
    }
    needs_operator <- length(fixed) == length(sides) || is_operator(term, "-")
    return(list(
      fixed = if (needs_operator) as.call(c(term[[1]], fixed)) else fixed[1][[1]],
      bars = bars
    ))
  }
  if (is_operator(term, c(":", "*", "/", "^", "%in%"))) {
    bars <- lapply(as.list(term)[-1], function(side) separate_bars(side, call)$bars)
    if (any(lengths(bars) > 0)) abort_bar(term, call)
  }
  # Inside any other function, such as I(), a bar is R's "or".
  list(fixed = term)
}

abort_bar <- function(term, call) {
  abort_carenet(
    c(
      "{.arg formula} must add each random term on its own, not as in {.code {deparse1(term)}}.",
      i = "Write it as {.code y ~ x + (1 + x | hospital)}."
    ),
    call = call
  )
}

is_operator <- function(term, names) {
  is.call(term) && is.symbol(term[[1]]) && as.character(term[[1]]) %in% names
}

expand_bar <- function(bar, call) {
  effects <- list(bar[[2]])
  if (is_operator(bar, "||")) {
    terms <- stats::terms(eval(call("~", bar[[2]])))
    slopes <- lapply(attr(terms, "term.labels"), function(label) call("+", 0, str2lang(label)))
    effects <- c(if (attr(terms, "intercept") == 1) 1, slopes)
  }
  pair <- function(by) lapply(effects, function(effects) list(effects = effects, by = by))
  unlist(lapply(expand_grouping(bar[[3]]), pair), recursive = FALSE)
}

# A list of groupings. As in lme4, a/b is b:a and a.
expand_grouping <- function(term) {
  if (!is_operator(term, c("(", "/", ":", "+", "*"))) {
    return(list(list(term)))
  }
  left <- expand_grouping(term[[2]])
  right <- expand_grouping(term[[length(term)]])
  cross <- function(first, second) {
    unlist(
      lapply(first, function(one) lapply(second, function(other) unique(c(one, other)))),
      FALSE
    )
  }
  switch(
    as.character(term[[1]]),
    "(" = left,
    "/" = c(cross(right, list(unique(unlist(left)))), left),
    ":" = cross(left, right),
    "+" = c(left, right),
    "*" = c(left, right, cross(left, right))
  )
}

label_of <- function(term) if (is.symbol(term)) as.character(term) else deparse1(term)

grouping_name <- function(by) paste(vapply(by, label_of, ""), collapse = ":")

check_formula <- function(formula, call = caller_env()) {
  if (rlang::is_string(formula)) {
    parsed <- tryCatch(str2lang(formula), error = function(cause) NULL)
    if (is_operator(parsed, "~")) formula <- eval(parsed, globalenv())
  }
  if (!inherits(formula, "formula") || length(formula) != 3) {
    abort_argument("formula", "a formula with an outcome, such as `y ~ x`", formula, call)
  }
  formula
}
