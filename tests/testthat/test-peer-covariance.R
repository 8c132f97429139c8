test_that("with a lagged outcome, standard errors are those of the full information", {
  study <- simulate_peer_effects(0.3, nodes = 40, seed = 1)
  formula <- y ~ strength + I(2 * strength) + previous(y) + peer(y) + (1 | node)
  fit <- fit_study(formula, study, REML = FALSE)
  x <- model.matrix(fit)
  together <- outer(fit$peer$panel$node, fit$peer$panel$node, `==`)
  deviance <- function(theta) {
    root <- chol(theta[5]^2 * together + diag(theta[6]^2, nrow(x)))
    errors <- backsolve(root, fit$peer$panel$y - x %*% theta[1:4], transpose = TRUE)
    sum(errors^2) / 2 + sum(log(diag(root)))
  }
  theta <- c(fixef(fit), node = sqrt(c(VarCorr(fit)$node)), sigma = sigma(fit))
  expect_equal(vcov(fit), solve(optimHess(theta, deviance))[1:4, 1:4], tolerance = 1e-4)
  known <- fit_mixed(y ~ strength + previous_y + peer_y + (1 | node), fit$peer$panel, REML = FALSE)
  expect_gt(vcov(fit)[3, 3], 1.2 * vcov(known)[3, 3])
  expect_output(print(summary(fit)), "full information")
})

test_that("without one, they are fit_mixed()'s", {
  fit <- fit_study(y ~ previous(x) + peer(x) + (1 | node), simulate_peer_effects(seed = 1))
  expect_equal(vcov(fit), vcov(fit_mixed(formula(fit), fit$peer$panel)))
})
