# fit_cdid() against JAGS, in effective draws a second for the worst coefficient or standard
# deviation, on one thread; then how its time grows with the clinics.
#   Rscript bench/cdid.R [jags|growth] [SEED]
# nolint start: object_usage_linter.
library(carenet)
source("bench/harness.R")
source("bench/workloads.R")
options(carenet.threads = 1, carenet.progress = FALSE)
arguments <- commandArgs(trailingOnly = TRUE)
parts <- if (length(arguments) > 0) arguments[1] else c("jags", "growth")
seed <- as.integer(c(arguments[-1], 1)[1])

fit_rows <- function(rows) {
  fit_cdid(a1c ~ age + commercial + female + ivd, rows, score, clinic, year, system, seed = 1)
}

# On sufficient statistics, with centred predictors. `outcome` is the clinics' likelihood.
jags_model <- function(outcome) {
  paste("model {
    for (j in 1:length(system)) {
      for (t in 1:2) {
        true_age[j, t] ~ dnorm(age_prior[1], age_prior[2]^-2)
        age[j, t] ~ dnorm(true_age[j, t], n[j, t] * precision[j, 2])
        for (k in 1:3) {
          share[j, t, k] ~ dbeta(1, 1)
          count[j, t, k] ~ dbin(share[j, t, k], n[j, t])
        }
      }
      for (k in 1:2) {
        precision[j, k] ~ dgamma(variance_prior[1, k], variance_prior[2, k])
        squares[j, k] ~ dgamma((n[j, 1] + n[j, 2] - 2) / 2, precision[j, k] / 2)
        m[j, k] <- b[1, k] + b[2, k] * x[j, 1] + b[3, k] * x[j, 2] + r[system[j], k] +
          b[4, k] * (true_age[j, 2] - true_age[j, 1] - centre[4]) +
          b[5, k] * (share[j, 2, 1] - share[j, 1, 1] - centre[5]) +
          b[6, k] * (share[j, 2, 2] - share[j, 1, 2] - centre[6]) +
          b[7, k] * (share[j, 2, 3] - share[j, 1, 3] - centre[7])
      }", outcome, "
    }
    for (k in 1:2) {
      for (s in 1:max(system)) { r[s, k] ~ dnorm(0, sd[2 + k]^-2) }
      for (p in 1:7) { b[p, k] ~ dnorm(location[p, k], scale[p, k]^-2) }
    }
    for (k in 1:4) { sd[k] ~ dt(0, sd_scale^-2, 3) T(0, ) }
  }")
}

integrated <- "
  noise[j] <- 1 / (n[j, 1] * precision[j, 1])
  reliability[j] <- sd[2]^2 / (sd[2]^2 + noise[j])
  before[j] ~ dnorm(m[j, 2], 1 / (sd[2]^2 + noise[j]))
  after[j] ~ dnorm(m[j, 1] + m[j, 2] + reliability[j] * (before[j] - m[j, 2]),
                   1 / (sd[1]^2 + reliability[j] * noise[j] + 1 / (n[j, 2] * precision[j, 1])))"
explicit <- "
  delta[j] ~ dnorm(m[j, 1], sd[1]^-2)
  mu[j] ~ dnorm(m[j, 2], sd[2]^-2)
  before[j] ~ dnorm(mu[j], n[j, 1] * precision[j, 1])
  after[j] ~ dnorm(mu[j] + delta[j], n[j, 2] * precision[j, 1])"

# JAGS is handed the fit's priors and summaries, and is not charged for them.
jags_data <- function(fit) {
  study <- fit$study
  priors <- fit$priors
  n <- study$outcome$counts
  field <- function(name) sapply(priors[c("change", "baseline")], sapply, `[[`, name)
  list(
    n = n, system = study$system, before = study$outcome$means[, 1],
    after = study$outcome$means[, 2], age = study$covariates[[1]]$means$age,
    squares = cbind(rowSums(study$outcome$squares), rowSums(study$covariates[[1]]$squares)),
    count = simplify2array(lapply(study$covariates[-1], function(x) round(x$means[[1]] * n))),
    x = scale(fit$predictors[, 2:3], scale = FALSE), centre = colMeans(fit$predictors),
    location = field("location"), scale = field("scale"), sd_scale = priors$sd[[1]]$scale,
    age_prior = unlist(priors$means$age[-1]),
    variance_prior = sapply(priors$variances, function(prior) c(prior$shape, prior$scale))
  )
}

# Warm-up counts, and compiling and diagnostics do not.
run_jags <- function(outcome, glm, data) {
  if (glm) {
    rjags::load.module("glm", quiet = TRUE)
    on.exit(rjags::unload.module("glm", quiet = TRUE))
  }
  start <- list(.RNG.name = "base::Mersenne-Twister", .RNG.seed = 1, sd = rep(0.1, 4))
  model <- textConnection(jags_model(outcome))
  jags <- rjags::jags.model(model, data, start, n.adapt = 0, quiet = TRUE)
  run <- timed(times = 1, function() {
    rjags::adapt(jags, 250, end.adaptation = TRUE, progress.bar = "none")
    rjags::coda.samples(jags, c("b", "sd"), 3750, progress.bar = "none")[[1]]
  })
  draws <- unclass(run$value)
  row(run$seconds, min(apply(draws, 2, posterior::ess_bulk)), draws[, "b[2,1]"])
}

row <- function(seconds, effective, effect) {
  per_second <- effective / seconds
  data.frame(seconds, effective, per_second, mean = mean(effect), sd = sd(effect))
}

if ("jags" %in% parts) {
  rows <- clinic_workload(seed = seed)
  ours <- timed(function() fit_rows(rows))
  fit <- ours$value
  data <- jags_data(fit)
  table <- rbind(
    row(ours$seconds, min(fit$mixing$ess_bulk), as.matrix(fit, "b_score")),
    run_jags(integrated, TRUE, data), run_jags(integrated, FALSE, data),
    run_jags(explicit, TRUE, data)
  )
  sampler <- c(
    "fit_cdid()", "JAGS, clinic means integrated out, glm module",
    "JAGS, clinic means integrated out", "JAGS, clinic means sampled, glm module"
  )
  cat("JAGS", format(rjags::jags.version()), "on seed", seed, "\n")
  print_table(cbind(sampler, table, ratio = table$per_second[1] / table$per_second))
}

if ("growth" %in% parts) {
  table <- do.call(rbind, lapply(c(1, 10), function(scale) {
    rows <- clinic_workload(scale, seed)
    run <- timed(function() fit_rows(rows))
    data.frame(
      clinics = as.integer(100 * scale), rows = nrow(rows), seconds = run$seconds,
      effective = min(run$value$mixing$ess_bulk)
    )
  }))
  print_table(cbind(table, growth = table$seconds / c(NA, head(table$seconds, -1))))
}
# nolint end
