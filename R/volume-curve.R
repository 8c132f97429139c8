#' The fitted curve of outcome on volume
#'
#' For each volume, the mean outcome had every analysed patient's provider had that volume. A mixed
#' model's curve is for a provider whose random effects are zero. Intervals are pointwise, by the
#' delta method on the link scale.
#'
#' @param x A result of [compare_volume()]. The split has no curve.
#' @param measures The measures to give curves for. All by default.
#' @param estimators The estimators. The default is the first in `x`.
#' @param at The volumes. The default is 30 values from a measure's least to its 99th percentile.
#' @return A data frame of `measure`, `estimator`, `volume`, `estimate`, `conf_low` and `conf_high`.
#' @seealso [plot.care_volume()]
#' @export
#' @examples
#' operations <- simulate_volume(surgeons = 80, seed = 1)
#' grid <- compare_volume(outcome ~ log(volume) + risk, operations, surgeon, time,
#'   measures = "cumulative", estimators = "IEE"
#' )
#' volume_curve(grid, at = c(1, 10, 25))
volume_curve <- function(x, measures = "all", estimators = NULL, at = NULL) {
  check_class(x, "care_volume", "a result of `compare_volume()`")
  if (all(x$measure == "split")) {
    abort_carenet("{.arg x} must have a measure other than the split.")
  }
  measures <- check_choices(gsub("[ -]", "_", measures), setdiff(x$measure, "split"), "measures")
  estimators <- check_choices(estimators %||% x$estimator[1], unique(x$estimator), "estimators")
  if (!is.null(at) && !(is.numeric(at) && length(at) %in% 1:1e4 && all(is.finite(at)))) {
    abort_argument("at", "1 to 10,000 finite volumes", at)
  }
  study <- attr(x, "study")
  curves <- lapply(rlang::set_names(measures), function(measure) {
    fits <- rlang::set_names(attr(x, "fits")[paste(measure, estimators)], estimators)
    fits <- Filter(Negate(is.null), fits)
    if (length(fits) > 0) {
      data <- measured_data(study, measure)[study$rows, , drop = FALSE]
      measure_curves(fits, data, at, attr(x, "level"))
    }
  })
  if (all(lengths(curves) == 0)) {
    abort_carenet("The grid left out every one of those cells.")
  }
  stack_tables(Filter(Negate(is.null), curves), "measure")
}

measure_curves <- function(fits, data, at, level) {
  top <- stats::quantile(data$volume, 0.99, names = FALSE)
  # Volumes are skewed, and so are a spline's knots.
  at <- at %||% unique(min(data$volume) + (top - min(data$volume)) * (0:29 / 29)^2)
  means <- lapply(cli::cli_progress_along(at, "Standardising"), function(index) {
    rows <- encode_at_volume(fits[[1]]$model, data, at[index])
    lapply(fits, standardised_mean, rows, level)
  })
  stack_tables(
    lapply(rlang::set_names(names(fits)), function(estimator) {
      data.frame(volume = at, do.call(rbind, lapply(means, `[[`, estimator)))
    }),
    "estimator"
  )
}

standardised_mean <- function(fit, rows, level) {
  family <- fit$family
  weights <- fit$model$weights / sum(fit$model$weights)
  eta <- fixed_predictor(fit, rows$x, rows$offset)
  centre <- family$linkfun(sum(weights * inverse_link(family, eta)))
  gradient <- crossprod(rows$x, weights * family$mu.eta(eta)) / family$mu.eta(centre)
  error <- sqrt(sum(gradient * (fit$beta_covariance %*% gradient)))
  df <- contrast_df(fit, t(gradient[fit$columns]))
  margin <- stats::qt((1 + level) / 2, df) * error
  inverse_link(family, centre + c(estimate = 0, conf_low = -margin, conf_high = margin))
}
