# One fit for each group and period, in one parallel call, as a table of covariates.
fit_ergm_within <- function(net, within, terms, settings, seed, call) {
  id <- encode_ids(net$nodes[[within]], "within", call)
  if (length(id$ids) == 0) {
    abort_carenet("{.arg within} must have a value for some node.", call = call)
  }
  period <- if (!is.null(net$periods)) encode_periods(net$nodes$period, "period", call)
  groups <- code_by_period(id, period, dropped = which(is.na(id$codes)))

  # The node effects come last, so that Rust need not return their covariances.
  is_sociality <- vapply(terms, `[[`, "", "name") == "sociality"
  terms <- terms[order(is_sociality)]
  split <- split_network(net, groups$codes, terms, rlang::set_names(list(id$codes), within))
  problems <- lapply(split$parts, ergm_problem, terms, settings)
  counts <- vapply(problems, function(problem) sum(!is_node_effect(problem$names)), 0L)
  results <- call_rust(
    rs_fit_ergms,
    problems = problems, kept = max(counts), seed = seed, .call = call
  )
  rows <- Map(ergm_row, results, problems, counts, MoreArgs = list(any(is_sociality)))

  columns <- unique(unlist(Map(function(problem, n) problem$names[seq_len(n)], problems, counts)))
  columns <- order_ergm_columns(setdiff(columns, if (any(is_sociality)) "edges"), terms)
  spread <- function(field, prefix) {
    values <- lapply(rows, function(row) row[[field]][match(columns, names(row[[field]]))])
    values <- matrix(unlist(values, use.names = FALSE), length(rows), length(columns), byrow = TRUE)
    rlang::set_names(lapply(seq_along(columns), function(k) values[, k]), sprintf(prefix, columns))
  }
  table <- new_table(c(
    rlang::set_names(list(take(id$ids, groups$id)), within),
    list(
      period = take(period$ids, groups$period), n_nodes = vapply(problems, `[[`, 0L, "nodes"),
      n_ties = lengths(lapply(problems, `[[`, "from"))
    ),
    spread("estimate", "%s"), spread("error", "se.%s"),
    list(status = vapply(rows, `[[`, "", "status"), message = vapply(rows, `[[`, "", "message"))
  ))
  report_ergm_status(table$status)
  structure(table, dropped = if (length(split$dropped) > 0) split$dropped)
}

is_node_effect <- function(names) startsWith(as.character(names), "sociality")

ergm_row <- function(result, problem, count, has_sociality) {
  if (problem$nodes < 2) result <- list(cause = "error", message = "There is no pair of nodes.")
  if (!is.null(result$cause)) {
    failure <- describe_ergm_failure(result, problem)
    return(c(failure, list(estimate = numeric(), error = numeric())))
  }
  fit <- ergm_estimates(result, problem, count)
  shown <- !has_sociality | names(fit$coefficients) != "edges"
  estimate <- fit$coefficients[shown]
  message <- describe_missing_estimates(estimate)
  list(
    estimate = replace(estimate, !is.finite(estimate), NA), error = sqrt(diag(fit$vcov))[shown],
    status = if (is.na(message)) "ok" else "partial", message = message
  )
}

# Groups hold different levels, so each term's columns are gathered in the levels' own order.
order_ergm_columns <- function(columns, terms) {
  first <- seq_along(columns)
  place <- integer(length(columns))
  for (term in terms) {
    own <- which(columns %in% term$columns)
    first[own] <- own[1]
    place[own] <- match(columns[own], term$columns)
  }
  columns[order(first, place)]
}

report_ergm_status <- function(status) {
  counts <- table(status[status != "ok"])
  if (length(counts) > 0) {
    cli::cli_inform(c(
      "{sum(counts)} of {length(status)} fits lack some estimate: {paste(counts, names(counts))}.",
      i = "The columns {.field status} and {.field message} say why."
    ), class = "carenet_ergm_status")
  }
}
