#' Simulate outcomes from a mixed model
#'
#' @param object A fit from [fit_mixed()].
#' @param nsim The number of outcomes to draw for each row.
#' @param seed A whole number, or `NULL` to use R's random numbers as they stand.
#' @param re.form The random effects to hold at their modes, as in [predict.care_mixed()]. The
#'   others are drawn anew; by default, all are.
#' @param use.u `TRUE` is short for `re.form = NULL`.
#' @param newdata A data frame, or `NULL` for the rows that were fitted.
#' @param allow.new.levels Whether `newdata` may have new levels of a factor in `re.form`. Their
#'   effects are drawn anew.
#' @param weights With `newdata`, each row's weight or number of trials.
#' @param ... Not used.
#' @return A data frame with a column for each simulation, in the form of the fitted outcome.
#' @examples
#' fit <- fit_mixed(distance ~ age + (1 | Subject), nlme::Orthodont)
#' head(simulate(fit, 3, seed = 1))
#' @export
simulate.care_mixed <- function(
  object,
  nsim = 1,
  seed = NULL,
  re.form = NA, # nolint: object_name_linter.
  use.u = FALSE, # nolint: object_name_linter.
  newdata = NULL,
  allow.new.levels = FALSE, # nolint: object_name_linter.
  weights = 1,
  ...
) {
  model <- object$model
  check_number(nsim, min = 1, max = floor(1e9 / NROW(newdata %||% model$x)), whole = TRUE)
  check_flag(use.u)
  used <- used_effects(model, if (!use.u) re.form)
  rows <- prediction_rows(model, newdata, used, TRUE, allow.new.levels, names(model$groups))
  if (!is.null(newdata)) {
    if (!is.null(model$serial)) {
      abort_argument("newdata", "NULL for a model with `ar1`", newdata)
    }
    if (length(weights) != 1) {
      check_rows(weights, "weights", nrow(newdata), environment())
    }
    rows$weights <- rep_len(plain_amounts(weights, "weights"), nrow(newdata))
  }
  local_given_seed(seed)
  draw <- outcome_sampler(object, rows, used)
  draws <- lapply(seq_len(nsim), function(index) as_outcome(draw(), model, rows))
  structure(
    stats::setNames(draws, paste0("sim_", seq_len(nsim))),
    class = "data.frame",
    row.names = row.names(newdata %||% model$frame)
  )
}

# A function that draws one outcome for each of `rows`, on the scale of `model$outcome`.
outcome_sampler <- function(fit, rows = fit$model, used = used_effects(fit$model, NA)) {
  held <- linear_predictor(fit, rows, used)
  terms <- random_terms(rows)
  weights <- rows$weights
  if (fit$family$family == "binomial" && !is.null(rows$frame)) {
    weights <- outcome_trials(rows)
  }
  # Rows draw in an order that their values fix, so that shuffled data get the same outcomes.
  keys <- c(lapply(rows$groups, `[[`, "codes"), list(signif(held, 6), weights))
  order <- do.call(order, unname(keys))
  function() {
    eta <- held
    for (name in names(terms)) {
      estimate <- fit$random[[match(name, names(used))]]
      codes <- rows$groups[[terms[[name]]$group]]$codes
      eta <- eta + draw_effects(terms[[name]]$z, codes, estimate, used[[name]])
    }
    if (!is.null(rows$serial)) {
      return(eta + draw_serial(rows$serial, fit$extras, weights))
    }
    mean <- inverse_link(fit$family, eta[order])
    replace(eta, order, draw_outcomes(fit$family, mean, weights[order], fit$extras[1]))
  }
}

draw_effects <- function(z, codes, estimate, held) {
  count <- max(codes, 0)
  effects <- matrix(stats::rnorm(count * ncol(z)), count) %*% t(estimate$root)
  effects[seq_len(min(count, ncol(estimate$modes))), held] <- 0
  rowSums(z * effects[codes, , drop = FALSE])
}

draw_serial <- function(serial, extras, weights) {
  decay <- ifelse(is.finite(serial$gaps), extras[2]^serial$gaps, 0)
  state <- stats::rnorm(length(decay)) * sqrt(1 - decay^2)
  for (row in which(decay != 0)) {
    state[row] <- state[row] + decay[row] * state[row - 1]
  }
  nugget <- c(extras, 0)[3]
  errors <- sqrt(1 - nugget) * state + sqrt(nugget) * stats::rnorm(length(state))
  replace(numeric(length(weights)), serial$rows, errors * extras[1] / sqrt(weights[serial$rows]))
}

as_outcome <- function(values, model, rows) {
  like <- model$frame[[1]]
  if (model$family$family != "binomial") {
    values
  } else if (NCOL(like) == 2) {
    trials <- if (is.null(rows$frame)) rows$weights else outcome_trials(model)
    events <- round(values * trials)
    structure(cbind(events, trials - events), dimnames = list(NULL, colnames(like)))
  } else if (is.factor(like) && all(values %in% 0:1)) {
    factor(levels(droplevels(like))[values + 1], levels(like))
  } else {
    values
  }
}

# The same model fitted to another outcome, on the scale of `model$outcome`.
refit_outcome <- function(fit, outcome) {
  model <- fit$model
  model$outcome <- outcome
  fit_model(model, fit$reml, fit$request)
}
