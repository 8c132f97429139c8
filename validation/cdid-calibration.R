# Simulation-based calibration of fit_cdid(): with parameters drawn from the prior and data from the
# model, each true value's rank among its posterior draws is uniform.
#   Rscript validation/cdid-calibration.R [DATA SETS]
library(carenet)
source("bench/harness.R")
replicates <- as.integer(c(commandArgs(trailingOnly = TRUE), 1000)[1])

normal <- prior_normal(0, 1)
predictors <- c("Intercept", "score", "score_before", "age", "payer2", "payer3")
coefficients <- sapply(predictors, function(name) normal, simplify = FALSE)
prior <- cdid_prior(
  change = coefficients, baseline = coefficients, means = normal,
  variances = list(y = prior_inverse_gamma(4, 3), age = prior_inverse_gamma(3, 4)),
  sd = list(
    clinic_change = prior_normal(0, 0.5), clinic_baseline = prior_exponential(2),
    system_change = prior_student_t(3, 0, 0.4), system_baseline = prior_uniform(1)
  )
)

one_ranking <- function(seed, clinics = 16, systems = 4) {
  set.seed(seed)
  system <- rep_len(seq_len(systems), clinics)
  cell <- rep(seq_len(2 * clinics), sample(10, 2 * clinics, TRUE))
  clinic <- rep(seq_len(clinics), 2)[cell]
  after <- cell > clinics
  score <- rnorm(2 * clinics)
  age <- rnorm(2 * clinics)
  payer <- prop.table(matrix(rexp(6 * clinics), ncol = 3), 1)
  first <- seq_len(clinics)
  change <- function(x) x[-first] - x[first]
  x <- cbind(1, change(score), score[first], change(age), change(payer[, 2]), change(payer[, 3]))
  b <- matrix(rnorm(12), 6)
  sds <- c(abs(rnorm(1, 0, 0.5)), rexp(1, 2), abs(0.4 * rt(1, 3)), runif(1))
  own <- matrix(rnorm(2 * clinics, 0, rep(sds[1:2], each = clinics)), clinics)
  shared <- matrix(rnorm(2 * systems, 0, rep(sds[3:4], each = systems)), systems)
  means <- x %*% b + own + shared[system, ]
  sigma <- rgamma(clinics, 4, 3)^-0.5
  rows <- data.frame(
    clinic, after, system = system[clinic], score = score[cell],
    y = rnorm(length(cell), means[clinic, 2] + after * means[clinic, 1], sigma[clinic]),
    age = rnorm(length(cell), age[cell], (rgamma(clinics, 3, 4)^-0.5)[clinic]),
    payer = factor(vapply(cell, function(cell) sample(3, 1, prob = payer[cell, ]), 0L))
  )
  fit <- suppressWarnings(suppressMessages(fit_cdid(
    y ~ age + payer, rows, "score", "clinic", "after", "system",
    prior = prior, chains = 1, warmup = 200, iter = 200 + 99 * 30, thin = 30, keep_effects = TRUE
  )))
  effects <- paste0("r_", c("clinic", "clinic__baseline", "system", "system__baseline"))
  draws <- as.matrix(fit, c(fit$main, paste0(effects, "[1,Intercept]"), "sigma[1]"))
  truth <- c(b, sds, own[1, ], shared[1, ], sigma[1])
  # The deviance depends on the data, so it also catches a sampler that ignores them.
  fitted <- means[clinic, 2] + after * means[clinic, 1]
  deviance <- -2 * sum(dnorm(rows$y, fitted, sigma[clinic], log = TRUE))
  c(rowSums(t(draws) < truth), deviance = sum(fit$deviance$draws < deviance))
}

ranks <- sapply(seq_len(replicates), one_ranking)
p_values <- apply(ranks, 1, function(rank) chisq.test(tabulate(rank %/% 10 + 1, 10))$p.value)
print_table(data.frame(
  variable = rownames(ranks), mean_rank = rowMeans(ranks),
  central_90 = rowMeans(ranks >= 5 & ranks < 95), p_value = p_values
))
stopifnot(p.adjust(p_values, "holm") > 0.01)
