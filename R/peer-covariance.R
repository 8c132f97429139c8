# A Gaussian mixed model's usual standard errors take the variances as known. That is right for
# covariates from outside, but a lagged outcome trades off against the random intercept, and its
# interval comes out too short. So this adds what the variances' uncertainty does to the
# coefficients, which gives the inverse of the full information.
with_full_information <- function(fit) {
  peer <- fit$peer
  outcome <- all.vars(peer$formula[[2]])
  lags_outcome <- function(term) {
    term$kind %in% c("previous", "peer") && any(all.vars(term[["x"]]) %in% outcome)
  }
  has_variances <- length(fit$model$groups) > 0 || !is.null(fit$model$serial)
  if (is_bayesian(fit) || !is_gaussian(fit$family) || !has_variances ||
    !reads_term(peer$formula[[3]], peer$terms, lags_outcome)) {
    return(fit)
  }
  slopes <- coefficient_slopes(fit)
  added <- slopes %*% variance_uncertainty(fit)$covariance %*% t(slopes)
  fit$beta_covariance <- fit$beta_covariance + added
  fit$covariance <- fit$covariance + added[fit$columns, fit$columns]
  fit$full_information <- TRUE
  fit
}

# The coefficients' derivatives by the variance parameters. With the residuals as a last column,
# the coefficients' covariance M has their regression on the others in -M[, last] / M[last, last],
# whatever the outcome. That regression is the change in the coefficients, and is 0 at the fit.
coefficient_slopes <- function(fit) {
  model <- fit$model
  residuals <- model$outcome - fixed_predictor(fit, model$x, model$offset)
  model$x <- cbind(model$x, residuals)
  model$outcome <- model$offset + abs(residuals)
  last <- ncol(model$x)
  fit$beta <- c(fit$beta, 0)
  slopes <- call_with_fit(rs_variance_uncertainty, fit, model = model)$slopes
  # The last slope is by the logarithm of sigma, and so is twice M.
  scale <- slopes[[length(slopes)]][last, last] / 2
  matrix(vapply(slopes, function(slope) -slope[-last, last] / scale, fit$beta[-last]), last - 1)
}
