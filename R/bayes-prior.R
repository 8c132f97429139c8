#' The LKJ prior for correlations
#'
#' The density of a correlation matrix is proportional to its determinant to the power `shape - 1`.
#' A shape of 1 is uniform over correlation matrices, and larger ones favour weak correlations.
#'
#' @param shape A positive number.
#' @return A `care_distribution`, for the `prior` of [fit_bayes()].
#' @seealso [prior_distributions]
#' @examples
#' prior_lkj(4)
#' @export
prior_lkj <- function(shape = 2) new_distribution("lkj", shape = shape)

# The prior of every parameter: a list of `coefficients`, `scales` and `correlations`, each named by
# what it applies to; `combinations`, the matrix that centres the intercept; and `centres`.
resolve_priors <- function(prior, model, names, call = caller_env()) {
  centres <- slope_centres(model, names, names(prior))
  slots <- prior_slots(centre_slopes(model, centres), names)
  check_prior_keys(prior, slots, call)
  for (kind in names(slots)) {
    slots[[kind]] <- lapply(slots[[kind]], function(slot) {
      key <- slot$keys[slot$keys %in% names(prior)][1]
      if (is.na(key)) {
        return(slot$default)
      }
      families <- switch(
        kind,
        coefficients = c("normal", "student_t"),
        scales = c("normal", "student_t", "exponential"),
        correlations = "lkj"
      )
      check_distribution(prior[[key]], families, paste0("prior$", key), kind == "scales", call)
      prior[[key]]
    })
  }
  slots$centres <- centres
  slots$combinations <- diag(ncol(model$x))
  if (has_intercept(model)) {
    if ("b_Intercept" %in% names(prior)) {
      names(slots$coefficients)[1] <- "b_Intercept"
    } else {
      slots$combinations[1, ] <- column_means(model$x, model$weights)
    }
  }
  slots
}

column_means <- function(x, weights) steady(crossprod(weights, x) / sum(weights), 10)

# For each random term, the values of its columns at which its priors apply. Default priors are for
# the effect at the slopes' means: one at the year zero would be a strong prior on the slope.
slope_centres <- function(model, names, given) {
  Map(random_terms(model), names$terms, f = function(term, names) {
    keys <- c("sd", "cor", paste0(c("sd_", "cor_"), names$label), names$sd)
    is_centred <- colnames(term$z)[1] == "(Intercept)" && !any(keys %in% given)
    is_centred * c(0, column_means(term$z, model$weights)[-1])
  })
}

centre_slopes <- function(model, centres) {
  index <- 0
  for (name in names(model$groups)) {
    for (place in seq_along(model$groups[[name]]$terms)) {
      index <- index + 1
      if (any(centres[[index]] != 0)) {
        z <- model$groups[[name]]$terms[[place]]$z
        model$groups[[name]]$terms[[place]]$z <- z - rep(centres[[index]], each = nrow(z))
      }
    }
  }
  model
}

has_intercept <- function(model) attr(model$terms, "intercept") == 1

# Rounding keeps the last bits, which depend on the order of the rows, out of the priors.
steady <- function(x, digits = 6) signif(as.vector(x), digits)

check_prior_keys <- function(prior, slots, call) {
  if (length(prior) == 0) {
    return()
  }
  if (!rlang::is_bare_list(prior) || !rlang::is_named(prior) || anyDuplicated(names(prior))) {
    rule <- "a list with distinct names, such as `list(b = prior_normal(0, 1))`"
    abort_argument("prior", rule, prior, call)
  }
  keys <- lapply(unlist(slots, recursive = FALSE), function(slot) rev(slot$keys))
  known <- unique(unlist(keys))
  unknown <- setdiff(names(prior), known)
  if (length(unknown) > 0) {
    abort_carenet(
      c(
        "{.arg prior} must name parameters of the model, not {.val {unknown}}.",
        i = "It can name {.val {known}}."
      ),
      call = call
    )
  }
  if (all(c("Intercept", "b_Intercept") %in% names(prior))) {
    abort_carenet(
      "{.arg prior} must name {.val Intercept} or {.val b_Intercept}, not both.",
      call = call
    )
  }
}

