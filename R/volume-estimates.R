# From a cell's fit to its rows of `compare_volume()`'s table.

# Contrasts of the fit's coefficients: `slopes` has a named row for each estimate; `overall` and
# `nonlinear` are joint tests.
volume_contrasts <- function(study, measure, fit, per, between) {
  x <- fit$model$x
  if (is_linear_in_volume(study$formula)) {
    columns <- c(volume = "volume")
    if (measure == "split") {
      columns <- c(
        past = "volume_past",
        current = "volume_current",
        product = "volume_past:volume_current"
      )
    }
    return(list(
      slopes = outer(columns, colnames(x), "==") * per^(1 + (names(columns) == "product"))
    ))
  }
  data <- measured_data(study, measure)[study$rows, , drop = FALSE]
  ends <- between %||% stats::quantile(data$volume, c(0.25, 0.75), names = FALSE)
  if (ends[1] == ends[2]) {
    ends <- range(data$volume)
  }
  means <- lapply(ends, function(volume) colMeans(encode_at_volume(fit$model, data, volume)$x))
  overall <- term_contrasts(fit, volume_terms(fit$model$terms))
  x <- stats::model.matrix(fit)
  list(
    slopes = rbind(volume = per * (means[[2]] - means[[1]]) / diff(ends)),
    overall = overall,
    nonlinear = nesting_contrasts(x, cbind(x[, colSums(overall) == 0], data$volume)) %||%
      overall[0, ]
  )
}

volume_estimates <- function(fit, contrasts, level) {
  slopes <- contrasts$slopes
  estimate <- drop(slopes %*% fit$beta)
  unknown <- c(setdiff(seq_len(ncol(slopes)), fit$columns), fit$separation$columns)
  # An aliased linear term has no estimate, where a spline still has its other columns.
  estimate[rowSums(slopes[, -unknown, drop = FALSE] != 0) == 0 & length(unknown) > 0] <- NA
  estimate[rowSums(slopes[, fit$separation$columns, drop = FALSE] != 0) > 0] <- NA
  error <- replace(sqrt(rowSums((slopes %*% fit$beta_covariance) * slopes)), is.na(estimate), NA)
  df <- contrast_df(fit, slopes[, fit$columns, drop = FALSE])
  if (inherits(fit, "care_mixed") && is_gaussian(fit$family)) {
    df <- satterthwaite(
      slopes[, fit$columns, drop = FALSE],
      fit$covariance,
      variance_uncertainty(fit)
    )
  }
  tests <- wald_table(
    rlang::set_names(estimate, rownames(slopes)),
    error,
    rep_len(df, nrow(slopes)),
    level
  )
  joint <- function(rows) if (!is.null(rows)) wald_test(fit, rows)[["p_value"]]
  new_table(list(
    term = tests$term,
    estimate = tests$estimate,
    std_error = tests$std.error,
    conf_low = tests$conf.low,
    conf_high = tests$conf.high,
    p_value = tests$p.value,
    p_overall = joint(contrasts$overall),
    p_nonlinear = joint(contrasts$nonlinear)
  ))
}
