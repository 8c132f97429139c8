test_that("fits recover the coefficients of the diffusion", {
  study <- diffusion_study(1500)
  truth <- attr(study$data, "coefficients")
  check <- function(outcome, formula, ...) {
    terms <- . ~ . + log1p(previous(icds)) + peer(capable) * position("strength") +
      (1 | region) + (1 | hospital)
    fit <- fit_diffusion(update(formula, terms), study, ...)
    z <- (fixef(fit)[rownames(truth)] - truth[, outcome]) / sqrt(diag(vcov(fit))[rownames(truth)])
    expect_lt(max(abs(z)), 3)
  }
  check("adoption", capable ~ 1, family = binomial, subset = previous(capable) == 0 & !isolate())
  check("referrals", icds ~ offset(log(patients)), family = poisson, subset = capable == 0)
})

test_that("the panel has the network's nodes and periods", {
  network <- ragged_study(1)$network
  hospitals <- simulate_diffusion(network, seed = 1)
  expect_equal(unname(hospitals[c("hospital", "year")]), unname(network_nodes(network)))
  expect_identical(simulate_diffusion(network, seed = 1), hospitals)
})
