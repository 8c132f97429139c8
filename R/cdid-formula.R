# The outcomes and covariates of a formula, as named lists of expressions. `roles` are the columns
# that other arguments have claimed, which `.` leaves out.
cdid_terms <- function(formula, data, roles, call) {
  left <- formula[[2]]
  outcomes <- if (rlang::is_call(left, c("cbind", "c"))) as.list(left)[-1] else list(left)
  terms <- stats::terms(formula, data = data[0, setdiff(names(data), roles), drop = FALSE])
  labels <- attr(terms, "term.labels")
  covariates <- lapply(labels, str2lang)
  broken <- c(
    "Name the clinics in `unit` and the systems in `group`, not in random-effect terms." =
      any(vapply(covariates, rlang::is_call, NA, c("|", "||"))),
    "Write a product of covariates as `I(a * b)`." = any(attr(terms, "order") > 1),
    "Both regressions need their intercept." = attr(terms, "intercept") == 0,
    "Subtract an offset from the outcome." = !is.null(attr(terms, "offset")),
    "Name at least one outcome." = length(outcomes) == 0
  )
  if (any(broken)) {
    abort_carenet(
      c("{.arg formula} must only list outcomes and covariates.", i = "{names(which(broken))[1]}"),
      call = call
    )
  }
  covariates <- name_expressions(covariates)
  outcomes <- name_expressions(outcomes)
  names <- c(names(outcomes), names(covariates), paste0(roles[["exposure"]], "_before"))
  if (anyDuplicated(names)) {
    abort_carenet(c(
      "{.arg formula} must have {.code {names[anyDuplicated(names)]}} only once.",
      i = if (anyDuplicated(names) == length(names)) "That is the name of the exposure before."
    ), call = call)
  }
  list(
    outcomes = outcomes, environment = environment(formula),
    # The exposure and the period are in every model, whether or not the formula repeats them.
    covariates = covariates[!names(covariates) %in% roles[c("exposure", "period")]]
  )
}

name_expressions <- function(expressions) {
  text <- vapply(expressions, function(expression) {
    if (rlang::is_call(expression, "known", n = 1)) expression <- expression[[2]]
    if (is.symbol(expression)) as.character(expression) else deparse1(expression)
  }, "")
  given <- rlang::names2(expressions)
  rlang::set_names(expressions, ifelse(given == "", text, given))
}

formula_column <- function(expression, name, data, environment, call) {
  # A bare column keeps its value labels, which may make it a factor.
  columns <- if (is.symbol(expression)) data else plain_variables(all.vars(expression), data, call)
  quosure <- rlang::new_quosure(expression, environment)
  values <- explain_failure(rlang::eval_tidy(quosure, columns), quosure, data, "data", call)
  check_rows(values, name, nrow(data), call)
  values
}

bounded_numbers <- function(x, arg, call) {
  x <- plain_numbers(x, arg, call)
  if (max(0, x, -min(0, x, na.rm = TRUE), na.rm = TRUE) > 1e30) {
    row <- match(TRUE, abs(x) > 1e30)
    abort_argument(arg, paste("finite and below 1e30 in row", row), x[row], call)
  }
  x
}

# A covariate is a `name`, the `form` that the formula gives it, and `values`: a named list of
# numeric columns, or of one factor.
read_covariates <- function(terms, data, call) {
  read <- function(expression, name) {
    formula_column(expression, name, data, terms$environment, call)
  }
  covariates <- Map(function(expression, name) {
    if (rlang::is_call(expression, "shares")) {
      levels <- name_expressions(as.list(expression)[-1])
      values <- Map(function(level, name) {
        bounded_numbers(read(level, name), name, call)
      }, levels, names(levels))
      if (length(values) == 0) abort_carenet("{.code shares()} must name a column.", call = call)
      return(list(list(name = toString(names(levels)), form = "shares", values = values)))
    }
    known <- rlang::is_call(expression, "known", n = 1)
    columns <- split_matrix(read(if (known) expression[[2]] else expression, name), name)
    Map(function(x, name) {
      values <- rlang::set_names(list(covariate_values(x, name, call)), name)
      list(name = name, form = if (known) "known" else "plain", values = values)
    }, columns, names(columns))
  }, terms$covariates, names(terms$covariates))
  unname(unlist(covariates, recursive = FALSE))
}

split_matrix <- function(x, name) {
  if (NCOL(x) == 1) {
    return(rlang::set_names(list(x), name))
  }
  columns <- lapply(seq_len(ncol(x)), function(j) x[, j])
  rlang::set_names(columns, paste0(name, colnames(x) %||% seq_len(ncol(x))))
}

max_covariate_levels <- 50

# Numbers, or a factor whose first level is the reference.
covariate_values <- function(x, name, call) {
  labels <- attr(x, "labels", exact = TRUE)
  x <- plain_column(x, name, call)
  if (length(labels) > 2 && all(x %in% c(labels, NA))) x <- factor(x, labels, names(labels))
  if (!is.factor(x) && !is.character(x)) {
    return(bounded_numbers(x, name, call))
  }
  encoded <- encode_ids(x, name, call)
  levels <- encoded$labels
  if (is.character(x) && !anyNA(suppressWarnings(as.double(levels)))) {
    return(bounded_numbers(x, name, call))
  }
  if (length(levels) > max_covariate_levels) {
    abort_carenet(c(
      "{.arg {name}} must have at most {max_covariate_levels} categories, not {length(levels)}.",
      i = "If it is meant to hold numbers, some of its values are other text."
    ), "limit", call = call)
  }
  twins <- levels[tolower(levels) %in% tolower(levels)[duplicated(tolower(levels))]]
  if (length(twins) > 0) {
    abort_carenet("{.arg {name}} spells a category in several ways: {.val {twins}}.", call = call)
  }
  order <- if (is.factor(x)) order(match(levels, tidy_text(levels(x)))) else seq_along(levels)
  structure(order(order)[encoded$codes], levels = levels[order], class = "factor")
}
