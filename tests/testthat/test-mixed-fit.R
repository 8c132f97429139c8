for (name in names(catalogue)) {
  test_that(paste("catalogue model", name, "agrees with its peer"), {
    skip_without_catalogue()
    entry <- catalogue[[name]]
    skip_if_not_installed(entry$peer)
    if (entry$peer == "glmmTMB") {
      skip_on_cran()
    }
    fit <- fit_entry(entry, nAGQ = 1)
    peer <- fit_with_peer(entry)
    part <- if (entry$peer == "glmmTMB") function(x) x$cond else identity
    errors <- sqrt(diag(as.matrix(part(vcov(peer)))))
    expect_gt(c(logLik(fit)), c(logLik(peer)) - 0.001)
    expect_lt(c(logLik(fit)), c(logLik(peer)) + 0.001)
    expect_equal(attr(logLik(fit), "df"), attr(logLik(peer), "df"))
    expect_named(fixef(fit), names(part(fixef(peer))))
    expect_lt(max(abs(fixef(fit) - part(fixef(peer))) / errors), 0.01)
    expect_lt(max(abs(standard_errors(fit) / errors - 1)), 0.01)
  })
}

test_that("nested quadrature is the maximum of the exact likelihood", {
  data <- rare_events(200, regions = 20, seed = 2)
  fit <- fit_mixed(y ~ x + (1 | region) + (1 | hospital), data, binomial)
  exact <- function(p) {
    exact_nested_likelihood(
      data$y,
      p[1] + p[2] * data$x,
      data$hospital,
      data$region,
      p[3],
      p[4],
      0.4
    )
  }
  estimate <- c(fixef(fit), variance_estimates(fit))
  expect_lt(abs(logLik(fit) - exact(estimate)), 0.003)
  hessian <- optimHess(estimate, exact)
  slopes <- apply(diag(1e-4, 4), 1, function(step) {
    (exact(estimate + step) - exact(estimate - step)) / 2e-4
  })
  errors <- sqrt(diag(solve(-hessian)))
  expect_lt(max(abs(solve(hessian, slopes)) / errors), 0.01)
  expect_equal(tidy(fit)$std.error, unname(errors), tolerance = 0.01)
  expect_same_fit(fit, fit_mixed(y ~ x + (1 | region / hospital), data, binomial))
})

test_that("quadrature with a correlated slope matches brute force in every family", {
  withr::local_seed(3)
  data <- data.frame(group = rep(1:80, each = 6), x = rnorm(480))
  eta <- -0.7 +
    0.4 * data$x +
    rnorm(80)[data$group] * (1 + 0.3 * data$x) +
    rnorm(80, 0, 0.6)[data$group] * data$x
  data$event <- rbinom(480, 1, plogis(eta))
  data$count <- rnbinom(480, mu = exp(eta), size = 3)
  families <- list(
    binomial(),
    binomial("probit"),
    binomial("cloglog"),
    poisson(),
    negative_binomial()
  )
  for (family in families) {
    data$y <- if (family$family == "binomial") data$event else data$count
    fit <- fit_mixed(y ~ x + (x | group), data, family)
    log_density <- function(eta) {
      mean <- family$linkinv(eta)
      switch(
        family$family,
        binomial = dbinom(data$y, 1, mean, log = TRUE),
        poisson = dpois(data$y, mean, log = TRUE),
        dnbinom(data$y, size = sigma(fit), mu = mean, log = TRUE)
      )
    }
    step <- if (family$family == "binomial") 0.3 else 0.1
    exact <- exact_slope_likelihood(
      log_density,
      predict(fit, re.form = NA),
      data$x,
      data$group,
      VarCorr(fit)$group,
      step
    )
    expect_lt(abs(logLik(fit) - exact), 0.003)
  }
})

test_that("there is no cliff when a few rows break the nesting", {
  data <- rare_events(800)
  formula <- y ~ x + (1 | region) + (1 | hospital)
  variance <- function(...) c(VarCorr(fit_mixed(formula, data, binomial, ...))$hospital)
  nested <- variance()
  data$region[c(5, 90, 700)] <- c(9, 3, 17)
  expect_equal(variance(), nested, tolerance = 0.05)
  expect_gt(abs(variance(nAGQ = 1) / nested - 1), 0.15)
  expect_output(print(fit_mixed(formula, data, binomial)), "Laplace\\s+for\\s+region")
})

test_that("row order, id type, units and threads change nothing", {
  data <- rare_events(700, 6)
  data$site <- (data$hospital + data$year) %% 7
  data$score <- data$x + data$y + sin(data$hospital)
  other <- withr::with_seed(2, data[sample(nrow(data)), ])
  other <- transform(
    other,
    hospital = paste0("h", 1000 - hospital),
    region = factor(-region),
    x = 2000 + x / 1e3
  )
  models <- list(
    list(y ~ x + (1 | region) + (1 | hospital), family = binomial),
    list(y ~ x + (1 | site) + (1 | hospital), family = binomial),
    list(y ~ x + (x | region), family = poisson),
    list(score ~ x + (x | region) + (1 | hospital), REML = FALSE)
  )
  for (model in models) {
    fit <- function(data, threads) {
      withr::local_options(carenet.threads = threads)
      do.call(fit_mixed, c(model, list(data = quote(data))))
    }
    one <- fit(data, 1)
    expect_identical(
      fit(data, 2)[c("beta", "covariance", "random")],
      one[c("beta", "covariance", "random")]
    )
    changed <- fit(other, 2)
    expect_equal(c(logLik(changed)), c(logLik(one)), tolerance = 1e-8)
    expect_equal(fixef(changed)[[2]] / 1e3, fixef(one)[[2]], tolerance = 1e-5)
    expect_equal(standard_errors(changed)[[2]] / 1e3, standard_errors(one)[[2]], tolerance = 1e-4)
    expect_equal(fitted(changed)[names(fitted(one))], fitted(one), tolerance = 1e-4)
  }
})

test_that("a formula with no random term gives glm's fit", {
  formula <- breaks ~ wool * tension
  peer <- glm(formula, poisson, warpbreaks)
  fit <- fit_mixed(formula, warpbreaks, poisson)
  expect_equal(coef(summary(fit)), coef(summary(peer)), tolerance = 1e-5)
  expect_equal(AIC(fit), AIC(peer))
  linear <- coef(summary(fit_mixed(formula, warpbreaks)))
  expect_equal(linear[, -3], coef(summary(lm(formula, warpbreaks))))
})

test_that("a fit survives saveRDS() into a new process", {
  skip_if_not_installed("callr")
  fit <- fit_mixed(distance ~ poly(age, 2) + (age | Subject), orthodont())
  path <- withr::local_tempfile()
  saveRDS(fit, path)
  use <- function(path, data) {
    loadNamespace("carenet")
    fit <- readRDS(path)
    list(coef(summary(fit)), predict(fit, data, se.fit = TRUE), confint(fit, "sigma"))
  }
  expect_equal(callr::r(use, list(path, orthodont())), use(path, orthodont()))
})

test_that("bad arguments name the argument and the value", {
  fit <- function(...) fit_mixed(distance ~ age + (1 | Subject), orthodont(), ...)
  expect_error(fit(nAGQ = 2.5), "`nAGQ` must be .* not 2.5", class = "carenet_error")
  expect_error(fit(REML = NA), "`REML` must be TRUE or FALSE, not NA")
})
