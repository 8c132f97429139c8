# Simulation-based calibration of the random-slope logistic model: with parameters drawn from the
# prior and data from them, each parameter's rank among its posterior draws must be uniform.
# Small hospitals use exact gradients, and large ones the surrogate.
#   Rscript validation/bayes-calibration.R [data sets]
# nolint start: object_usage_linter.
library(carenet)
source("bench/harness.R")
options(carenet.progress = FALSE, carenet.threads = 1)
count <- as.integer(c(commandArgs(trailingOnly = TRUE), 400)[1])
prior <- list(
  b_Intercept = prior_normal(-1.5, 0.5),
  b = prior_normal(0, 0.5),
  sd = prior_normal(0, 0.7),
  cor = prior_lkj(2)
)
variables <- c(
  "b_Intercept",
  "b_risk",
  "b_chf",
  "sd_hospital__Intercept",
  "sd_hospital__chf",
  "cor_hospital__Intercept__chf",
  "r_hospital[1,Intercept]",
  "r_hospital[1,chf]"
)

ranks <- function(seed, hospitals, cases) {
  set.seed(seed)
  beta <- rnorm(3, c(-1.5, 0, 0), 0.5)
  sd <- abs(rnorm(2, 0, 0.7))
  cor <- 2 * rbeta(1, 2, 2) - 1
  effects <- matrix(rnorm(2 * hospitals), hospitals) %*%
    chol(outer(sd, sd) * matrix(c(1, cor, cor, 1), 2))
  rows <- hospitals * cases
  data <- data.frame(hospital = seq_len(hospitals), risk = rnorm(rows), chf = rbinom(rows, 1, 0.3))
  p <- with(
    data,
    plogis(beta[1] + effects[hospital, 1] + beta[2] * risk + (beta[3] + effects[hospital, 2]) * chf)
  )
  data$died <- rbinom(rows, 1, p)
  fit <- suppressWarnings(fit_bayes(
    died ~ risk + chf + (1 + chf | hospital),
    data,
    binomial,
    prior,
    chains = 1,
    iter = 695,
    warmup = 200,
    thin = 5,
    seed = seed
  ))
  truth <- c(beta, sd, cor, effects[1, ])
  c(
    rowSums(t(as.matrix(fit, variables)) < truth),
    deviance = sum(fit$deviance$draws < -2 * sum(dbinom(data$died, 1, p, log = TRUE))),
    surrogate = fit$sampler$surrogate
  )
}

designs <- list(`40 hospitals of 5` = c(40, 5), `10 hospitals of 150` = c(10, 150))
p_values <- lapply(names(designs), function(name) {
  found <- sapply(seq_len(count), ranks, designs[[name]][1], designs[[name]][2])
  cat(sprintf(
    "%s: the surrogate steered %.0f%% of the fits.\n",
    name,
    100 * mean(found["surrogate", ])
  ))
  apply(found[c(variables, "deviance"), ], 1, function(rank) {
    chisq.test(tabulate(rank %/% 5 + 1, 20))$p.value
  })
})
names(p_values) <- names(designs)
print_table(data.frame(quantity = names(p_values[[1]]), p_values, check.names = FALSE))
stopifnot(min(unlist(p_values)) > 0.01 / length(unlist(p_values)))
# nolint end
