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
#' | `"jackknife"` | refits without each of G clusters; (G - 1) / G times the squared changes | t |
#' | `"model"` | trusts the working correlation | normal |
#'
#' What counts is the effective number of clusters behind a coefficient: the number of equal ones
#' that would share its variance as evenly (Carter, Schnepel and Steigerwald). The effect of volume
#' among a thousand surgeons may rest on twenty busy ones. A t test has that number less one as its
#' degrees of freedom.
#'
#' `"auto"` corrects the errors if there are fewer than 50 clusters, counted by how evenly they
#' share the rows, or if a slope has fewer than 10 effective clusters. It then uses
#' Kauermann-Carroll, or Mancl-DeRouen where that is not defined. Otherwise it uses the sandwich,
#' with t tests if a slope has fewer than 50 effective clusters.
#'
#' The errors always allow for correlation within `id`. If each id lies within one `cluster`, they
#' are clustered there. If the two cross, they are clustered both ways: the two covariances are
#' added, that of their intersection is subtracted, and the smaller count is used.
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
    expand_dot(check_formula(formula), data, names(units)),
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
  effective <- do.call(pmin, result$effective)
  fewest <- min(effective[setdiff(result$kept, which(attr(model$x, "assign") == 0))], Inf)
  if (plan$is_auto && plan$errors == "sandwich" && fewest < very_few_clusters) {
    plan$errors <- plan$correction
    result <- solve_gee(model, plan)
  }
  is_normal <- plan$errors %in% c("sandwich", "model") && !(plan$is_auto && fewest < few_clusters)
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
      wald_df = if (is_normal) Inf else min(plan$counts) - 1,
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
  fit$df <- pmax(
    pmin(effective[fit$columns] - 1, fit$wald_df),
    if (is_normal) Inf else 1,
    na.rm = TRUE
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
