# What every fit by MCMC shares. `draws` is an array of iterations by chains by named variables.
# `main` names the variables that summaries show and that are checked for mixing. `deviance` is a
# list of `draws` (iterations by chains) and `at_mean`. `...` are the fit's own fields.
new_mcmc_fit <- function(draws, main, sampling, deviance, ..., divergences = 0, class) {
  mixing <- measure_mixing(draws, main)
  fit <- list(
    draws = draws, main = main, sampling = sampling, deviance = deviance,
    divergences = divergences, mixing = mixing, ..., format_version = 1L
  )
  structure(fit, class = c(class, "care_mcmc"))
}

# Gives the samplers' flat output, in which iterations vary fastest and then chains, its shape.
shape_draws <- function(values, variables, sampling) {
  dim(values) <- c(sampling$kept, sampling$chains, length(variables))
  dimnames(values) <- list(iteration = NULL, chain = NULL, variable = variables)
  values
}

# The settings of a run. As in Stan, `iter` counts the warm-up; `kept` draws of each chain remain.
check_sampling <- function(chains, iter, warmup, thin = 1, seed = NULL, call = caller_env()) {
  check_number(chains, min = 1, max = 256, whole = TRUE, call = call)
  check_number(iter, min = 20, max = 1e8, whole = TRUE, call = call)
  check_number(warmup, min = 0, max = iter - 10, whole = TRUE, call = call)
  check_number(thin, min = 1, max = (iter - warmup) %/% 10, whole = TRUE, call = call)
  settings <- list(
    chains = chains, iter = iter, warmup = warmup, thin = thin, kept = (iter - warmup) %/% thin,
    seed = resolve_seed(seed, call)
  )
  lapply(settings, as.integer)
}

max_stored_values <- 5e8

check_draws_size <- function(sampling, variables, call = caller_env()) {
  draws <- as.double(sampling$kept) * sampling$chains
  if (draws * variables > max_stored_values) {
    abort_carenet(c(
      "{big_number(draws)} draws of {big_number(variables)} variables are too many to store.",
      i = "The limit is {big_number(max_stored_values)} values.",
      i = "Lower {.arg iter}, or raise {.arg thin}."
    ), "limit", call = call)
  }
}

draw_names <- function(fit) dimnames(fit$draws)[[3]]

# Draws by variables, chain after chain.
draws_matrix <- function(fit, variables = draw_names(fit)) {
  draws <- fit$draws[, , variables, drop = FALSE]
  names <- dimnames(draws)[[3]]
  dim(draws) <- c(prod(dim(draws)[1:2]), length(names))
  colnames(draws) <- names
  draws
}

# The names that `variables` asks for. A name without brackets stands for all of its elements.
select_variables <- function(fit, variables, call = caller_env()) {
  if (is.null(variables)) {
    return(fit$main)
  }
  if (!is.character(variables) || length(variables) == 0) {
    abort_argument("variables", "names of the fit's variables", variables, call)
  }
  names <- draw_names(fit)
  stems <- sub("\\[.*", "", names)
  unknown <- setdiff(variables, c(names, stems))
  if (length(unknown) > 0) {
    abort_carenet(c(
      "{.arg variables} must name variables of the fit, not {.val {unknown}}.",
      i = "The fit has {.val {unique(stems)}}."
    ), call = call)
  }
  unique(unlist(lapply(variables, function(name) names[names == name | stems == name])))
}

#' Posterior draws of a Bayesian fit
#'
#' Every fit by MCMC converts to the formats of the posterior package, and so works with bayesplot.
#' Variables are named as brms names them.
#'
#' @param x A Bayesian fit.
#' @param variables Names of variables. A name without brackets, such as `"r_hospital"`, stands for
#'   all of its elements. The default is every variable.
#' @param ... Not used.
#' @return `posterior::as_draws()` gives a `draws_array`, and `as_draws_df()` and its relatives
#'   their own formats. `as.array()` gives iterations by chains by variables, and `as.matrix()` and
#'   `as.data.frame()` a row for each draw.
#' @name mcmc_draws
NULL

# nolint start: object_name_linter.
#' @rdname mcmc_draws
#' @exportS3Method posterior::as_draws care_mcmc
as_draws.care_mcmc <- function(x, variables = NULL, ...) {
  posterior::as_draws_array(as.array(x, variables))
}

#' @exportS3Method posterior::as_draws_array care_mcmc
as_draws_array.care_mcmc <- function(x, ...) posterior::as_draws_array(as_draws.care_mcmc(x, ...))

#' @exportS3Method posterior::as_draws_df care_mcmc
as_draws_df.care_mcmc <- function(x, ...) posterior::as_draws_df(as_draws.care_mcmc(x, ...))

#' @exportS3Method posterior::as_draws_matrix care_mcmc
as_draws_matrix.care_mcmc <- function(x, ...) posterior::as_draws_matrix(as_draws.care_mcmc(x, ...))

#' @exportS3Method posterior::as_draws_list care_mcmc
as_draws_list.care_mcmc <- function(x, ...) posterior::as_draws_list(as_draws.care_mcmc(x, ...))

#' @exportS3Method posterior::as_draws_rvars care_mcmc
as_draws_rvars.care_mcmc <- function(x, ...) posterior::as_draws_rvars(as_draws.care_mcmc(x, ...))
# nolint end

#' @rdname mcmc_draws
#' @method as.array care_mcmc
#' @export
as.array.care_mcmc <- function(x, variables = NULL, ...) {
  if (is.null(variables)) x$draws else x$draws[, , select_variables(x, variables), drop = FALSE]
}

#' @rdname mcmc_draws
#' @method as.matrix care_mcmc
#' @export
as.matrix.care_mcmc <- function(x, variables = NULL, ...) {
  draws_matrix(x, if (is.null(variables)) draw_names(x) else select_variables(x, variables))
}

#' @rdname mcmc_draws
#' @param row.names,optional Not used.
#' @method as.data.frame care_mcmc
#' @export
as.data.frame.care_mcmc <- function(x, row.names = NULL, # nolint: object_name_linter.
                                    optional = FALSE, variables = NULL, ...) {
  as.data.frame(as.matrix(x, variables))
}
