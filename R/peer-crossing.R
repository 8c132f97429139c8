# The coefficients, their covariance and, from a Bayesian fit, their draws.
coefficient_uncertainty <- function(fit) {
  list(
    estimate = nlme::fixef(fit), covariance = stats::vcov(fit),
    draws = if (is_bayesian(fit)) draws_matrix(fit, fit$names$b)
  )
}

# A profile's points and crossings. `contrast(values)` has a row of coefficient weights for each
# value of the modifier, which the model's rows have at `observed`.
trace_curve <- function(contrast, observed, at, estimates, level) {
  span <- range(observed)
  percentiles <- stats::quantile(observed, 0:100 / 100, names = FALSE)
  at <- at %||% sort(unique(c(seq(span[1], span[2], length.out = 101), percentiles)))
  grid <- seq(span[1], span[2] + (span[1] == span[2]), length.out = 1001)
  weights <- contrast(grid)
  slope <- (weights[1001, ] - weights[1, ]) / (grid[1001] - grid[1])
  line <- rbind(weights[1, ] - slope * grid[1], slope)
  straight <- all(colSums(abs(cbind(1, grid) %*% line - weights)) <= 1e-8 * colSums(abs(weights)))
  crossings <- if (straight) {
    line_crossing(line, estimates, level)
  } else {
    curve_crossings(grid, contrast_effects(weights, estimates, level))
  }
  crossings$percentile <- 100 * stats::ecdf(observed)(crossings$crossing)
  list(
    points = cbind(value = at, contrast_effects(contrast(at), estimates, level)),
    crossings = crossings, percentiles = list(percentile = 0:100, value = percentiles)
  )
}

contrast_effects <- function(weights, estimates, level) {
  # A coefficient that the contrast does not use may have no standard error.
  used <- colSums(weights != 0) > 0
  weights <- unname(weights[, used, drop = FALSE])
  effect <- drop(weights %*% estimates$estimate[used])
  error <- sqrt(rowSums(weights %*% estimates$covariance[used, used, drop = FALSE] * weights))
  tails <- (1 + c(-level, level)) / 2
  limits <- if (is.null(estimates$draws)) {
    effect + outer(error, stats::qnorm(tails))
  } else {
    draws <- tcrossprod(estimates$draws[, used, drop = FALSE], weights)
    t(apply(draws, 2, stats::quantile, tails, names = FALSE))
  }
  data.frame(effect, std_error = error, conf_low = limits[, 1], conf_high = limits[, 2])
}

# `line` holds the coefficient weights of the intercept and of the slope.
line_crossing <- function(line, estimates, level) {
  used <- colSums(line != 0) > 0
  line <- unname(line[, used, drop = FALSE])
  estimate <- drop(line %*% estimates$estimate[used])
  limits <- if (estimate[2] == 0) {
    c(NA, NA)
  } else if (is.null(estimates$draws)) {
    fieller_limits(estimate, line %*% estimates$covariance[used, used] %*% t(line), level)
  } else {
    draws <- tcrossprod(estimates$draws[, used, drop = FALSE], line)
    stats::quantile(-draws[, 1] / draws[, 2], (1 + c(-level, level)) / 2, names = FALSE)
  }
  data.frame(
    intercept = estimate[1], slope = estimate[2],
    crossing = if (estimate[2] == 0) NA_real_ else -estimate[1] / estimate[2],
    conf_low = as.double(limits[1]), conf_high = as.double(limits[2])
  )
}

# The roots in s of (a + b s)^2 = z^2 var(a + b s).
fieller_limits <- function(estimate, covariance, level) {
  form <- tcrossprod(estimate) - stats::qchisq(level, 1) * covariance
  if (!isTRUE(form[2, 2] > 0)) {
    return(c(-Inf, Inf))
  }
  (-form[1, 2] + c(-1, 1) * sqrt(max(0, form[1, 2]^2 - form[1, 1] * form[2, 2]))) / form[2, 2]
}

# Each zero of the effect on the grid, between the nearest zeros of the band's edges.
curve_crossings <- function(grid, effects) {
  zeros <- function(y) {
    before <- which(diff(y > 0) != 0)
    grid[before] + (grid[before + 1] - grid[before]) * y[before] / (y[before] - y[before + 1])
  }
  crossing <- zeros(effects$effect)
  if (length(crossing) == 0) crossing <- NA_real_
  edges <- c(-Inf, sort(c(zeros(effects$conf_low), zeros(effects$conf_high))), Inf)
  below <- findInterval(crossing, edges)
  data.frame(
    intercept = NA_real_, slope = NA_real_, crossing,
    conf_low = edges[below], conf_high = edges[below + 1]
  )
}
