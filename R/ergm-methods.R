#' Summarise an exponential random graph model
#'
#' Standard errors come from the Fisher information, and include the Monte Carlo error. Intervals
#' and tests are Wald's. `coef()`, `confint()`, `AIC()` and `BIC()` also work.
#'
#' With dyad-dependent terms the log-likelihood is integrated along the path of the fit. It is
#' rough: `summary()` shows its Monte Carlo error.
#'
#' @param object,x A fit from [fit_ergm()].
#' @param conf.int Whether to add confidence intervals.
#' @param conf.level Their level.
#' @param exponentiate Whether to give the estimates and intervals as conditional odds ratios.
#' @param ... Not used.
#' @return `tidy()` gives a row for each coefficient, with its Monte Carlo error as `mc.error`, and
#'   `glance()` one row for the fit. `summary()` gives an object that prints both, leaving out the
#'   node effects of `sociality`. `nobs()` is the number of dyads.
#' @family network models
#' @examples
#' net <- as_care_network(data.frame(from = c(1, 1, 2, 3, 4, 5, 5), to = c(2, 3, 3, 4, 5, 6, 7)))
#' fit <- fit_ergm(net ~ edges + gwesp(0.5), seed = 1)
#' summary(fit)
#' tidy(fit, conf.int = TRUE)
#' @method summary care_ergm
#' @export
summary.care_ergm <- function(object, ...) {
  table <- tidy.care_ergm(object)
  coefficients <- as.matrix(table[c("estimate", "std.error", "statistic", "p.value")])
  dimnames(coefficients) <- list(table$term, c("Estimate", "Std. Error", "z value", "Pr(>|z|)"))
  structure(list(fit = object, coefficients = coefficients), class = "summary.care_ergm")
}

#' @method print summary.care_ergm
#' @export
print.summary.care_ergm <- function(x, digits = 3, ...) {
  fit <- x$fit
  print_ergm(fit, function(shown) {
    stats::printCoefmat(x$coefficients[shown, , drop = FALSE], digits = digits, ...)
  })
  record <- fit$monte_carlo
  error <- if (!is.null(record)) sprintf(" (Monte Carlo error %.2f)", record$log_likelihood_error)
  cat(sprintf("\nLog-likelihood %.2f", fit$log_likelihood), error, sep = "")
  cat(sprintf(", AIC %.1f, BIC %.1f\n", stats::AIC(fit), stats::BIC(fit)))
  if (!is.null(record)) {
    cat(sprintf(
      "Effective sample size %.0f: Monte Carlo errors are at most %.1f%% of the standard errors.\n",
      record$effective_size, 100 / sqrt(record$effective_size)
    ))
  }
  invisible(x)
}

#' @method print care_ergm
#' @export
print.care_ergm <- function(x, digits = 3, ...) {
  print_ergm(x, function(shown) print(x$coefficients[shown], digits = digits))
  invisible(x)
}

print_ergm <- function(fit, print_coefficients) {
  method <- if (is.null(fit$monte_carlo)) "exact" else "Monte Carlo"
  cat("Exponential random graph model, by", method, "maximum likelihood\n")
  cat("Formula: ", deparse1(fit$formula), "\n", sep = "")
  cat(big_number(fit$problem$nodes), "nodes,", big_number(length(fit$problem$from)), "ties\n")
  if (length(fit$dropped) > 0) cat(describe_dropped(fit$dropped), "\n", sep = "")
  cat("\n")
  hidden <- is_node_effect(names(fit$coefficients))
  if (!all(hidden)) print_coefficients(!hidden)
  if (any(hidden)) cat(sum(hidden), "sociality effects are not shown; see coef().\n")
  note <- describe_missing_estimates(fit$coefficients)
  if (!is.na(note)) cat(strwrap(note), sep = "\n")
}

#' @rdname summary.care_ergm
#' @exportS3Method stats::vcov care_ergm
vcov.care_ergm <- function(object, ...) object$vcov

# nolint start: object_name_linter.

#' @rdname summary.care_ergm
#' @exportS3Method stats::nobs care_ergm
nobs.care_ergm <- function(object, ...) choose(object$problem$nodes, 2)

#' @rdname summary.care_ergm
#' @exportS3Method stats::logLik care_ergm
logLik.care_ergm <- function(object, ...) {
  structure(object$log_likelihood, df = object$df, nobs = stats::nobs(object), class = "logLik")
}

#' @rdname summary.care_ergm
#' @exportS3Method generics::tidy care_ergm
tidy.care_ergm <- function(x, conf.int = FALSE, conf.level = 0.95, exponentiate = FALSE, ...) {
  check_flag(conf.int)
  check_level(conf.level)
  check_flag(exponentiate)
  estimate <- unname(x$coefficients)
  error <- sqrt(diag(x$vcov, names = FALSE))
  scale <- if (exponentiate) exp else identity
  interval <- if (conf.int) scale(unname(stats::confint(x, level = conf.level)))
  new_table(list(
    term = names(x$coefficients), estimate = scale(estimate), std.error = error,
    mc.error = error / sqrt(x$monte_carlo$effective_size %||% Inf), statistic = estimate / error,
    p.value = 2 * stats::pnorm(-abs(estimate / error)),
    conf.low = interval[, 1], conf.high = interval[, 2]
  ))
}

#' @rdname summary.care_ergm
#' @exportS3Method generics::glance care_ergm
glance.care_ergm <- function(x, ...) {
  new_table(list(
    n_nodes = x$problem$nodes, n_ties = length(x$problem$from), exact = is.null(x$monte_carlo),
    effective_size = x$monte_carlo$effective_size %||% NA_real_, logLik = x$log_likelihood,
    AIC = stats::AIC(x), BIC = stats::BIC(x), nobs = stats::nobs(x)
  ))
}

# nolint end
