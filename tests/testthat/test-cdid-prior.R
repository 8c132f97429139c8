test_that("each prior reaches its own parameter", {
  at <- function(value) prior_normal(value, 1e-5)
  sd_at <- function(value) prior_inverse_gamma(1e8, 1e8 * value^2)
  fit <- short_cdid(iter = 400, prior = cdid_prior(
    effect = at(0.3), change = list(Intercept = at(1), age = at(0.02)), baseline = at(-0.1),
    sd = list(
      clinic_change = sd_at(0.1), clinic_baseline = sd_at(0.2), system_change = sd_at(0.3),
      system_baseline = prior_uniform(1e-5)
    ),
    variances = sd_at(3)
  ))
  expect_equal(
    unname(colMeans(as.matrix(fit))[c(1, 2, 4, 7:14)]), c(1, 0.3, 0.02, rep(-0.1, 4), 1:3 / 10, 0),
    tolerance = 1e-3
  )
  expect_equal(fit$clinics$sigma, rep(3, 24), tolerance = 1e-3)
})

test_that("a prior that pins a covariate's true values leaves its slope at the prior", {
  pinned <- cdid_prior(change = prior_normal(0, 2), means = prior_normal(58, 1e-6), shares = 1e6)
  fit <- short_cdid(prior = pinned, iter = 2500, baseline = "intercept")
  expect_equal(sqrt(vcov(fit)["female", "female"]), 2, tolerance = 0.1)
  expect_gt(sqrt(vcov(fit)["age", "age"]), 1)
})

test_that("outcomes may have their own priors", {
  fits <- short_cdid(cbind(a1c, ldl) ~ 1, prior = list(ldl = cdid_prior(effect = prior_flat())))
  expect_identical(fits$ldl$priors$change$score, prior_flat())
  expect_identical(fits$a1c$priors$change$score$family, "normal")
})

test_that("a wrong prior is named", {
  expect_error(cdid_prior(effect = 1), "`effect` must be one of")
  expect_error(cdid_prior(sd = prior_flat()), "`sd` must be one of")
  expect_error(cdid_prior(sd = prior_normal(1, 1)), "located at zero")
  expect_error(cdid_prior(sd = list(clinic = prior_normal())), "\"clinic\"")
  expect_error(cdid_prior(change = list(prior_normal())), "distinct names")
  expect_error(short_cdid(prior = cdid_prior(change = list(sex = prior_normal()))), "\"sex\"")
  expect_error(short_cdid(prior = list(hba1c = cdid_prior())), "`prior` must be made by")
  expect_output(print(cdid_prior(sd = prior_exponential(2))), "sd +exponential\\(2\\)")
})
