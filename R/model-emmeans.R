# Lets emmeans and car read any `care_model`.

#' @exportS3Method emmeans::recover_data
recover_data.care_model <- function(object, data = NULL, ...) { # nolint: object_name_linter.
  terms <- stats::delete.response(stats::terms(object))
  data <- data %||% object$model$variables
  call <- call("fit", formula = stats::formula(object$model$terms))
  emmeans::recover_data(call, terms, NULL, data = data, frame = object$model$frame, ...)
}

#' @exportS3Method emmeans::emm_basis
emm_basis.care_model <- function(object, trms, xlev, grid, ...) { # nolint: object_name_linter.
  model <- object$model
  model$offset_argument <- NULL
  x <- encode_rows(model, grid, character())$x
  is_finite <- is.finite(object$coefficients)
  # Columns that are aliased, or undetermined under separation, make some means not estimable.
  informative <- replace(model$weights > 0, object$separation$rows, FALSE)
  whole <- sum(is_finite) == ncol(x)
  null_space <- if (whole) {
    estimability::all.estble
  } else {
    estimability::nonest.basis(model$x[informative, , drop = FALSE])
  }
  uncertainty <- if (inherits(object, "care_mixed") && is_gaussian(object$family)) {
    variance_uncertainty(object)
  }
  degrees <- function(k, dfargs) dfargs$find(k)
  find <- function(k) {
    if (is.null(uncertainty)) {
      return(contrast_df(object, matrix(k[object$columns], 1)))
    }
    satterthwaite(matrix(k[object$columns], 1), object$covariance, uncertainty)
  }
  attr(degrees, "mesg") <- if (!is.null(uncertainty)) "satterthwaite"
  list(
    X = x,
    bhat = object$beta,
    nbasis = null_space,
    V = if (whole) emmeans::.my.vcov(object, ...) else object$beta_covariance,
    dffun = degrees,
    dfargs = list(find = find),
    misc = emmeans::.std.link.labels(stats::family(object), list())
  )
}

# car reads the coefficients with `coef()`, which for a mixed model gives those of each level.
fixed_part <- function(fit) {
  fit$model$formula <- stats::formula(fit$model$terms)
  structure(fit, class = "care_model")
}

#' @exportS3Method car::Anova
Anova.care_mixed <- function(mod, ...) { # nolint: object_name_linter.
  car::Anova(fixed_part(mod), ...)
}

#' @exportS3Method car::linearHypothesis
linearHypothesis.care_mixed <- function(model, ...) { # nolint: object_name_linter.
  car::linearHypothesis(fixed_part(model), ...)
}
