# Checks of `fit_gee()`'s arguments, which the volume functions share.

gee_family <- function(family, call = caller_env()) {
  family <- resolve_family(family, call)
  if (family$family == "negative_binomial") {
    abort_argument("family", "gaussian, binomial or poisson", family$family, call)
  }
  family
}

# geepack's users abbreviate these names.
check_corstr <- function(corstr, call = caller_env()) {
  structures <- c("independence", "exchangeable", "ar1", "unstructured")
  found <- if (rlang::is_string(corstr)) pmatch(gsub("[-()]", "", tolower(corstr)), structures)
  check_choice(if (isTRUE(found > 0)) structures[found] else corstr, structures, "corstr", call)
}

error_labels <- c(
  sandwich = "sandwich",
  "kauermann-carroll" = "Kauermann-Carroll",
  "mancl-derouen" = "Mancl-DeRouen",
  jackknife = "jackknife",
  model = "model-based"
)

check_errors <- function(errors, call = caller_env()) {
  if (rlang::is_string(errors)) {
    others <- c(
      san.se = "sandwich",
      kc = "kauermann-carroll",
      md = "mancl-derouen",
      fij = "jackknife"
    )
    errors <- gsub("[ _\u2013]", "-", tolower(errors))
    if (errors %in% names(others)) errors <- others[[errors]]
  }
  check_choice(errors, c("auto", names(error_labels)), "std.err", call)
}

check_no_random_terms <- function(formula, advice, call = caller_env()) {
  if (length(split_formula(check_formula(formula, call), call)$random) > 0) {
    abort_carenet(c("{.arg formula} must have no random terms.", i = "{advice}"), call = call)
  }
}

# Spells out a `.`, as every column but the outcome and `except`.
expand_dot <- function(formula, data, except) {
  if (!"." %in% all.vars(formula)) {
    return(formula)
  }
  columns <- as.list(data)[setdiff(names(data), except)]
  stats::formula(stats::terms(formula, data = columns, simplify = TRUE))
}
