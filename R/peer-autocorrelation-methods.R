# Coefficients, their covariance and the likelihood at the estimate of rho.
autocorrelation_estimates <- function(estimate, regression, peer_mean, information) {
  rho <- estimate$rho
  residuals <- drop(regression$residuals %*% c(1, -rho))
  size <- length(residuals)
  variance <- mean(residuals^2)
  log_lik <- function(variance) -size / 2 * (log(2 * pi * variance) + 1)

  # The information for rho, with the coefficients and the variance eliminated.
  if (information == "expected") peer_mean <- estimate$expected_peer_mean
  count <- nrow(regression$coefficients)
  slope <- if (count > 0) qr.coef(regression$qr, peer_mean)
  if (count > 0) peer_mean <- qr.resid(regression$qr, peer_mean)
  precision <- sum(peer_mean^2) / variance + estimate$traces[2] + estimate$gram_trace -
    2 * estimate$traces[1]^2 / size
  covariance <- tcrossprod(c(1, -as.double(slope))) / precision
  if (count > 0) covariance[-1, -1] <- covariance[-1, -1] + variance * chol2inv(qr.R(regression$qr))
  coefficients <- c(rho, regression$coefficients %*% c(1, -rho))
  names(coefficients) <- make.unique(c("rho", rownames(regression$coefficients)))
  dimnames(covariance) <- list(names(coefficients), names(coefficients))

  fitted <- log_lik(variance) + estimate$log_determinant
  statistic <- 2 * (fitted - log_lik(mean(regression$residuals[, 1]^2)))
  list(
    coefficients = coefficients, vcov = covariance, sigma = sqrt(variance), log_lik = fitted,
    residuals = residuals, factorisations = estimate$factorisations,
    test = ratio_test(statistic, 1)
  )
}

ratio_test <- function(statistic, df) {
  p_value <- stats::pchisq(statistic, df, lower.tail = FALSE)
  new_table(list(statistic = statistic, df = df, p_value = p_value))
}

autocorrelation_impacts <- function(coefficients, estimate, size, total) {
  slopes <- coefficients[!names(coefficients) %in% c("(Intercept)", "isolate")]
  direct <- unname(slopes) * (1 + estimate$rho * estimate$traces[1] / size)
  total <- unname(slopes) * total
  new_table(list(term = names(slopes), direct = direct, spillover = total - direct, total = total))
}

#' @importFrom stats vcov
#' @export
vcov.care_autocorrelation <- function(object, ...) object$vcov

#' @importFrom stats nobs
#' @method nobs care_autocorrelation
#' @export
nobs.care_autocorrelation <- function(object, ...) length(object$residuals)

#' @importFrom stats sigma
#' @method sigma care_autocorrelation
#' @export
sigma.care_autocorrelation <- function(object, ...) object$sigma

#' @importFrom stats logLik
#' @export
logLik.care_autocorrelation <- function(object, ...) {
  df <- length(object$coefficients) + 1
  structure(object$log_lik, df = df, nobs = stats::nobs(object), class = "logLik")
}

#' @method tidy care_autocorrelation
#' @export
tidy.care_autocorrelation <- function(x, conf.int = FALSE, conf.level = 0.95, ...) { # nolint
  check_flag(conf.int)
  check_level(conf.level)
  estimate <- unname(x$coefficients)
  error <- sqrt(diag(x$vcov, names = FALSE))
  limits <- if (conf.int) unname(stats::confint(x, level = conf.level))
  new_table(list(
    term = names(x$coefficients), estimate = estimate, std.error = error,
    statistic = estimate / error, p.value = 2 * stats::pnorm(-abs(estimate / error)),
    conf.low = limits[, 1], conf.high = limits[, 2]
  ))
}

#' @method glance care_autocorrelation
#' @export
glance.care_autocorrelation <- function(x, ...) { # nolint: object_name_linter.
  data.frame(
    nobs = stats::nobs(x), sigma = x$sigma, logLik = x$log_lik, AIC = stats::AIC(x),
    BIC = stats::BIC(x)
  )
}

#' @method print care_autocorrelation
#' @export
print.care_autocorrelation <- function(x, digits = 4, ...) {
  print_autocorrelation_heading(x, digits)
  print(x$coefficients, digits = digits)
  invisible(x)
}

print_autocorrelation_heading <- function(fit, digits) {
  writeLines(c(
    "Network autocorrelation model, by maximum likelihood",
    paste("Formula:", deparse1(fit$formula)),
    sprintf(
      "%s nodes; log-likelihood %.2f; residual standard deviation %s",
      big_number(stats::nobs(fit)), fit$log_lik, format(fit$sigma, digits = digits)
    ),
    describe_report(fit$report), ""
  ))
}

#' @method summary care_autocorrelation
#' @export
summary.care_autocorrelation <- function(object, ...) {
  table <- as.matrix(generics::tidy(object)[-1])
  dimnames(table) <- list(
    names(object$coefficients), c("Estimate", "Std. Error", "z value", "Pr(>|z|)")
  )
  structure(list(fit = object, coefficients = table), class = "summary.care_autocorrelation")
}

#' @method print summary.care_autocorrelation
#' @export
print.summary.care_autocorrelation <- function(x, digits = 4, ...) {
  print_autocorrelation_heading(x$fit, digits)
  stats::printCoefmat(x$coefficients, digits = digits, ...)
  cat("Standard errors are from the", x$fit$information, "information.\n")
  cat(sprintf(
    "Likelihood ratio against rho = 0: %s, p-value %s\n",
    format(x$fit$test$statistic, digits = digits), format.pval(x$fit$test$p_value, digits = 3)
  ))
  if (nrow(x$fit$impacts) > 0) {
    cat("\nAverage effects:\n")
    print(x$fit$impacts, digits = digits, row.names = FALSE)
  }
  invisible(x)
}
