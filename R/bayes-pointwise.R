# Sums over rows and draws, which Rust does without holding a matrix of both.

max_pointwise_entries <- 1e9

# The rows of `draws_matrix()` to use: all, or `ndraws` that are evenly spaced.
choose_draws <- function(fit, ndraws = NULL, call = caller_env()) {
  if (is.null(ndraws)) {
    return(draws_matrix(fit))
  }
  check_number(ndraws, min = 2, whole = TRUE, call = call)
  total <- fit$sampling$kept * fit$sampling$chains
  chosen <- round(seq(1, total, length.out = min(ndraws, total)))
  starts <- (seq_along(draw_names(fit)) - 1) * total
  matrix(
    fit$draws[as.vector(outer(chosen, starts, "+"))],
    length(chosen),
    dimnames = list(NULL, draw_names(fit))
  )
}

# For each draw: the Gaussian sigma, the negative binomial's 1 / shape, or else zero.
dispersion_draws <- function(fit, draws = draws_matrix(fit, fit$main)) {
  if (is_gaussian(fit$family)) {
    unname(draws[, "sigma"])
  } else if (estimates_theta(fit$model)) {
    1 / unname(draws[, "shape"])
  } else {
    rep(1 / (fit$family$theta %||% Inf), nrow(draws))
  }
}

# The arguments of a binding that reads `rows` under each of `draws`. `used` is from
# `used_effects()`. A new level has no effect or, with `draw_new`, one from the factor's
# distribution.
pointwise_arguments <- function(
  fit,
  draws,
  rows = fit$model,
  used = used_effects(fit$model, NULL),
  draw_new = FALSE,
  dispersions = dispersion_draws(fit, draws)
) {
  values <- list(draws[, fit$names$b, drop = FALSE])
  owners <- term_groups(fit$model)
  groups <- list()
  for (name in unique(owners[vapply(used, any, NA)])) {
    group <- rows$groups[[name]]
    known <- fit$model$groups[[name]]$count
    count <- max(known, group$codes)
    effects <- draws[, fit$names$r[[name]], drop = FALSE]
    if (count > known) {
      effects <- add_levels(effects, known, count, draws, fit$names$terms[owners == name], draw_new)
    }
    z <- do.call(cbind, lapply(group$terms, `[[`, "z"))
    is_used <- unlist(used[owners == name], use.names = FALSE)
    values[[name]] <- if (all(is_used)) {
      effects
    } else {
      effects[, rep(is_used, each = count), drop = FALSE]
    }
    groups[[name]] <- list(
      codes = as.integer(group$codes),
      count = count,
      terms = list(list(z = z[, is_used]))
    )
  }
  model <- list(
    x = rows$x[, fit$columns, drop = FALSE],
    offset = rows$offset,
    groups = groups,
    family = fit$family,
    outcome = rows$outcome %||% numeric(nrow(rows$x)),
    weights = rows$weights %||% rep(1, nrow(rows$x))
  )
  list(
    model = model_arguments(model),
    values = t(do.call(cbind, unname(values))),
    dispersions = dispersions
  )
}

# `effects` has a column for each of `known` levels of each random column. Extends each to `count`.
add_levels <- function(effects, known, count, draws, terms, draw_new) {
  width <- ncol(effects) / known
  all <- array(0, c(nrow(draws), count, width))
  all[, seq_len(known), ] <- effects
  for (draw in seq_len(if (draw_new) nrow(draws) else 0)) {
    new <- lapply(terms, function(term) {
      root <- t(covariance_root(draws[draw, term$sd], draws[draw, term$cor]))
      matrix(stats::rnorm((count - known) * nrow(root)), count - known) %*% root
    })
    all[draw, -seq_len(known), ] <- unlist(new, use.names = FALSE)
  }
  matrix(all, nrow(draws))
}

# The lower triangular root of a covariance matrix, from its correlations by column.
covariance_root <- function(sds, correlations) {
  matrix <- diag(length(sds))
  matrix[lower.tri(matrix)] <- correlations
  unname(sds) * t(chol(t(matrix)))
}

# A matrix of draws by rows.
pointwise_draws <- function(arguments, quantity, call = caller_env()) {
  shape <- c(length(arguments$dispersions), length(arguments$model$offset))
  if (prod(shape) > max_pointwise_entries) {
    abort_carenet(
      c(
        "A matrix of {big_number(shape[1])} draws by {big_number(shape[2])} rows is too large.",
        i = "The limit is a billion entries. Lower {.arg ndraws}."
      ),
      "limit",
      call = call
    )
  }
  values <- rlang::inject(call_rust(
    rs_pointwise_draws,
    !!!arguments,
    quantity = quantity,
    .call = call
  ))
  dim(values) <- shape
  values
}

# Each row's `mean`, `variance` and `log_mean_exp` over the draws.
pointwise_moments <- function(arguments, quantity, call = caller_env()) {
  values <- rlang::inject(call_rust(
    rs_pointwise_moments,
    !!!arguments,
    quantity = quantity,
    .call = call
  ))
  dim(values) <- c(3, length(values) / 3)
  list(mean = values[1, ], variance = values[2, ], log_mean_exp = values[3, ])
}

# Some rows of a model, or of the `model` in `pointwise_arguments()`.
model_rows <- function(model, rows) {
  pick <- function(x) if (is.matrix(x)) x[rows, , drop = FALSE] else x[rows]
  for (name in c("x", "offset", "outcome", "weights")) {
    model[[name]] <- pick(model[[name]])
  }
  model$groups <- lapply(model$groups, function(group) {
    group$codes <- group$codes[rows]
    group$terms <- lapply(group$terms, function(term) replace(term, "z", list(pick(term$z))))
    group
  })
  model
}

# The arguments for the log-likelihood of the rows that have a weight, and those rows' `constants`.
likelihood_arguments <- function(fit, draws, dispersions = dispersion_draws(fit, draws)) {
  model <- fit$model
  arguments <- pointwise_arguments(fit, draws, dispersions = dispersions)
  constants <- if (is_gaussian(model$family)) {
    log(model$weights / (2 * pi)) / 2
  } else {
    row_constants(model)
  }
  rows <- which(model$weights > 0)
  if (length(rows) < length(constants)) {
    arguments$model <- model_rows(arguments$model, rows)
  }
  c(arguments, list(constants = constants[rows]))
}

pointwise_log_likelihood <- function(
  fit,
  draws,
  dispersions = dispersion_draws(fit, draws),
  call = caller_env()
) {
  add_constants(likelihood_arguments(fit, draws, dispersions), call)
}

add_constants <- function(arguments, call = caller_env()) {
  values <- pointwise_draws(arguments, "log_likelihood", call)
  for (row in which(arguments$constants != 0)) {
    values[, row] <- values[, row] + arguments$constants[row]
  }
  values
}
