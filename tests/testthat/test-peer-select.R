test_that("the test against no peer terms is on the same rows, by maximum likelihood", {
  skip_if_not_installed("lme4")
  study <- simulate_peer_effects(seed = 1)
  fit <- fit_study(y ~ peer(y, lag = 2) * strength + peer(x) + (1 | node), study)
  log_lik <- function(formula) c(logLik(lme4::lmer(formula, fit$peer$panel, REML = FALSE)))
  test <- test_peer_terms(fit)
  expect_equal(c(test$rows, test$df), c(300, 3))
  expect_equal(test$log_lik, log_lik(formula(fit)))
  expect_equal(test$null_log_lik, log_lik(y ~ strength + (1 | node)))
  expect_equal(test$p_value, pchisq(2 * (test$log_lik - test$null_log_lik), 3, lower.tail = FALSE))
  expect_equal(test_peer_terms(fit, ~ peer(x))$df, 1)
  expect_error(test_peer_terms(fit, "peer(z)"), "must be among peer\\(y, lag = 2\\), peer\\(x\\)")
  expect_error(test_peer_terms(fit_study(y ~ x, study)), "must have a peer term")
})

test_that("removal takes interactions first, and keeps what an interaction contains", {
  study <- simulate_peer_effects(0.8, nodes = 300, density = 0.02, peer = 0, seed = 2)
  study$data$noise <- sin(seq_len(1500)^2)
  fit <- fit_peer(
    y ~ x + previous(y) + (peer(y) + peer(noise, lag = 2)) * strength + (1 | node),
    study$data, study$network, node, time
  )
  final <- drop_peer_terms(fit)
  expect_equal(final$removed$term, c("peer(noise, lag = 2):strength", "peer(noise, lag = 2)"))
  z <- fixef(fit) / sqrt(diag(vcov(fit)))
  expect_equal(final$removed$statistic[1], z[["peer_noise_lag2:strength"]]^2)
  expect_true(all(c("peer_y", "peer_y:strength") %in% names(fixef(final))))
  expect_equal(nobs(final), nobs(fit))
  expect_equal(fixef(update(final, subset = time > 2))[names(fixef(final))], fixef(final))
  expect_equal(nrow(drop_peer_terms(fit, ~ peer(y))$removed), 0)
})

test_that("states are tested together, and a random slope protects its term", {
  study <- simulate_peer_effects(peer = 0, seed = 3)
  split <- fit_study(y ~ peer(x) * strength, study, states = previous(y) > 0)
  expect_equal(drop_peer_terms(split, alpha = 1e-6)$removed$df, c(2, 2))
  sloped <- fit_study(y ~ strength + peer(x) + (1 + peer(x) | node), study)
  expect_equal(nrow(drop_peer_terms(sloped, alpha = 1e-6)$removed), 0)
  expect_equal(test_peer_terms(sloped)$df, 3)
})
