test_that("the defaults recover a known effect, and mix", {
  study <- simulate_clinics(clinics = 150, patients = 200, effect = -0.1, seed = 2)
  expect_no_warning(fit <- fit_cdid(a1c ~ age, study$data, score, clinic, year, system, seed = 1))
  z <- (coef(fit)[-1] - study$truth) / sqrt(diag(vcov(fit)))[-1]
  expect_lt(max(abs(z)), 3)
  expect_lt(exposure_effect(fit)$sd, 0.01)
  expect_gt(glance(fit)$min_ess, 1000)
})

test_that("a binary exposure gives ordinary difference in differences", {
  set.seed(1)
  treated <- rep(0:1, 30)
  for (patients in c(1, 20)) {
    rows <- clinics_with(rnorm(60, treated), rnorm(60, 5 * treated, 0.3), patients, score = treated)
    changes <- with(rows, tapply(y, list(clinic, year), mean)) %*% c(-1, 1)
    ordinary <- coef(summary(lm(changes ~ treated)))[2, ]
    effect <- exposure_effect(quiet_cdid(y ~ 1, rows, group = NULL, iter = 8000))
    expect_lt(abs(effect$mean - ordinary[[1]]), 0.15 * ordinary[[2]])
    expect_equal(effect$sd, ordinary[[2]], tolerance = 0.1)
  }
})

test_that("an intercept-only baseline gives the bias that theory predicts", {
  set.seed(1)
  x <- rnorm(2000)
  rows <- clinics_with(x + rnorm(2000, 0, 0.5), rnorm(2000, 0, 0.5), 4, score = x)
  effect <- function(...) coef(short_cdid(y ~ 1, rows, group = NULL, iter = 300, ...))[["score"]]
  expect_lt(abs(effect()), 0.06)
  expect_equal(effect(baseline = "intercept") - effect(), 0.25 / 1.5, tolerance = 0.1)
})

test_that("row order, id type, threads and units change nothing", {
  formula <- a1c ~ age + female + payer + income
  fit <- withr::with_options(list(carenet.threads = 1), short_cdid(formula, chains = 3))
  again <- withr::with_options(list(carenet.threads = 2), short_cdid(formula, chains = 3))
  expect_identical(again$draws, fit$draws)

  rows <- withr::with_seed(1, clinic_rows[sample(nrow(clinic_rows)), ])
  rows <- transform(rows, clinic = as.character(clinic), system = factor(system, 5:1))
  expect_same_draws(short_cdid(formula, rows, chains = 3), fit)

  rows <- transform(clinic_rows,
    a1c = 1e4 * a1c, age = 12 * age + 1e5, female = 1 + 2 * female, income = income / 1e6
  )
  units <- c(1, 1, 1, 1 / 12, 1 / 2, 1, 1, 1e6)
  expect_same_draws(short_cdid(formula, rows, chains = 3), fit, 1e4 * c(units, units, rep(1, 4)))

  shifted <- short_cdid(formula, transform(clinic_rows, a1c = a1c + 1e6), chains = 3)
  expect_equal(coef(shifted), coef(fit), tolerance = 1e-6)
})

test_that("set.seed() fixes the draws, and a fit survives saving", {
  fit <- withr::with_seed(3, short_cdid(seed = NULL))
  expect_identical(withr::with_seed(3, short_cdid(seed = NULL)), fit)
  expect_false(identical(fit$draws, short_cdid(seed = 4)$draws))
  expect_identical(unserialize(serialize(fit, NULL)), fit)
  expect_identical(fit$format_version, 1L)
})

test_that("several outcomes are fitted as each would be alone", {
  rows <- clinic_rows
  rows$ldl[1:3] <- NA
  expect_message(fits <- short_cdid(cbind(a1c, lipid = ldl) ~ age, rows), "lipid: Dropped 3 rows")
  expect_identical(fits$a1c$draws, short_cdid(a1c ~ age)$draws)
  expect_identical(fits$lipid$draws, quiet_cdid(ldl ~ age, rows)$draws)
  expect_identical(exposure_effect(fits)$outcome, c("a1c", "lipid"))
})

test_that("a short run warns, and bad settings are named", {
  expect_warning(
    fit_cdid(a1c ~ 1, clinic_rows, score, clinic, year, iter = 40),
    class = "carenet_warning_mixing"
  )
  expect_error(short_cdid(iter = 2.5), "`iter` must be a whole number")
  expect_error(short_cdid(baseline = "none"), "`baseline` must be one of")
  expect_error(short_cdid(data = 1), "`data` must be a data frame")
  expect_error(short_cdid(data = clinic_rows[0, ]), "holds 0")
  expect_error(fit_cdid(a1c ~ 1, clinic_rows, score, clinic), "`period` must name a column")
})
