#' Fit a marginal model by generalised estimating equations
#'
#' Estimates population-averaged effects, with standard errors that allow for any correlation
#' within clusters. Clusters are found by id, so rows can be in any order.
#'
#' @section Working correlations:
#' The estimates are those of `geepack::geeglm()`, weights included. `"independence"` is the only
#' structure that stays consistent when an outcome can change later covariates; see
#' [test_endogeneity()].
#'
#' `"ar1"` gives two rows the correlation \eqn{\alpha^{gap}}. The gap is counted in steps of
#' `waves`: the smallest gap if all others are multiples of it, and otherwise the median gap.
#'
#' If the estimate is no correlation, or the equations do not settle, the fit warns and uses
#' independence, which is valid for the same mean. An unstructured estimate that is not positive
#' definite is kept, with a warning, if the equations can be solved with it.
#'
#' @section Standard errors:
#' | `std.err` | Method | Tests |
#' |---|---|---|
#' | `"sandwich"` | Liang and Zeger | normal |
#' | `"kauermann-carroll"` | residuals times \eqn{(I - H)^{-1/2}} | t |
#' | `"mancl-derouen"` | residuals times \eqn{(I - H)^{-1}} | t |
#' | `"jackknife"` | (G - 1) / G times the squared changes on refitting without each cluster | t |
#' | `"model"` | trusts the working correlation | normal |
#'
#' With G clusters, t has G - 1 degrees of freedom. `"auto"` is Mancl-DeRouen below 50 effective
#' clusters, and otherwise the sandwich. The effective number is the square of the clusters' total
#' size over the sum of their squared sizes, so a few large clusters among many count as few.
#'
#' The errors always allow for correlation within `id`. If each id lies within one `cluster`, they
#' are clustered there. If the two cross, they are clustered both ways: the two covariances are
#' added, that of their intersection is subtracted, and G is the smaller count.
#' Kauermann-Carroll is not defined for a cluster that cuts across a working correlation.
#'
#' @section Limits:
#' Time and memory are linear in the size of a cluster, except for `"unstructured"`, which takes up
#' to 100 waves. The jackknife takes up to 10 billion rows times clusters. The model matrix has
#' [fit_mixed()]'s limits.
#'
#' @inheritParams fit_mixed
#' @param formula A formula as for [glm()], with outcomes as in [fit_mixed()].
#' @param id The column of the units whose rows the working correlation links.
#' @param family `gaussian`, `binomial` (logit, probit or cloglog) or `poisson`. The dispersion is
#'   always estimated. `poisson` with a binary outcome gives risk ratios.
#' @param corstr `"independence"`, `"exchangeable"`, `"ar1"` or `"unstructured"`.
#' @param waves The column of times, which `"ar1"` and `"unstructured"` need: numbers, dates, or a
#'   factor with its levels in order. It must differ within an id.
#' @param cluster A further column to cluster the errors on, above `id` or across it; or two, as
#'   `c(a, b)`, one of which holds each id whole.
#' @param std.err The kind of standard error; see below.
#' @return A `care_gee` object, which is plain data and can be kept with [saveRDS()].
#' @seealso [summary.care_gee()], [predict.care_gee()], [anova.care_gee()], [qic()]
#' @export
#' @examples
#' fit <- fit_gee(distance ~ age + Sex, nlme::Orthodont, id = Subject, corstr = "ar1", waves = age)
#' summary(fit)
fit_gee <- function(
  formula,
  data,
  id,
  family = gaussian,
  corstr = "independence",
  waves = NULL,
  cluster = NULL,
  std.err = "auto", # nolint: object_name_linter.
  weights = NULL,
  subset = NULL,
  na.action = NULL, # nolint: object_name_linter.
  offset = NULL,
  contrasts = NULL
) {
  check_data_frame(data)
  family <- gee_family(family)
  corstr <- check_corstr(corstr)
  errors <- check_errors(std.err)
  check_no_random_terms(formula, "Name the clusters with `id`, or use `fit_mixed()`.")
  units <- read_units(data, rlang::enquo(id), rlang::enquo(cluster))
  times <- read_waves(rlang::enquo(waves), data, corstr)
  model <- build_model(
    formula,
    data,
    family,
    rlang::enquo(weights),
    rlang::enquo(subset),
    rlang::enquo(offset),
    na.action,
    contrasts,
    extra = c(lapply(units, `[[`, "codes"), list(waves = times$values)[!is.null(times)])
  )
  check_identified(model)
  plan <- plan_gee(model, units, corstr, errors, times)
  fit <- new_gee_fit(model, plan, solve_gee(model, plan))
  fit$call <- match.call()
  signal_notes(gee_notes(fit))
  fit
}

