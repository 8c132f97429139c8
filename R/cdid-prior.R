#' Priors for a difference-in-differences model
#'
#' Sets any of the priors of [fit_cdid()]. The rest keep their defaults, which are proper and scaled
#' to the data, so that a change of units only rescales the answer. `fit$priors` lists those used.
#'
#' Below, `s` is the standard deviation of the outcome, or of the covariate, over all patients.
#'
#' | Parameter | Default |
#' |---|---|
#' | A slope | Normal at 0; its scale is `10 * s` over the predictor's standard deviation |
#' | An intercept, at the predictors' means | Normal with scale `10 * s`, at 0 or the mean outcome |
#' | The four standard deviations | Half Student's t with 3 degrees of freedom and scale `s` |
#' | A clinic's variance | Inverse gamma with the mean and variance of the sample variances |
#' | A covariate's true clinic mean | Normal at the overall mean, with scale `100 * s` |
#' | A covariate's true clinic shares | Uniform |
#'
#' If the sample variances rest on fewer than 10 degrees of freedom in all, or on one clinic, the
#' clinics' variances are held close to one value, found from the covariance of their raw baselines
#' and changes.
#'
#' @param effect A [prior_normal()] or [prior_flat()] for the effect of the exposure.
#' @param change,baseline The same for all slopes of that regression, or a list of them named by
#'   predictor. A prior named `Intercept` is for predictors of zero.
#' @param sd A [prior_normal()], [prior_student_t()], [prior_exponential()], [prior_uniform()] or
#'   [prior_inverse_gamma()] for all four standard deviations, or a list with any of the names
#'   `clinic_change`, `clinic_baseline`, `system_change` and `system_baseline`.
#' @param variances A [prior_inverse_gamma()] for the clinics' variances of the outcome, or a list
#'   named by outcome and continuous covariate.
#' @param variance_spread Multiplies the variance of the default inverse-gamma priors.
#' @param means A [prior_normal()] or [prior_flat()] for the true clinic means of all continuous
#'   covariates, or a list named by covariate.
#' @param shares The concentration of the Dirichlet prior on true shares: 1 is uniform, and 0.5 is
#'   Jeffreys's.
#' @return A `care_cdid_prior`.
#' @family difference in differences
#' @examples
#' cdid_prior(effect = prior_normal(0, 0.1), sd = list(system_change = prior_exponential(5)))
#' @export
cdid_prior <- function(effect = NULL, change = NULL, baseline = NULL, sd = NULL, variances = NULL,
                       variance_spread = 1, means = NULL, shares = 1) {
  normal <- c("normal", "flat")
  if (!is.null(effect)) check_distribution(effect, normal, "effect")
  check_distributions(change, normal, "change")
  check_distributions(baseline, normal, "baseline")
  check_distributions(means, normal, "means")
  check_distributions(variances, "inverse_gamma", "variances")
  sd_families <- c("normal", "student_t", "exponential", "uniform", "inverse_gamma")
  check_distributions(sd, sd_families, "sd", half = TRUE)
  check_prior_names(sd, sd_roles, "sd", rlang::current_env())
  check_number(variance_spread, min = 1e-6, max = 1e6)
  check_number(shares, min = 0.01, max = 1e6)
  structure(list(
    effect = effect, change = change, baseline = baseline, sd = sd, variances = variances,
    variance_spread = variance_spread, means = means, shares = shares
  ), class = "care_cdid_prior")
}

sd_roles <- c("clinic_change", "clinic_baseline", "system_change", "system_baseline")

is_prior_list <- function(x) is.list(x) && !is.object(x)

check_distributions <- function(x, families, arg, half = FALSE, call = caller_env()) {
  if (is_prior_list(x) && !rlang::is_dictionaryish(x)) {
    abort_argument(arg, "one prior, or a list of priors with distinct names", x, call)
  }
  if (!is_prior_list(x) && !is.null(x)) x <- list(x)
  for (prior in x) check_distribution(prior, families, arg, half, call)
}

check_prior_names <- function(priors, known, arg, call) {
  unknown <- if (is_prior_list(priors)) setdiff(names(priors), known)
  if (length(unknown) > 0) {
    abort_carenet(c(
      "The prior's {.arg {arg}} names {.val {unknown}}, which the model does not have.",
      i = if (length(known) > 0) "It has {.val {known}}."
    ), call = call)
  }
}

# The prior for this study, from one for all outcomes or a list named by outcome.
prior_for_study <- function(prior, study, outcomes, call) {
  if (is_prior_list(prior) && rlang::is_named(prior) && all(names(prior) %in% outcomes)) {
    prior <- prior[[study$names$outcome]]
  }
  prior <- prior %||% cdid_prior()
  what <- "made by `cdid_prior()`, or a list of those named by outcome"
  check_class(prior, "care_cdid_prior", what, "prior", call)
  candidates <- cdid_candidates(study)
  predictors <- unlist(lapply(candidates, function(x) names(x$means)), use.names = FALSE)
  continuous <- names(Filter(function(x) x$kind == "mean", candidates))
  for (arg in c("change", "baseline")) {
    check_prior_names(prior[[arg]], c("Intercept", study$names$exposure, predictors), arg, call)
  }
  check_prior_names(prior$means, continuous, "means", call)
  check_prior_names(prior$variances, c(outcomes, continuous), "variances", call)
  prior
}

#' @export
print.care_cdid_prior <- function(x, ...) {
  show <- function(value) {
    if (!is_prior_list(value)) {
      return(if (is.null(value)) "default" else format(value))
    }
    toString(paste(names(value), "=", vapply(value, format, "")))
  }
  writeLines(paste0(format(names(x)), "  ", vapply(x, show, "")))
  invisible(x)
}
