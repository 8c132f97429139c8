#' Step a peer model forward in time
#'
#' With `ahead`, each period's simulated outcomes become the next period's lags and peer means, over
#' the whole network. `simulate()` gives the runs and `predict()` their mean. To see what follows if
#' chosen hospitals adopt first, run it with and without `set`, on the same `seed`.
#'
#' A period that the data have keeps its nodes, covariates and network. Past the data's end, the
#' last of each is held. A trend in time goes on; a period effect stays at its last estimate. A node
#' outside the model's `subset`, or with a missing covariate, keeps its last outcome, so that in a
#' model of adoption those who have adopted stay so. A condition of `subset` on time alone is not
#' applied.
#'
#' Each run draws the random effects given the data. A likelihood fit holds its coefficients and
#' variances at their estimates, and a Bayesian fit draws them too. The mean of a linear Gaussian
#' model needs no runs, and is exact.
#'
#' Without `ahead`, these are the methods of the underlying fit, and `newdata` may be a panel from
#' which the terms are computed. Rows with no period before then give `NA`.
#'
#' @section Limits:
#' Runs times nodes times periods may be 100 million.
#'
#' @param object A fit of [fit_peer()], whose outcome is a column.
#' @param newdata A panel to use in place of the fitted one. It may give future covariates in rows
#'   whose outcome is missing.
#' @param ... Without `ahead`, passed to the underlying method.
#' @param ahead The number of periods to step.
#' @param from The period to start from. The default is the last with a known outcome.
#' @param set A data frame of values to impose, with the id column and outcomes or covariates. They
#'   hold at `from`, or at the period that its time column gives.
#' @param with A fit, or a list of fits, to the same data that step together with `object`, such as
#'   continuation with adoption, or the counts that its peer terms read.
#' @param nsim The number of runs.
#' @inheritParams simulation_study
#' @return With `ahead`, a data frame with the id, the time and each outcome, on its own scale, for
#'   each period after `from`. `simulate()` has those rows for each run, numbered in `sim`.
#' @family peer effects
#' @examples
#' study <- simulate_peer_effects(family = "binomial", intercept = -3, peer = 3, seed = 1)
#' fit <- fit_peer(y ~ strength + peer(y), study$data, study$network, node, time,
#'   family = binomial, subset = previous(y) == 0
#' )
#' early <- data.frame(node = 1:30, y = 1)
#' aggregate(y ~ time, predict(fit, ahead = 3, from = 1, nsim = 20, seed = 1), sum)
#' aggregate(y ~ time, predict(fit, ahead = 3, from = 1, set = early, nsim = 20, seed = 1), sum)
#' @importFrom stats predict
#' @method predict care_peer
#' @export
predict.care_peer <- function(object, newdata = NULL, ..., ahead = NULL, from = NULL, set = NULL,
                              with = NULL, nsim = 200, seed = NULL) {
  if (!is_forecast(ahead, from, set, with)) {
    fit <- underlying_fit(object)
    return(stats::predict(fit, newdata = with_term_columns(object, newdata), ...))
  }
  check_forecast_dots(...)
  plan <- forecast_plan(object, with, newdata, from, ahead, set)
  exact <- length(plan$models) == 1 && is_linear_in_outcome(plan$models[[1]])
  means <- if (exact) {
    run_forecast(plan, list(modal_parameters(object)), draw = FALSE)$mean
  } else {
    runs <- forecast_runs(plan, nsim, seed, "mean")
    Reduce(function(sum, run) Map(`+`, sum, run), runs) |> lapply(`/`, nsim)
  }
  new_table(c(plan$keys, means))
}

#' @rdname predict.care_peer
#' @importFrom stats simulate
#' @method simulate care_peer
#' @export
simulate.care_peer <- function(object, nsim = 1, seed = NULL, ..., newdata = NULL, ahead = NULL,
                               from = NULL, set = NULL, with = NULL) {
  if (!is_forecast(ahead, from, set, with)) {
    newdata <- with_term_columns(object, newdata)
    return(stats::simulate(underlying_fit(object), nsim, seed, newdata = newdata, ...))
  }
  check_forecast_dots(...)
  plan <- forecast_plan(object, with, newdata, from, ahead, set)
  runs <- forecast_runs(plan, nsim, seed, "drawn")
  size <- nrow(plan$keys)
  new_table(c(
    list(sim = rep(seq_len(nsim), each = size)), take_rows(plan$keys, rep(seq_len(size), nsim)),
    do.call(Map, c(list(c), runs))
  ))
}

is_forecast <- function(ahead, from, set, with, call = caller_env()) {
  if (is.null(ahead) && !all(is.null(from), is.null(set), is.null(with))) {
    abort_argument("ahead", "a number of periods when `from`, `set` or `with` is given", NULL, call)
  }
  !is.null(ahead)
}

check_forecast_dots <- function(..., type = "response", .call = caller_env()) {
  check_choice(type, "response", call = .call)
  if (...length() > 0) {
    abort_carenet("{.arg ahead} does not go with {.arg {rlang::names2(list(...))}}.", call = .call)
  }
}

underlying_fit <- function(fit) `class<-`(fit, setdiff(class(fit), "care_peer"))

# Rows that already have the terms' columns, as those of emmeans do, pass as they are.
with_term_columns <- function(fit, newdata, call = caller_env()) {
  peer <- fit$peer
  if (is.null(newdata)) {
    return(NULL)
  }
  check_data_frame(newdata, call = call)
  wanted <- setdiff(intersect(all.vars(peer$formula), names(peer$terms)), names(newdata))
  if (length(wanted) == 0) {
    return(newdata)
  }
  check_panel_keys(newdata, peer, call)
  peer["subset"] <- list(NULL)
  terms <- peer$terms[terms_behind(wanted, peer$terms)]
  peer$terms <- terms
  panel <- open_panel(peer, newdata, call)
  columns <- add_term_columns(panel$columns, terms, panel, call = call)
  # The first periods were not fitted, so a factor of time has no level for them.
  columns[[peer$time]][unlist(panel$index$rows[too_early(panel$index, terms)])] <- NA
  add_columns(newdata, columns[c(peer$time, wanted)])
}

# The terms `names`, and those that they read.
terms_behind <- function(names, terms) {
  inputs <- intersect(unlist(lapply(terms[names], term_inputs)), names(terms))
  if (length(inputs) == 0) names else union(terms_behind(inputs, terms), names)
}

check_panel_keys <- function(newdata, peer, call) {
  absent <- setdiff(c(peer$id, peer$time), names(newdata))
  if (length(absent) > 0) {
    abort_carenet("{.arg newdata} must be a panel, with {.var {absent}}.", call = call)
  }
}

forecast_runs <- function(plan, nsim, seed, part, call = caller_env()) {
  check_number(nsim, min = 1, max = floor(1e8 / nrow(plan$keys)), whole = TRUE, call = call)
  seed <- resolve_seed(seed, call)
  local_seed(seed)
  samplers <- lapply(plan$models, function(model) parameter_sampler(model$fit, nsim))
  run <- function(i) run_forecast(plan, lapply(samplers, function(sampler) sampler(i)))[[part]]
  run_replicates(nsim, run, seed, "Stepping forward", call)
}
