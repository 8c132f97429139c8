priors_for <- function(formula, data, prior = NULL, family = gaussian()) {
  model <- build_model(formula, data, family)
  resolve_priors(prior, model, variable_names(model))
}

test_that("the most specific name sets a prior", {
  prior <- list(
    b = prior_normal(0, 1),
    b_age = prior_normal(0, 2),
    b_age60M69 = prior_normal(0, 3),
    sd = prior_normal(0, 4),
    sd_hospital__chf = prior_exponential(5),
    cor = prior_lkj(6)
  )
  priors <- priors_for(slope_formula, small_admissions(), prior, binomial())
  expect_equal(unname(sapply(priors$coefficients[-1], `[[`, "scale")), c(1, 2, 3, 2, 1))
  expect_equal(unname(priors$scales), unname(prior[4:5]))
  expect_equal(priors$correlations$cor_hospital$shape, 6)
})

test_that("the intercept's prior is at the means, unless it is asked for at zero", {
  expect_equal(priors_for(mpg ~ wt, mtcars)$combinations[1, ], c(1, mean(mtcars$wt)))
  at_zero <- priors_for(mpg ~ wt, mtcars, list(b_Intercept = prior_normal()))
  expect_equal(at_zero$combinations, diag(2))
})

test_that("defaults follow the units, and a two-valued column's gap", {
  scales <- function(data) sapply(priors_for(mpg ~ wt + am, data)$coefficients, `[[`, "scale")
  rescaled <- scales(transform(mtcars, mpg = 10 * mpg, wt = 100 * wt + 7))
  expect_equal(rescaled / scales(mtcars), c(10, 0.1, 10), tolerance = 1e-5, ignore_attr = TRUE)
  expect_equal(priors_for(vs ~ am, mtcars, family = binomial())$coefficients$b_am$scale, 2.5)
})

test_that("defaults stay weak for a product with a calendar year, and with no intercept", {
  withr::local_seed(1)
  data <- data.frame(year = 2008:2012, x = rnorm(200), g = c("a", "b"))
  data$y <- 500 + data$x * (data$year - 2010) + rnorm(200)
  for (formula in c(y ~ x * year, y ~ 0 + g)) {
    plain <- coef(summary(lm(formula, data)))
    expect_lt(max(abs(fixef(fit_bayes(formula, data, seed = 1)) - plain[, 1]) / plain[, 2]), 0.2)
  }
})

test_that("under the defaults, the origin of a slope's variable does not matter", {
  data <- transform(nlme::Orthodont, year = age + 2000)
  expect_silent(moved <- fit_bayes(distance ~ year + Sex + (year | Subject), data, seed = 1))
  fit <- bayes_example("growth")
  expect_equal(fitted(moved), fitted(fit), tolerance = 0.002)
  at_nine <- cluster_variation(fit, list(age = 9))$variance
  expect_equal(cluster_variation(moved, list(year = 2009))$variance, at_nine, tolerance = 0.05)
  expect_equal(prior_summary(moved)$at_means, c(TRUE, FALSE, FALSE, TRUE, FALSE, FALSE, TRUE))
})

test_that("a wrong prior is named", {
  refuse <- function(prior, message) {
    expect_error(priors_for(mpg ~ wt + (1 | cyl), mtcars, prior), message)
  }
  refuse(list(b_hp = prior_normal()), "not \"b_hp\"")
  refuse(prior_normal(), "a list with distinct names")
  refuse(list(b = prior_lkj()), "prior\\$b")
  refuse(list(sd = prior_normal(1)), "located at zero")
  refuse(list(Intercept = prior_normal(), b_Intercept = prior_normal()), "not both")
  expect_error(prior_lkj(0), "shape")
})
