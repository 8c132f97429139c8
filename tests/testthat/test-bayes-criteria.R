test_that("WAIC and LOO by blocks match loo on the whole matrix", {
  skip_if_not_installed("loo")
  fit <- bayes_example("counts")
  whole <- log_lik(fit)
  suppressWarnings({
    theirs <- loo::waic(whole)
    efficiency <- loo::relative_eff(exp(whole), rep(1:4, each = fit$sampling$kept))
    expect_equal(loo::loo(fit)$pointwise, loo::loo(whole, r_eff = efficiency)$pointwise)
    expect_output(print(loo::waic(fit)), "6400 by 180")
  })
  expect_equal(loo::waic(fit)$pointwise, theirs$pointwise)
  expect_equal(loo::waic(fit)$estimates, theirs$estimates)
  expect_equal(glance(fit)$waic, theirs$estimates["waic", "Estimate"])
})

test_that("loo's rows are right across blocks", {
  fit <- bayes_example("slope")
  values <- row_log_likelihood(likelihood_arguments(fit, choose_draws(fit, 1000)))
  whole <- log_lik(fit, ndraws = 1000)
  for (row in c(1, 4000, 4001, 2)) {
    expect_equal(values(list(row = row)), whole[, row])
  }
})

test_that("DIC takes the deviance at the posterior mean", {
  fit <- bayes_example("trials")
  p <- plogis(predict(fit))
  at_mean <- -2 * sum(dbinom(esoph$ncases, esoph$ncases + esoph$ncontrols, p, log = TRUE))
  expect_equal(dic(fit)$p_dic, -2 * mean(rowSums(log_lik(fit))) - at_mean)
})