# For each parameter: its `default`, and the `keys` of `prior` that set it, the most specific first.
prior_slots <- function(model, names) {
  outcome <- outcome_scale(model)
  slot <- function(keys, default) list(keys = keys, default = default)
  half_t <- function(scale) prior_student_t(3, 0, steady(scale))
  unit <- if (has_intercept(model)) outcome$unit else sqrt(outcome$unit^2 + outcome$centre^2)
  terms <- c("", brms_name(attr(model$terms, "term.labels")))[attr(model$x, "assign") + 1]
  coefficients <- Map(
    names$b,
    terms,
    column_scales(model$x, model$weights),
    f = function(name, term, scale) {
      slot(c(name, paste0("b_", term), "b"), prior_student_t(7, 0, steady(2.5 * unit * scale)))
    }
  )
  if (has_intercept(model)) {
    centred <- prior_student_t(3, steady(outcome$centre, 10), steady(2.5 * outcome$unit))
    coefficients <- c(
      list(Intercept = slot(c("b_Intercept", "Intercept"), centred)),
      coefficients[-1]
    )
  }
  scales <- correlations <- list()
  for (term in Map(c, random_terms(model), names$terms)) {
    scales[term$sd] <- Map(
      term$sd,
      column_scales(term$z, model$weights),
      f = function(name, scale) {
        slot(c(name, paste0("sd_", term$label), "sd"), half_t(2.5 * outcome$unit * scale))
      }
    )
    if (length(term$cor) > 0) {
      own <- paste0("cor_", term$label)
      correlations <- c(
        correlations,
        rlang::set_names(list(slot(c(own, "cor"), prior_lkj(2))), own)
      )
    }
  }
  if (is_gaussian(model$family)) {
    scales$sigma <- slot(
      "sigma",
      half_t(2.5 * outcome$unit * sqrt(mean(model$weights[model$weights > 0])))
    )
  }
  if (estimates_theta(model)) {
    scales$overdispersion <- slot("overdispersion", half_t(1))
  }
  list(coefficients = coefficients, scales = scales, correlations = correlations)
}

# The typical linear predictor, less the offset, and the size of a large change in it.
outcome_scale <- function(model) {
  weights <- model$weights
  average <- function(x) sum(weights * x) / sum(weights)
  if (is_gaussian(model$family)) {
    centre <- average(model$outcome - model$offset)
    return(list(
      centre = centre,
      unit = max(sqrt(average((model$outcome - model$offset - centre)^2)), 1e-100)
    ))
  }
  mean <- (sum(weights * model$outcome) + 0.5) / (sum(weights) + 1)
  list(centre = model$family$linkfun(mean) - average(model$offset), unit = 1)
}

# The coefficient that moves the predictor by one over a column's own spread: the part that the
# other columns do not explain. Using the whole spread would make the prior strong where columns are
# correlated, as a product with a calendar year is. A column of two values is scaled by their gap.
column_scales <- function(x, weights) {
  if (ncol(x) == 0) {
    return(numeric())
  }
  shares <- weights / sum(weights)
  decomposition <- qr(x * sqrt(shares), tol = 1e-10)
  kept <- decomposition$pivot[seq_len(decomposition$rank)]
  scales <- rep(1, ncol(x))
  if (length(kept) > 0) {
    scales[kept] <- sqrt(diag(chol2inv(decomposition$qr, length(kept))))
  }
  for (j in kept) {
    column <- x[, j]
    is_high <- column == max(column)
    high <- sum(shares[is_high])
    if (high * (1 - high) > 1e-12 && all(is_high | column == min(column))) {
      scales[j] <- scales[j] * sqrt(high * (1 - high))
    }
  }
  scales
}

#' The priors of a Bayesian fit
#'
#' @param object A fit from [fit_bayes()].
#' @param ... Not used.
#' @return A data frame of each `parameter`, by the name that sets it, its `prior`, and whether it
#'   applies `at_means` of the covariates and not at zero.
#' @examples
#' prior_summary(fit_bayes(distance ~ age + (age | Subject), nlme::Orthodont, seed = 1))
#' @method prior_summary care_bayes
#' @export
prior_summary.care_bayes <- function(object, ...) {
  priors <- object$priors
  each <- c(priors$coefficients[object$columns], priors$scales, priors$correlations)
  is_half <- names(each) %in%
    names(priors$scales) &
    vapply(each, `[[`, "", "family") != "exponential"
  terms <- object$names$terms[vapply(priors$centres, function(centres) any(centres != 0), NA)]
  centred <- lapply(terms, function(term) c(term$sd[1], paste0("cor_", term$label)))
  new_table(list(
    parameter = names(each),
    prior = paste0(ifelse(is_half, "half ", ""), vapply(each, format, "", USE.NAMES = FALSE)),
    at_means = names(each) %in% c(if (length(object$columns) > 1) "Intercept", unlist(centred))
  ))
}
