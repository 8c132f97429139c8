#' Fit a mixed model
#'
#' Fits linear and generalised linear mixed models, written as for lme4. For binomial and count
#' outcomes it integrates the random effects by adaptive quadrature, because the Laplace
#' approximation can overstate a variance tenfold when groups hold a few rare events.
#'
#' @section Integration:
#' With `nAGQ = "auto"`, nested factors (found from the data) get adaptive Gauss-Hermite quadrature
#' at every level, slopes included. Points are added until more of them move the log-likelihood
#' by less than 0.002 (plus 0.0015 for each 1,000 random effects) and the estimates by less than
#' 0.01 standard errors.
#'
#' Where factors cross, or nested ones have more than three random columns in all, the factor with
#' the least information in each level gets quadrature given the other effects, and those get
#' Laplace. A factor with more than four random columns gets Laplace. The summary names the method.
#'
#' @section Results that need care:
#' * A variance of zero, or a correlation of one, is a result and is reported as one.
#' * A column that repeats what earlier columns hold is dropped and named.
#' * Under separation, the coefficients with no finite estimate are `Inf` or `-Inf`, and a warning
#'   names them. The others are their limits, which come from the rows that are not separated.
#' * A search that fails to reach a maximum is an error that says what to try.
#'
#' @section Limits:
#' A model has at most 2,000 fixed columns, a billion entries in its model matrix, 40 random
#' columns and 20 million random effects. Crossed factors may fill their sparse Cholesky factor
#' with up to 400 million entries.
#'
#' @param formula A formula in lme4's language, such as `y ~ x + (1 + x | hospital)`, with `||`,
#'   `/`, `:` and `offset()`. It need not have a random term. A binomial outcome is 0 and 1,
#'   logical, yes and no, a factor whose first level is failure, `cbind(events, others)`, or a
#'   proportion with the trials as `weights`.
#' @param data A data frame.
#' @param family `gaussian`, `binomial` (logit, probit or cloglog), `poisson` or
#'   [negative_binomial].
#' @param REML For a Gaussian outcome, whether to use restricted maximum likelihood.
#' @param nAGQ `"auto"`, or the quadrature points for each random column; 1 is Laplace.
#' @param weights,subset,offset Expressions in the columns of `data`, as in [glm()].
#' @param na.action `na.omit`, `na.exclude` or `na.fail`. Dropped rows are counted and reported.
#' @param contrasts A list of contrasts, as in [lm()].
#' @param ar1 For a Gaussian outcome, a column of times. The errors of a series then have
#'   correlation \eqn{\rho^{gap}}. The gap is counted in steps: the smallest gap if all others are
#'   multiples of it, and otherwise the median gap.
#' @param series With `ar1`, the column that says which rows form a series. By default they are the
#'   rows that share every grouping factor.
#' @param nugget With `ar1`, whether part of the error is independent measurement error.
#' @param control,start,verbose Ignored, so that a call written for lme4 runs as it is.
#' @return A `care_mixed` object, which is plain data and can be kept with [saveRDS()].
#' @seealso [summary.care_mixed()] for estimates, [predict.care_mixed()], [confint.care_mixed()],
#'   [anova.care_mixed()], [plot.care_mixed()] and [compare_models()].
#' @examples
#' growth <- fit_mixed(distance ~ age + Sex + (age | Subject), nlme::Orthodont)
#' summary(growth)
#'
#' cases <- fit_mixed(cbind(ncases, ncontrols) ~ alcgp + (1 | agegp), esoph, family = binomial)
#' VarCorr(cases)
#' @export
fit_mixed <- function(
  formula,
  data = NULL,
  family = gaussian,
  REML = TRUE, # nolint: object_name_linter.
  nAGQ = "auto", # nolint: object_name_linter.
  weights = NULL,
  subset = NULL,
  na.action = NULL, # nolint: object_name_linter.
  offset = NULL,
  contrasts = NULL,
  ar1 = NULL,
  series = NULL,
  nugget = FALSE,
  control = NULL,
  start = NULL,
  verbose = NULL
) {
  family <- resolve_family(family)
  check_flag(REML)
  request <- list(points = check_points(nAGQ))
  times <- read_serial(rlang::enquo(ar1), rlang::enquo(series), nugget, data, family)
  model <- build_model(
    formula,
    data,
    family,
    rlang::enquo(weights),
    rlang::enquo(subset),
    rlang::enquo(offset),
    na.action,
    contrasts,
    extra = times
  )
  if (length(times) > 0) {
    model$serial <- order_series(model, nugget)
  }
  check_identified(model)
  fit <- fit_model(model, REML, request)
  fit$call <- match.call()
  report_problems(fit)
  fit
}

check_points <- function(points, call = caller_env()) {
  if (rlang::is_string(points) && tolower(points) == "auto") {
    return(NULL)
  }
  if (!is_number(points) || points != round(points) || points < 0 || points > 135) {
    abort_argument("nAGQ", "\"auto\" or a whole number from 1 to 135", points, call)
  }
  max(points, 1)
}

# The fit of a built model. `request` has `points`, or NULL to choose them, and `only`, the name of
# the one factor to integrate by quadrature.
fit_model <- function(model, reml, request, call = caller_env()) {
  reml <- reml && is_gaussian(model$family)
  result <- call_rust(
    rs_fit_mixed,
    model = model_arguments(model, reml),
    points = request$points,
    only = quadrature_factor(model, request),
    .call = call
  )
  new_mixed_fit(model, reml, request, result, call)
}

new_mixed_fit <- function(model, reml, request, result, call = caller_env()) {
  check_maximum(model, result, call)
  fit <- c(
    describe_coefficients(model, result),
    list(
      model = model,
      family = model$family,
      reml = reml,
      request = request,
      random = result$terms,
      extras = result$extras,
      variance_errors = result$variance_errors,
      eta = result$eta,
      log_likelihood = result$log_likelihood + likelihood_constant(model),
      optimiser = list(
        points = rlang::set_names(result$points, names(model$groups)[seq_along(result$points)]),
        unsettled = result$unsettled,
        steps = result$steps
      ),
      format_version = 1L
    )
  )
  if (estimates_theta(model)) {
    fit$family <- negative_binomial(1 / max(result$extras, 1e-15))
  }
  separated <- result$separation$rows
  fit$eta[separated] <- ifelse(model$outcome[separated] > 0, Inf, -Inf)
  structure(fit, class = c("care_mixed", "care_model"))
}

quadrature_factor <- function(model, request) {
  if (!is.null(request$only)) match(request$only, names(model$groups))
}

estimates_theta <- function(model) {
  model$family$family == "negative_binomial" && is.null(model$family$theta)
}

# Calls a binding that starts from a fit's estimates. `model` may add rows of weight zero.
call_with_fit <- function(binding, fit, ..., model = fit$model, call = caller_env()) {
  model$weights[fit$separation$rows] <- 0
  call_rust(
    binding,
    model = model_arguments(model, fit$reml),
    beta = fit$beta,
    roots = fit$random,
    extras = fit$extras,
    ...,
    .call = call
  )
}
