# Every prior of one model, as lists of distributions named by parameter.
resolve_cdid_priors <- function(prior, study, design, same_baseline) {
  y <- study$outcome
  overall <- overall_moments(y, y$counts)
  named <- function(priors, name) if (is_prior_list(priors)) priors[[name]]
  pick <- function(priors, name) if (is_prior_list(priors)) priors[[name]] else priors
  regression <- function(priors, columns, location) {
    slopes <- lapply(rlang::set_names(columns[-1]), function(name) {
      pick(priors, name) %||% prior_normal(0, 10 * overall$sd / stats::sd(design$x[, name]))
    })
    intercept <- structure(prior_normal(location, 10 * overall$sd), centred = TRUE)
    c(list(Intercept = named(priors, "Intercept") %||% intercept), slopes)
  }
  columns <- colnames(design$x)
  change <- regression(prior$change, columns, 0)
  change[[2]] <- prior$effect %||% change[[2]]
  continuous <- Filter(function(covariate) covariate$kind == "mean", design$covariates)
  variances <- lapply(continuous, function(x) {
    named(prior$variances, x$name) %||%
      variance_prior(x, y$counts, prior$variance_spread, design$centred[, 1:2])
  })
  own <- pick(prior$variances, study$names$outcome) %||%
    variance_prior(y, y$counts, prior$variance_spread, design$centred)
  roles <- rlang::set_names(if (is.null(study$system)) sd_roles[1:2] else sd_roles)
  list(
    change = change,
    baseline = regression(prior$baseline, if (same_baseline) columns else columns[1], overall$mean),
    sd = lapply(roles, function(x) pick(prior$sd, x) %||% prior_student_t(3, 0, overall$sd)),
    variances = c(rlang::set_names(list(own), study$names$outcome), variances),
    means = lapply(continuous, function(x) {
      overall <- overall_moments(x, y$counts)
      pick(prior$means, x$name) %||% prior_normal(overall$mean, 100 * overall$sd)
    }),
    shares = prior$shares
  )
}

# The means of an outcome, or of a continuous covariate.
cell_means <- function(measure) if (is.list(measure$means)) measure$means[[1]] else measure$means

# Over all patients.
overall_moments <- function(measure, counts) {
  means <- cell_means(measure)
  mean <- sum(counts * means) / sum(counts)
  squares <- sum(measure$squares) + sum(counts * (means - mean)^2)
  list(mean = mean, sd = sqrt(squares / (sum(counts) - 1)))
}

min_replicates <- 10

# The empirical-Bayes prior: the inverse gamma with the moments of the clinics' sample variances.
variance_prior <- function(measure, counts, spread, predictors) {
  df <- rowSums(counts) - 2
  variances <- (rowSums(measure$squares) / df)[df > 0]
  if (sum(df) >= min_replicates && length(variances) > 1) {
    centre <- mean(variances)
    # Equal sample variances would give an infinite shape.
    precision <- min(1 / stats::var(variances / centre), 1e6)
  } else {
    centre <- variance_without_replicates(measure, counts, predictors)
    precision <- 100
  }
  prior_inverse_gamma(precision / spread + 2, centre * (precision / spread + 1))
}

# Only the patients' noise makes a high baseline go with a low change, so that covariance gives
# their variance. It is kept within what the baselines and the changes leave room for.
variance_without_replicates <- function(measure, counts, predictors) {
  means <- cell_means(measure)
  residuals <- qr.resid(qr(predictors), cbind(means[, 1], means[, 2] - means[, 1]))
  covariance <- crossprod(residuals) / (nrow(means) - ncol(predictors))
  noise <- colMeans(1 / counts)
  most <- min(covariance[1, 1] / noise[1], covariance[2, 2] / sum(noise))
  least <- max(most / 100, 1e-12 * overall_moments(measure, counts)$sd^2)
  max(min(-covariance[1, 2] / noise[1], most), least)
}

normal_precision <- function(prior) if (prior$family == "flat") 0 else prior$scale^-2

# The joint prior of the coefficients of the centred predictors: the baseline's, then the change's.
coefficient_prior <- function(priors, centres) {
  blocks <- lapply(priors[c("baseline", "change")], function(regression) {
    # Each row gives one of the coefficients that have priors, from the centred ones.
    map <- diag(length(regression))
    if (is.null(attr(regression$Intercept, "centred"))) {
      map[1, ] <- map[1, ] - centres[seq_along(regression)]
    }
    weighted <- vapply(regression, normal_precision, 0) * map
    locations <- vapply(regression, function(prior) prior$location %||% 0, 0)
    list(precision = crossprod(weighted, map), shift = crossprod(weighted, locations))
  })
  shift <- c(blocks$baseline$shift, blocks$change$shift)
  first <- seq_along(priors$baseline)
  precision <- diag(0, length(shift))
  precision[first, first] <- blocks$baseline$precision
  precision[-first, -first] <- blocks$change$precision
  list(precision = precision, shift = shift)
}
