# A covariate's statistics by clinic and period. `means` is a named list with a matrix for each of
# its predictors. Its `kind` is one of:
# - "mean": it varies between patients, and has `squares`;
# - "shares": it is a patient's category, and `means` are the shares of all but the reference;
# - "known": the clinic's own, which enters by its change;
# - "fixed": the clinic's own, which never changes and so enters by its level.
summarise_covariate <- function(covariate, cells, call) {
  x <- covariate$values[[1]]
  summary <- if (covariate$form == "shares") {
    given_shares(covariate, cells, call)
  } else if (is.factor(x)) {
    present <- which(tabulate(x[!is.na(cells$cell)], nlevels(x)) > 0)
    if (length(present) > 1) present <- present[-1]
    moments <- lapply(present, function(level) cells$moments(unclass(x) == level))
    names(moments) <- paste0(covariate$name, levels(x)[present])
    varies <- any(vapply(moments, function(level) any(varies_within(level)), NA))
    list(kind = if (varies) "shares" else "known", means = lapply(moments, `[[`, "means"), step = 1)
  } else {
    summarise_numbers(x, covariate, cells, call)
  }
  if (covariate$form == "known") {
    summary$means <- lapply(summary$means, `*`, summary$step %||% 1)
    summary <- list(kind = "known", means = summary$means)
  }
  unchanged <- function(means) is_constant(c(0, means[, 2] - means[, 1]), max(abs(means)))
  if (summary$kind == "known" && all(vapply(summary$means, unchanged, NA))) summary$kind <- "fixed"
  c(list(name = covariate$name), summary)
}

summarise_numbers <- function(x, covariate, cells, call) {
  name <- covariate$name
  moments <- cells$moments(x, name)
  summary <- function(kind, means = moments$means, ...) {
    list(kind = kind, means = rlang::set_names(list(means), name), ...)
  }
  if (!any(varies_within(moments))) {
    if (cells$summarised && covariate$form == "plain" && !name %in% cells$with_sd) {
      check_not_share(moments$means, name, call)
    }
    return(summary("known"))
  }
  # Two values make a category, however they are coded.
  ends <- if (cells$summarised) binary_by_moments(moments) else two_values(x[!is.na(cells$cell)])
  if (is.null(ends)) {
    return(summary("mean", squares = moments$squares))
  }
  summary("shares", pmin(pmax((moments$means - ends[1]) / diff(ends), 0), 1), step = diff(ends))
}

two_values <- function(x) {
  if (length(unique(utils::head(x, 100))) > 2) {
    return(NULL)
  }
  ends <- c(min(x), max(x))
  if (all(x == ends[1] | x == ends[2])) ends
}

# Zeros and ones, if the standard deviations, allowing for rounding, are those that the means imply.
binary_by_moments <- function(moments) {
  if (min(moments$means) < 0 || max(moments$means) > 1) {
    return(NULL)
  }
  implied <- moments$means * (1 - moments$means)
  if (max(abs(moments$squares / moments$counts - implied)) < 0.011 && max(implied) > 0.03) 0:1
}

# In a summary, a proportion of the patients looks just like a rate of the neighbourhood.
check_not_share <- function(means, name, call) {
  if (all(means >= 0 & means <= 1) && !all(means %in% 0:1) && any(means[, 1] != means[, 2])) {
    abort_carenet(c(
      "{.arg {name}} lies between 0 and 1, so the formula must say what it is.",
      i = "Write {.code shares({name})} if it is a proportion of the patients.",
      i = "Write {.code known({name})} if it describes the clinic or its neighbourhood."
    ), call = call)
  }
}

# The slack allows for published proportions, which are rounded.
given_shares <- function(covariate, cells, call, slack = 0.005 * length(covariate$values)) {
  used <- lapply(covariate$values, `[`, !is.na(cells$cell))
  if (min(unlist(used)) < 0 || max(Reduce(`+`, used)) > 1 + slack) {
    abort_carenet(c(
      "{.code shares({covariate$name})} must hold proportions, which add up to at most 1.",
      x = "They run from {signif(min(unlist(used)), 3)} to {signif(max(Reduce(`+`, used)), 3)}.",
      i = "Divide percentages by 100, and counts by the number of patients."
    ), call = call)
  }
  means <- lapply(covariate$values, function(x) cells$moments(x)$means)
  total <- Reduce(`+`, means)
  complete <- length(means) > 1 && min(total) >= 1 - slack
  means <- lapply(means, `/`, if (complete) total else pmax(total, 1))
  list(kind = "shares", means = if (complete) means[-1] else means, step = 1)
}
