# Providers' effects, ranks and rates, from either kind of fit.

# The effect of each level of `name` at loadings `z`: its `ends`, a matrix of the estimate and its
# limits, and with `count`, `draws` by levels. A Bayesian fit gives all of its draws.
effect_draws <- function(fit, name, z, level, count = 0) {
  if (inherits(fit, "care_bayes")) {
    draws <- combine_effects(draws_matrix(fit, fit$names$r[[name]]), z)
    return(list(ends = draw_ends(draws, level), draws = draws))
  }
  model <- fit$model
  group <- model$groups[[name]]
  # A row for each level, with no covariates, predicts the effect alone.
  terms <- lapply(group$terms, function(term) {
    list(z = outer(rep(1, group$count), z[colnames(term$z)]))
  })
  rows <- list(x = matrix(0, group$count, ncol(model$x)), offset = 0, groups = list())
  rows$groups[[name]] <- list(codes = seq_len(group$count), terms = terms)
  used <- effects_of(model, name)
  estimate <- linear_predictor(fit, rows, used)
  error <- sqrt(predictor_variance(fit, rows, used))
  list(
    ends = estimate + outer(error, stats::qnorm(c(1, 1 - level, 1 + level) / 2)),
    draws = t(matrix(stats::rnorm(count * group$count, estimate, error), group$count))
  )
}

# As `used_effects()`: the columns of one grouping factor.
effects_of <- function(model, name) {
  lapply(random_terms(model), function(term) rep(term$group == name, ncol(term$z)))
}

# `effects` has a column for each level of each random column.
combine_effects <- function(effects, z) {
  draws <- nrow(effects)
  dim(effects) <- c(length(effects) / length(z), length(z))
  matrix(effects %*% z, draws)
}

draw_ends <- function(draws, level) {
  limits <- apply(
    draws,
    2,
    stats::quantile,
    c(1 - level, 1 + level) / 2,
    names = FALSE,
    na.rm = TRUE
  )
  cbind(colMeans(draws), t(limits))
}

with_limits <- function(name, ends) {
  rlang::set_names(list(ends[, 1], ends[, 2], ends[, 3]), paste0(name, c("", "_lower", "_upper")))
}

provider_classes <- c("better", "neutral", "worse")

# The effects' columns. Only the levels in `is_kept` are ranked.
classify <- function(effects, is_kept, event, level) {
  harm <- if (event == "bad") 1 else -1
  side <- (effects$ends[, 2] > 0) - (effects$ends[, 3] < 0)
  ranks <- matrix(NA_integer_, length(is_kept), 3)
  if (any(is_kept)) {
    draws <- harm * effects$draws[, is_kept, drop = FALSE]
    each <- matrix(0L, ncol(draws), nrow(draws))
    # Effects tie when their variance is zero, and then any order is as likely as another.
    ties <- if (anyDuplicated(draws[1, ])) stats::runif else numeric
    for (draw in seq_len(nrow(draws))) {
      each[order(draws[draw, ], ties(ncol(draws))), draw] <- seq_len(ncol(draws))
    }
    limits <- apply(each, 1, stats::quantile, c(1 - level, 1 + level) / 2, names = FALSE, type = 1)
    ranks[is_kept, ] <- cbind(rank(harm * effects$ends[is_kept, 1], ties.method = "min"), t(limits))
  }
  class <- factor(provider_classes[2 + harm * side], provider_classes, ordered = TRUE)
  c(with_limits("effect", effects$ends), list(class = class), with_limits("rank", ranks))
}

# The columns of events and rates, for the patients in `rows`. `draws` are a Bayesian fit's.
standardised_rates <- function(fit, name, rows, z, draws, level) {
  model <- model_rows(fit$model, rows)
  group <- model$groups[[name]]
  others <- lapply(effects_of(fit$model, name), `!`)
  if (is.null(draws)) {
    effects <- effect_draws(fit, name, z, level)$ends
    # A row that is predicted perfectly has an infinite predictor.
    eta <- linear_predictor(fit, model, others)
    fixed <- list(
      x = matrix(0, length(rows), 0),
      groups = list(),
      offset = ifelse(is.finite(eta), eta, sign(eta) * 40)
    )
    arguments <- list(
      model = model_arguments(replace(model, names(fixed), fixed)),
      values = numeric(),
      dispersions = numeric(3)
    )
    summarise <- t
  } else {
    effects <- t(combine_effects(draws[, fit$names$r[[name]], drop = FALSE], z))
    arguments <- pointwise_arguments(fit, draws, model, others)
    summarise <- function(draws) draw_ends(draws, level)
  }
  sums <- rlang::inject(call_rust(
    rs_standardise,
    !!!arguments,
    providers = group$codes,
    effects = effects,
    count = group$count
  ))
  dim(sums) <- c(group$count, 3, ncol(effects))
  by_draw <- function(part) t(matrix(sums[, part, ], group$count))
  events <- list(
    observed = sum_by_level(model$weights * model$outcome, group$codes, group$count),
    expected = summarise(by_draw(2))[, 1],
    predicted = summarise(by_draw(1))[, 1]
  )
  exposure <- sum(model$weights * if (fit$family$link == "log") exp(model$offset) else 1)
  overall <- sum(events$observed) / exposure
  if (is_gaussian(fit$family)) {
    weights <- sum_by_level(model$weights, group$codes, group$count)
    events <- lapply(events, `/`, weights)
    events$oe_difference <- events$observed - events$expected
    indirect <- overall + t(effects)
  } else {
    # Proportions times their trials are whole only up to rounding.
    events$observed <- signif(events$observed, 12)
    events$oe_ratio <- events$observed / events$expected
    indirect <- overall * by_draw(1) / by_draw(2)
  }
  c(
    events,
    with_limits("indirect_rate", summarise(indirect)),
    with_limits("direct_rate", summarise(by_draw(3) / exposure))
  )
}
