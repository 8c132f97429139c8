# The curves of one fit: for each, its `points`, `crossings` and the modifier's `percentiles`.
fit_curves <- function(fit, name, plan, at, level) {
  design <- peer_design(fit)
  estimates <- coefficient_uncertainty(fit)
  written <- function(label) written_label(label, fit$peer$terms)
  curves <- Map(function(term, modifier) {
    lapply(curve_settings(fit, design, term), function(setting) {
      labels <- list(
        fit = name, term = paste0(written(term), setting$column_label),
        modifier = written(modifier), group = setting$label
      )
      contrast <- function(values) {
        weights <- peer_contrast(fit$model, design, setting, term, modifier, values)
        check_estimable(weights, estimates$estimate, labels$term)
      }
      observed <- fit$peer$panel[[modifier]][fit$model$rows[setting$rows]]
      curve <- trace_curve(contrast, observed, at, estimates, level)
      lapply(curve, function(part) data.frame(labels, part))
    })
  }, plan$term, plan$modifier)
  unlist(unname(curves), recursive = FALSE)
}

# One for each column of the term and each level of the factors that it interacts with: its `rows`
# of the model, and an `example` row that has the other modifiers at their means.
curve_settings <- function(fit, design, term) {
  frame <- fit$model$frame
  panel <- panel_table(fit$peer$panel, fit$model$rows)
  others <- partners(design, term)
  factors <- others[!vapply(frame[others], is.numeric, NA)]
  rows <- seq_len(nrow(frame))
  groups <- if (length(factors) > 0) split(rows, frame[factors], drop = TRUE) else list(rows)
  inputs <- unlist(lapply(design$variables[setdiff(others, factors)], all.vars))
  averaged <- names(Filter(is.numeric, panel[intersect(inputs, names(panel))]))
  names <- written_label(factors, fit$peer$terms)
  for (state in fit$peer$state) names[factors == state] <- fit$peer$terms[[state]]$label
  values <- frame[[term]]
  settings <- lapply(groups, function(rows) {
    example <- panel_table(panel, rows[1])
    for (name in averaged) {
      example[[name]][] <- colMeans(as.matrix(take_column(panel[[name]], rows)))
    }
    levels <- vapply(frame[rows[1], factors, drop = FALSE], as.character, "")
    lapply(seq_len(NCOL(values)), function(column) {
      list(
        rows = rows, example = example, column = column,
        label = toString(sprintf("%s = %s", names, levels)),
        column_label = if (NCOL(values) > 1) paste0(": ", colnames(values)[column] %||% column)
      )
    })
  })
  unlist(unname(settings), recursive = FALSE)
}

# For each of the modifier's `values`, the change in the model matrix when the term rises by 1.
peer_contrast <- function(model, design, setting, term, modifier, values) {
  rows <- panel_table(setting$example, rep(1L, length(values)))
  rows[[modifier]] <- values
  frame <- model$frame[rep(setting$rows[1], length(values)), , drop = FALSE]
  bases <- as.list(attr(model$frame_terms, "predvars"))[-1]
  names(bases) <- names(term_variables(model$frame_terms))
  for (name in Filter(function(name) is.numeric(frame[[name]]), partners(design, term))) {
    frame[[name]] <- eval(bases[[name]], rows, environment(model$formula))
  }
  with_term <- function(value) {
    unit <- matrix(0, length(values), NCOL(frame[[term]]))
    unit[, setting$column] <- value
    frame[[term]][] <- if (is.logical(frame[[term]])) unit > 0 else unit
    model_matrix(design$layout, frame, attr(model$x, "contrasts"), NULL)
  }
  with_term(1) - with_term(0)
}

# The weights of the estimated coefficients. A profile cannot rest on any other.
check_estimable <- function(weights, estimate, term) {
  if (!all(is.finite(weights))) {
    abort_carenet("{.arg at} must hold values that the model's terms allow.", call = NULL)
  }
  needed <- colnames(weights)[colSums(weights != 0) > 0]
  lacking <- setdiff(needed, names(estimate)[is.finite(estimate)])
  if (length(lacking) > 0) {
    abort_carenet(c(
      "The profile of {.code {term}} needs {.code {lacking}}, which the fit could not estimate.",
      i = "Remove that term from the model, or choose others with {.arg terms}."
    ), call = NULL)
  }
  weights[, names(estimate), drop = FALSE]
}
