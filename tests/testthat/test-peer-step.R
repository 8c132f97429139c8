test_that("models step together, each on its own rows and after those that it reads", {
  study <- diffusion_study()
  state <- function(value) {
    fit_diffusion(capable ~ peer(icds), study,
      family = binomial, subset = previous(capable) == !!value
    )
  }
  adoption <- state(0)
  continuation <- state(1)
  counts <- fit_diffusion(icds ~ capable + offset(log(patients)), study, family = poisson)
  both <- predict(adoption, ahead = 1, from = 2010, with = continuation, nsim = 1)
  last <- study$data$year == 2011
  chance <- function(fit) unname(predict(fit, study$data, type = "response"))[last]
  before <- study$data$capable[study$data$year == 2010]
  expect_equal(both$capable, ifelse(before == 1, chance(continuation), chance(adoption)))

  runs <- simulate(counts, 10, seed = 1, ahead = 2, with = list(adoption, continuation))
  runs$patients <- study$data$patients[last]
  refit <- glm(icds ~ capable + offset(log(patients)), poisson, runs)
  expect_true(all(abs(coef(refit) - fixef(counts)) < 3 * sqrt(diag(vcov(refit)))))
})

test_that("models that cannot be stepped are refused", {
  study <- simulate_peer_effects(nodes = 30, seed = 1)
  step <- function(formula, ...) predict(fit_study(formula, study), ahead = 1, ...)
  expect_error(step(exp(y) ~ peer(y)), "must be one column")
  expect_error(step(y ~ peer(y, lag = 0)), "with no lag")
  other <- fit_study(y ~ peer(y), simulate_peer_effects(nodes = 20, seed = 1))
  expect_error(step(y ~ peer(y), with = other), "the same data")
})
