# Satterthwaite's degrees of freedom, for Gaussian models.

# The covariance of the variance parameters, the slopes of β's covariance by them, and the standard
# errors of `variance_parameters()`. Only the last of these for other families.
variance_uncertainty <- function(fit) {
  if (!is_gaussian(fit$family)) {
    return(list(errors = fit$variance_errors))
  }
  found <- call_with_fit(rs_variance_uncertainty, fit)
  found$slopes <- lapply(found$slopes, function(slope) {
    slope[fit$columns, fit$columns, drop = FALSE]
  })
  found
}

# For each row of `contrasts`.
satterthwaite <- function(contrasts, covariance, uncertainty) {
  form <- function(matrix) rowSums((contrasts %*% matrix) * contrasts)
  gradient <- matrix(vapply(uncertainty$slopes, form, numeric(nrow(contrasts))), nrow(contrasts))
  2 * form(covariance)^2 / rowSums((gradient %*% uncertainty$covariance) * gradient)
}

# For the F test of all rows at once: Fai and Cornelius's rule, on uncorrelated contrasts.
joint_satterthwaite <- function(contrasts, covariance, uncertainty) {
  root <- chol(contrasts %*% covariance %*% t(contrasts))
  df <- satterthwaite(backsolve(root, contrasts, transpose = TRUE), covariance, uncertainty)
  if (length(df) == 1 || any(df <= 2)) {
    return(if (length(df) == 1) df else 2)
  }
  mean <- sum(df / (df - 2))
  2 * mean / (mean - length(df))
}

coefficient_table <- function(fit, level = 0.95, uncertainty = variance_uncertainty(fit)) {
  count <- length(fit$coefficients)
  df <- Inf
  if (is_gaussian(fit$family) && count > 0) {
    df <- satterthwaite(diag(count), fit$covariance, uncertainty)
  }
  wald_table(fit$coefficients, sqrt(diag(fit$covariance)), df, level)
}
