test_that("the variances' prior has the moments of the clinics' sample variances", {
  variances <- sapply(split(clinic_rows, clinic_rows$clinic), function(x) {
    sigma(lm(a1c ~ factor(year), x))^2
  })
  for (spread in c(1, 4)) {
    prior <- short_cdid(prior = cdid_prior(variance_spread = spread))$priors$variances$a1c
    centre <- prior$scale / (prior$shape - 1)
    expect_equal(centre, mean(variances))
    expect_equal(centre^2 / (prior$shape - 2), spread * var(variances))
  }
})

test_that("equal sample variances, or none, still give the patients' variance", {
  fit <- short_cdid(a1c ~ 1, transform(clinic_summaries(), a1c_sd = 2), n = n)
  expect_equal(fit$clinics$sigma, rep(2, 24), tolerance = 0.01)
  set.seed(1)
  x <- rnorm(2000)
  rows <- clinics_with(rnorm(2000), rnorm(2000, 9 * x), 1, sigma = 2, score = x)
  expect_equal(mean(quiet_cdid(y ~ 1, rows, group = NULL)$clinics$sigma), 2, tolerance = 0.07)
})

test_that("the default priors are scaled as documented", {
  fit <- short_cdid()
  s <- sd(clinic_rows$a1c)
  expect_equal(fit$priors$change$age, prior_normal(0, 10 * s / sd(fit$predictors[, "age"])))
  expect_equal(fit$priors$baseline$Intercept$location, mean(clinic_rows$a1c))
  expect_equal(fit$priors$sd$system_change, prior_student_t(3, 0, s))
  expect_equal(fit$priors$means$age, with(clinic_rows, prior_normal(mean(age), 100 * sd(age))))
})
