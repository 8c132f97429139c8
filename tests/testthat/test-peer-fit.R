test_that("a fit on a ragged panel matches lme4 on variables built by dense algebra", {
  skip_if_not_installed("lme4")
  study <- ragged_study(1, nodes = 60)
  study$data$y <- study$data$y + sin(study$data$id)
  data <- study$data
  key <- function(lag) paste(data$id, data$year - lag)
  data$last <- data$y[match(key(1), key(0))]
  data$peers <- dense_peer_mean(study, data$z, among = data$q == 1)
  data$alone <- term_values(~ isolate(), study)
  expected <- lme4::lmer(y ~ last + peers + alone + (1 | id), data)
  fit <- suppressMessages(fit_peer(
    y ~ previous(y) + peer(z, among = q == 1) + (1 | id), study$data, study$network, id, year
  ))
  expect_equal(unname(fixef(fit)), unname(fixef(expected)), tolerance = 1e-5)
  expect_equal(c(logLik(fit)), c(logLik(expected)))
  expect_output(print(summary(fit)), "peer_z_among_q_1 +peer\\(z, among = q == 1\\)")
  expect_output(print(fit), "too early to have a period before")
})

test_that("subsets, offsets and weights match glm()", {
  study <- diffusion_study()
  formula <- icds ~ offset(log(patients)) + peer(capable) * position("strength")
  fit <- fit_diffusion(formula, study,
    family = poisson, subset = capable == 0 & previous(capable) == 0, weights = 1 + previous(icds)
  )
  panel <- peer_panel(formula, study$data, study$network, hospital, year,
    subset = capable == 0 & previous(capable) == 0, weights = 1 + previous(icds)
  )
  expected <- glm(attr(panel, "formula"), poisson, panel, weights = .weights)
  expect_equal(fixef(fit), coef(expected), tolerance = 1e-6)
})

test_that("states are the separate models at once, and get correlated effects", {
  study <- diffusion_study(600)
  study$data <- study$data[study$data$hospital > 3, ]
  formula <- capable ~ peer(capable) + position("strength")
  apart <- vapply(0:1, function(state) {
    logLik(fit_diffusion(formula, study, family = binomial, subset = previous(capable) == !!state))
  }, 0)
  joint <- fit_diffusion(formula, study, family = binomial, states = previous(capable))
  expect_equal(c(logLik(joint)), sum(apart), tolerance = 1e-6)

  skip_if_not_installed("lme4")
  counts <- fit_diffusion(icds ~ offset(log(patients)) + peer(capable) + (1 | region), study,
    family = poisson, states = capable, nAGQ = 1
  )
  expected <- lme4::glmer(formula(counts), counts$peer$panel, poisson)
  expect_equal(dim(VarCorr(counts)$region), c(2, 2))
  expect_equal(c(logLik(counts)), c(logLik(expected)), tolerance = 1e-6)
})

test_that("conditioning on the first outcome removes the bias of the lag", {
  study <- simulate_peer_effects(nodes = 4000, density = 0.002, correlated_first = TRUE, seed = 1)
  miss <- function(...) {
    fit <- fit_study(y ~ x + previous(y) + peer(y) + strength + (1 | node), study, ...)
    (fixef(fit)[["previous_y"]] - 0.2) / sqrt(vcov(fit)["previous_y", "previous_y"])
  }
  expect_gt(miss(), 6)
  expect_lt(abs(miss(condition_on_first = TRUE)), 3)
})

test_that("a fit updates, predicts from a panel and survives saving", {
  study <- simulate_peer_effects(seed = 1)
  fit <- fit_peer(y ~ previous(y) + peer(y) + (1 | node), study$data, study$network, node, time)
  smaller <- update(fit, . ~ . - peer(y), REML = FALSE)
  expect_named(fixef(smaller), c("(Intercept)", "previous_y"))
  expect_equal(unname(predict(fit, study$data)), c(rep(NA, 100), unname(predict(fit))))
  file <- withr::local_tempfile()
  saveRDS(fit, file)
  expect_equal(predict(readRDS(file), ahead = 2), predict(fit, ahead = 2))
})

test_that("errors name fit_peer() and the argument", {
  study <- simulate_peer_effects(seed = 1)
  expect_error(fit_study(~ peer(y), study), "a formula with an outcome")
  expect_error(fit_study(y ~ peer(y), study, offset = x), "must be in the formula")
  expect_error(fit_study(y ~ peer(y), study, nagq = 1), "nagq", class = "carenet_error_input")
  error <- expect_error(fit_study(y ~ peer(y), study, family = poisson), "`y` must be counts")
  expect_equal(error$call[[1]], quote(fit_peer))
})

test_that("a Bayesian fit agrees with the likelihood fit in its profile and its forecast", {
  study <- simulate_peer_effects(0.5, seed = 1)
  formula <- y ~ x + previous(y) + peer(y) * strength + (1 | node)
  fits <- list(fit_study(formula, study), fit_study(formula, study, method = "bayes", seed = 1))
  expect_s3_class(fits[[2]], c("care_peer", "care_bayes"))
  expect_output(print(summary(fits[[2]])), "Panel terms")
  profiles <- lapply(fits, peer_profile, at = -1:1)
  limits <- lapply(profiles, `[`, c("conf_low", "conf_high"))
  expect_lt(max(abs(limits[[1]] - limits[[2]]) / profiles[[1]]$std_error), 0.4)
  crossings <- do.call(rbind, lapply(profiles, summary))
  expect_lt(abs(diff(crossings$crossing)), 0.1 * (crossings$conf_high - crossings$conf_low)[1])
  means <- lapply(fits, function(fit) predict(fit, ahead = 1, seed = 1)$y)
  expect_lt(sqrt(mean((means[[1]] - means[[2]])^2)), 0.1)
  expect_error(test_peer_terms(fits[[2]]), "must be a likelihood fit")
})