gee_family <- function(family, call = caller_env()) {
  family <- resolve_family(family, call)
  if (family$family == "negative_binomial") {
    abort_argument("family", "gaussian, binomial or poisson", family$family, call)
  }
  family
}

# geepack's users abbreviate these names.
check_corstr <- function(corstr, call = caller_env()) {
  structures <- c("independence", "exchangeable", "ar1", "unstructured")
  found <- if (rlang::is_string(corstr)) pmatch(gsub("[-()]", "", tolower(corstr)), structures)
  check_choice(if (isTRUE(found > 0)) structures[found] else corstr, structures, "corstr", call)
}

error_labels <- c(
  sandwich = "sandwich",
  "kauermann-carroll" = "Kauermann-Carroll",
  "mancl-derouen" = "Mancl-DeRouen",
  jackknife = "jackknife",
  model = "model-based"
)

check_errors <- function(errors, call = caller_env()) {
  if (rlang::is_string(errors)) {
    others <- c(
      san.se = "sandwich",
      kc = "kauermann-carroll",
      md = "mancl-derouen",
      fij = "jackknife"
    )
    errors <- gsub("[ _\u2013]", "-", tolower(errors))
    if (errors %in% names(others)) errors <- others[[errors]]
  }
  check_choice(errors, c("auto", names(error_labels)), "std.err", call)
}

check_no_random_terms <- function(formula, advice, call = caller_env()) {
  if (length(split_formula(check_formula(formula, call), call)$random) > 0) {
    abort_carenet(c("{.arg formula} must have no random terms.", i = "{advice}"), call = call)
  }
}

# The arguments of Rust's `rs_fit_gee`.
gee_job <- function(model, plan, scores = FALSE) {
  model$groups <- list(c(plan$id, list(terms = list())))
  list(
    model = model_arguments(model),
    corstr = plan$corstr,
    waves = as.double(plan$waves$values),
    wave_count = length(plan$waves$labels),
    clusterings = plan$clusterings,
    errors = plan$errors,
    scores = scores
  )
}

solve_gee <- function(model, plan, scores = FALSE, call = caller_env()) {
  rlang::inject(call_rust(rs_fit_gee, !!!gee_job(model, plan, scores), .call = call))
}

new_gee_fit <- function(model, plan, result) {
  used <- sum(model$weights > 0) - length(result$separation$rows)
  dispersion <- result$pearson / used
  if (plan$errors == "model") {
    result$covariance <- dispersion[1] * result$bread
  }
  fit <- c(
    describe_coefficients(model, result),
    list(
      model = model,
      family = model$family,
      plan = plan,
      wald_df = plan$df,
      alpha = result$alpha,
      dispersion = dispersion[1],
      corstr = if (result$failure == "none") plan$corstr else "independence",
      bread = result$bread,
      penalty = list(trace = result$trace, dispersion = dispersion[2]),
      problems = result[c("failure", "definite", "fragile")],
      steps = result$steps,
      format_version = 1L
    )
  )
  fit$eta <- fixed_predictor(fit, model$x, model$offset)
  structure(fit, class = c("care_gee", "care_model"))
}

gee_notes <- function(fit) {
  problems <- fit$problems
  fragile <- colnames(fit$model$x)[problems$fragile]
  c(
    coefficient_notes(fit),
    working_correlation = if (problems$failure != "none") {
      paste(
        "The",
        fit$plan$corstr,
        "working correlation",
        if (problems$failure == "invalid") "has no valid estimate," else "did not settle,",
        "so the fit uses independence."
      )
    } else if (!problems$definite) {
      paste(
        "The unstructured working correlation is not positive definite.",
        "A simpler structure is likely to be more precise."
      )
    },
    one_cluster = if (length(fragile) > 0) {
      plain_text(
        "No standard error can be trusted for {.code {fragile}}, which cannot be estimated without
         one of the clusters."
      )
    }
  )
}
