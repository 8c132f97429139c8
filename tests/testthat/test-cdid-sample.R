# The posterior by importance sampling and dense Gaussian algebra. Variances and latent covariates
# are proposed from their own data and the standard deviations from their prior; the coefficients
# and all random effects are integrated out exactly.
brute_force <- function(rows, with_systems, same_baseline, draws = 12000) {
  by_cell <- function(x, f = mean) tapply(x, rows[c("clinic", "year")], f)
  n <- by_cell(rows$y, length)
  clinics <- nrow(n)
  variances <- function(x) {
    squares <- rowSums(by_cell(x, function(x) sum((x - mean(x))^2)))
    function() 1 / rgamma(clinics, 4 + (rowSums(n) - 2) / 2, 3 + squares / 2)
  }
  outcome_variances <- variances(rows$y)
  age_variances <- variances(rows$age)
  y <- c(by_cell(rows$y))
  age <- by_cell(rows$age)
  score <- by_cell(rows$score)[, 2]
  counts <- matrix(table(rows[c("clinic", "year", "payer")]), ncol = 3)
  system <- by_cell(rows$system)[, 1]
  together <- outer(system, system, "==") * with_systems
  first <- seq_len(clinics)
  samples <- replicate(draws, {
    sds <- abs(rnorm(4, 0, 0.5))
    sigma2 <- outcome_variances()
    shares <- prop.table(matrix(rgamma(length(counts), counts + 1), ncol = 3), 1)
    true <- cbind(c(age) + rnorm(2 * clinics) * sqrt(age_variances() / c(n)), shares[, -1])
    x <- cbind(1, score, true[-first, ] - true[first, ])
    z <- if (same_baseline) x else x[, 1, drop = FALSE]
    level <- function(x, sds) tcrossprod(x) + diag(sds[1]^2, clinics) + sds[2]^2 * together
    change <- level(x, sds[c(1, 3)])
    baseline <- level(z, sds[c(2, 4)])
    root <- chol(
      rbind(cbind(baseline, baseline), cbind(baseline, baseline + change)) + diag(sigma2 / c(n))
    )
    white <- backsolve(root, y, transpose = TRUE)
    solved <- backsolve(root, white)
    uncertainty <- 1 - sum(backsolve(root, c(0 * score, score), transpose = TRUE)^2)
    b <- crossprod(x, solved[-first])
    c(
      -sum(log(diag(root))) - sum(white^2) / 2, b, crossprod(z, solved[first] + solved[-first]),
      sds[if (with_systems) 1:4 else 1:2], b[2]^2 + uncertainty, sqrt(sigma2[1]),
      change[1, ] %*% solved[-first]
    )
  })
  weights <- prop.table(exp(samples[1, ] - max(samples[1, ])))
  means <- drop(samples[-1, ] %*% weights)
  list(mean = unname(means), error = sqrt(drop((samples[-1, ] - means)^2 %*% weights^2)))
}

test_that("the posterior is that of brute force", {
  set.seed(1)
  age <- rnorm(7)
  rows <- clinics_with(rnorm(7, age / 2), rnorm(7, age, 0.5), 5, score = rnorm(7), age = age)
  rows <- rows[-c(2:5, 41:42), ]
  rows$age <- rows$age + rnorm(nrow(rows))
  rows$payer <- sample(c("a", "b", "c"), nrow(rows), TRUE)
  rows$system <- rows$clinic %/% 3
  unit <- list(prior_normal())[rep(1, 5)]
  names(unit) <- c("Intercept", "score", "age", "payerb", "payerc")
  variances <- list(y = prior_inverse_gamma(4, 3), age = prior_inverse_gamma(4, 3))
  prior <- cdid_prior(
    change = unit, baseline = unit, sd = prior_normal(0, 0.5), variances = variances,
    means = prior_flat()
  )
  for (full in c(TRUE, FALSE)) {
    fit <- quiet_cdid(y ~ age + payer, rows,
      group = if (full) "system", baseline = if (full) "same" else "intercept", prior = prior,
      iter = 40000, thin = 2
    )
    exact <- brute_force(rows, full, full)
    draws <- cbind(as.matrix(fit), as.matrix(fit, "b_score")^2)
    found <- c(colMeans(draws), fit$clinics$sigma[1], fit$clinics$change[1])
    error <- c(apply(draws, 2, posterior::mcse_mean), 0.003, 0.006)
    expect_lt(max(abs(found - exact$mean) / sqrt(error^2 + exact$error^2)), 4)
    expect_lt(max(exact$error), 0.04)
  }
})

test_that("both deviances are those of the patients' rows", {
  rows <- clinic_rows[clinic_rows$clinic <= 8, ]
  fit <- short_cdid(a1c ~ income, rows, keep_effects = TRUE)
  draws <- as.matrix(fit)
  clinic <- match(rows$clinic, fit$clinics$clinic)
  after <- rows$year == 2012
  effects <- function(draw, stem) {
    draw[sprintf("r_clinic%s[%d,Intercept]", stem, rows$clinic)] +
      draw[sprintf("r_system%s[%d,Intercept]", stem, rows$system)]
  }
  both <- function(draw) {
    x <- fit$predictors[clinic, ]
    fixed <- drop(x %*% draw[5:8] + after * x %*% draw[1:4])
    sigma <- draw[sprintf("sigma[%d]", rows$clinic)]
    mean <- fixed + effects(draw, "__baseline") + after * effects(draw, "")
    level <- function(id, sds) outer(id, id, "==") * (sds[2]^2 + sds[1]^2 * outer(after, after))
    covariance <- diag(sigma^2) + level(rows$clinic, draw[9:10]) + level(rows$system, draw[11:12])
    c(
      -2 * sum(dnorm(rows$a1c, mean, sigma, log = TRUE)),
      determinant(2 * pi * covariance)$modulus + mahalanobis(rows$a1c, fixed, covariance)
    )
  }
  expect_equal(c(fit$deviance$draws[7], fit$marginal_deviance$draws[7]), both(draws[7, ]))
  expect_equal(c(fit$deviance$at_mean, fit$marginal_deviance$at_mean), both(colMeans(draws)))

  change <- drop(draws[, 1:4] %*% fit$predictors[1, ]) + draws[, "r_system[1,Intercept]"]
  expect_equal(fit$clinics$predicted_change[1], mean(change))
  change <- change + draws[, "r_clinic[1,Intercept]"]
  expect_equal(fit$clinics$change_sd[1], sqrt(mean((change - mean(change))^2)))
  expect_equal(fit$systems$baseline[1], mean(draws[, "r_system__baseline[1,Intercept]"]))
})

test_that("draws have brms's names, and too many are refused", {
  expect_identical(posterior::variables(posterior::as_draws(short_cdid(a1c ~ 1))), c(
    "b_Intercept", "b_score", "b_score_before", "b_baseline_Intercept", "b_baseline_score",
    "b_baseline_score_before", "sd_clinic__Intercept", "sd_clinic__baseline_Intercept",
    "sd_system__Intercept", "sd_system__baseline_Intercept"
  ))
  expect_error(short_cdid(iter = 1e8), class = "carenet_error_limit")
  expect_error(
    short_cdid(a1c ~ baseline_score, transform(clinic_rows, baseline_score = age)), "Two parameters"
  )
})
