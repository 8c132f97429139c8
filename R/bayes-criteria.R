#' Pointwise log-likelihood, WAIC and leave-one-out cross-validation
#'
#' All three are conditional on the random effects, so they judge the prediction of a new row in a
#' known group. Rows of weight zero are left out. `loo::waic()` and `loo::loo()` work through the
#' rows a block at a time, and never hold the matrix of `log_lik()`. `loo::loo_compare()` compares
#' their results. `glance()` gives WAIC without the loo package.
#'
#' @param x,object A fit from [fit_bayes()].
#' @inheritParams posterior_predict.care_bayes
#' @param ... For `loo()`, passed to [loo::loo()]. Otherwise must be empty.
#' @return `log_lik()` gives a matrix of draws by rows. The others give loo's objects.
#' @seealso [dic()], [compare_models()]
#' @examplesIf requireNamespace("loo", quietly = TRUE)
#' pooled <- fit_bayes(distance ~ age, nlme::Orthodont, seed = 1)
#' varying <- update(pooled, . ~ . + (1 | Subject))
#' loo::loo_compare(loo::waic(pooled), loo::waic(varying))
#' @exportS3Method loo::loo care_bayes
loo.care_bayes <- function(x, ndraws = NULL, ...) { # nolint: object_name_linter.
  arguments <- likelihood_arguments(x, choose_draws(x, ndraws))
  count <- length(arguments$dispersions)
  rows <- data.frame(row = seq_along(arguments$constants))
  row_values <- row_log_likelihood(arguments)
  # Evenly spaced draws fall unevenly on the chains, so they count as one.
  chains <- if (is.null(ndraws)) x$sampling$chains else 1
  efficiency <- loo::relative_eff(
    function(data_i, draws) {
      values <- row_values(data_i, draws)
      exp(values - max(values))
    },
    chain_id = rep(seq_len(chains), each = count / chains),
    data = rows,
    draws = NA,
    cores = 1
  )
  efficiency[!is.finite(efficiency)] <- 1
  rlang::exec(
    loo::loo,
    row_values,
    data = rows,
    draws = NA,
    r_eff = efficiency,
    !!!utils::modifyList(list(cores = 1), list(...))
  )
}

# The function of one row that loo calls, which computes a block of rows at a time.
row_log_likelihood <- function(arguments) {
  size <- ceiling(4e6 / length(arguments$dispersions))
  rows <- block <- NULL
  function(data_i, draws) {
    if (is.null(rows) || data_i$row < rows[1] || data_i$row > rows[length(rows)]) {
      rows <<- seq(data_i$row, min(data_i$row + size - 1, length(arguments$constants)))
      part <- list(model = model_rows(arguments$model, rows), constants = arguments$constants[rows])
      block <<- add_constants(replace(arguments, names(part), part))
    }
    block[, data_i$row - rows[1] + 1]
  }
}

#' @rdname loo.care_bayes
#' @exportS3Method loo::waic care_bayes
waic.care_bayes <- function(x, ndraws = NULL, ...) { # nolint: object_name_linter.
  rlang::check_dots_empty()
  draws <- choose_draws(x, ndraws)
  pointwise <- pointwise_waic(x, draws)
  estimates <- cbind(
    Estimate = colSums(pointwise),
    SE = sqrt(nrow(pointwise)) * apply(pointwise, 2, stats::sd)
  )
  structure(
    list(estimates = estimates, pointwise = pointwise),
    dims = c(nrow(draws), nrow(pointwise)),
    class = c("waic", "loo")
  )
}

pointwise_waic <- function(fit, draws = choose_draws(fit)) {
  arguments <- likelihood_arguments(fit, draws)
  moments <- pointwise_moments(arguments, "log_likelihood")
  elpd <- moments$log_mean_exp + arguments$constants - moments$variance
  cbind(elpd_waic = elpd, p_waic = moments$variance, waic = -2 * elpd)
}

#' @rdname loo.care_bayes
#' @method log_lik care_bayes
#' @export
log_lik.care_bayes <- function(object, ndraws = NULL, ...) {
  rlang::check_dots_empty()
  pointwise_log_likelihood(object, choose_draws(object, ndraws))
}
