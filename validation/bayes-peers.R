# fit_bayes() against rstanarm and JAGS under the same priors, and against the reference posterior
# of the mortality workload. Gaps are in Monte Carlo standard errors of the difference.
#   Rscript validation/bayes-peers.R DATA [rstanarm|jags|reference]     (DATA holds medpar.csv)
# nolint start: object_usage_linter.
library(carenet)
source("bench/harness.R")
source("bench/workloads.R")
options(carenet.progress = FALSE)
parts <- commandArgs(trailingOnly = TRUE)[-1]
if (length(parts) == 0) {
  parts <- c("rstanarm", "jags", "reference")
}
medpar <- read.csv(file.path(commandArgs(trailingOnly = TRUE)[1], "medpar.csv"))

# `theirs` is a matrix of one chain's draws, with columns in the order of our summary.
gaps <- function(name, peer, fit, theirs) {
  measure <- function(x) c(mean(x), sd(x), posterior::mcse_mean(x), posterior::mcse_sd(x))
  ours <- apply(as.array(fit, fit$main), 3, measure)
  theirs <- apply(theirs, 2, measure)
  gap <- abs(ours[1:2, ] - theirs[1:2, ]) / sqrt(ours[3:4, ]^2 + theirs[3:4, ]^2)
  data.frame(
    model = name,
    peer = peer,
    parameters = ncol(ours),
    `largest gap in a mean` = max(gap[1, ]),
    `in a standard deviation` = max(gap[2, ]),
    check.names = FALSE
  )
}

# For a lone intercept, rstanarm's decov() is an exponential prior on its standard deviation.
against_rstanarm <- function(name, formula, data, family) {
  prior <- list(Intercept = prior_normal(0, 5), b = prior_normal(0, 2), sd = prior_exponential(1))
  fit <- fit_bayes(formula, data, family, prior, seed = 1)
  peer <- rstanarm::stan_glmer(
    formula,
    data,
    family,
    prior = rstanarm::normal(0, 2),
    prior_intercept = rstanarm::normal(0, 5),
    chains = 1,
    iter = 1300,
    warmup = 300,
    seed = 1,
    refresh = 0,
    adapt_delta = 0.9
  )
  draws <- as.matrix(peer)
  variances <- draws[, sprintf("Sigma[%s:(Intercept),(Intercept)]", names(fit$model$groups))]
  gaps(name, "rstanarm", fit, cbind(draws[, names(fixef(fit))], sqrt(variances)))
}

# One factor with one or two effects. Every prior is normal with this `scale`, or LKJ(2).
against_jags <- function(name, formula, data, family, likelihood, scale, iterations) {
  normal <- prior_normal(0, scale)
  prior <- list(
    b_Intercept = normal,
    b = normal,
    sd = normal,
    sigma = normal,
    overdispersion = normal
  )
  extra <- switch(family$family, gaussian = "sigma", negative_binomial = "overdispersion")
  fit <- fit_bayes(formula, data, family, prior[c("b_Intercept", "b", "sd", extra)], seed = 1)
  model <- fit$model
  z <- model$groups[[1]]$terms[[1]]$z
  # Effects are centred on their coefficients, which JAGS needs to mix.
  own <- match(colnames(z), colnames(model$x))
  x <- model$x
  x[, own] <- 0
  code <- paste(
    "model { for (i in 1:length(y)) {",
    "eta[i] <- inprod(x[i, ], beta) + inprod(z[i, ], b[level[i], ])",
    likelihood,
    "}",
    "for (j in 1:levels) { b[j, 1] ~ dnorm(beta[1], sd[1]^-2)",
    if (ncol(z) == 2) {
      "b[j, 2] ~ dnorm(beta[own] + cor * sd[2] / sd[1] * (b[j, 1] - beta[1]),
        1 / (sd[2]^2 * (1 - cor^2)))"
    },
    "} for (k in 1:length(x[1, ])) { beta[k] ~ dnorm(0, scale^-2) }",
    "for (k in 1:2) { sd[k] ~ dnorm(0, scale^-2) T(0, ) }",
    "half ~ dbeta(2, 2)",
    "cor <- 2 * half - 1",
    "extra ~ dnorm(0, scale^-2) T(0, ) }",
    sep = "\n"
  )
  data <- list(
    y = model$outcome,
    x = x,
    z = z,
    level = model$groups[[1]]$codes,
    levels = model$groups[[1]]$count,
    scale = scale,
    own = own[-1]
  )
  start <- list(
    beta = unname(fixef(fit)),
    sd = c(1, 1),
    extra = 1,
    .RNG.name = "base::Mersenne-Twister",
    .RNG.seed = 1
  )
  sampler <- rjags::jags.model(
    textConnection(code),
    data[lengths(data) > 0],
    start,
    n.adapt = 1000,
    quiet = TRUE
  )
  draws <- rjags::coda.samples(
    sampler,
    c("beta", "sd", "cor", "extra"),
    iterations,
    progress.bar = "none"
  )[[1]]
  if (identical(extra, "overdispersion")) {
    fit$draws[, , "shape"] <- fit$draws[, , "shape"]^-0.5
  }
  columns <- c(
    sprintf("beta[%d]", seq_len(ncol(x))),
    sprintf("sd[%d]", seq_len(ncol(z))),
    if (ncol(z) == 2) "cor",
    if (!is.null(extra)) "extra"
  )
  gaps(name, "JAGS", fit, unclass(draws)[, columns])
}

herds <- cbind(incidence, size - incidence) ~ period + (1 | herd)
ticks <- transform(lme4::grouseticks, height = cHEIGHT / 40)
epilepsy <- transform(MASS::epil, time = period - 2.5, treated = (trt != "placebo") - 0.5)
report <- function(...) {
  table <- rbind(...)
  print_table(table)
  stopifnot(max(table[4:5]) < 4)
}

if ("rstanarm" %in% parts) {
  report(
    against_rstanarm(
      "medpar deaths, logit",
      died ~ age80 + factor(type) + (1 | provnum),
      medpar,
      binomial()
    ),
    against_rstanarm("cbpp, probit", herds, lme4::cbpp, binomial("probit")),
    against_rstanarm("cbpp, cloglog", herds, lme4::cbpp, binomial("cloglog")),
    against_rstanarm(
      "grouseticks, Poisson, nested",
      TICKS ~ YEAR + height + (1 | BROOD) + (1 | LOCATION),
      ticks,
      poisson()
    ),
    against_rstanarm(
      "VerbAgg, logit, crossed",
      r2 ~ Gender + (1 | id) + (1 | item),
      droplevels(subset(lme4::VerbAgg, as.integer(id) <= 40)),
      binomial()
    )
  )
}

if ("jags" %in% parts) {
  report(
    against_jags(
      "sleepstudy, Gaussian, slope",
      Reaction ~ Days + (Days | Subject),
      lme4::sleepstudy,
      gaussian(),
      "y[i] ~ dnorm(eta[i], extra^-2)",
      300,
      8000
    ),
    against_jags(
      "epil, Poisson, slope",
      y ~ lbase + treated + time + (time | subject),
      epilepsy,
      poisson(),
      "y[i] ~ dpois(exp(eta[i]))",
      2,
      4000
    ),
    against_jags(
      "epil, negative binomial",
      y ~ lbase + treated + time + (1 | subject),
      epilepsy,
      negative_binomial(),
      "y[i] ~ dnegbin(1 / (1 + extra^2 * exp(eta[i])), extra^-2)",
      2,
      3000
    )
  )
}

if ("reference" %in% parts) {
  prior <- list(
    b_Intercept = prior_normal(0, 10),
    b = prior_normal(0, 2.5),
    sd = prior_normal(0, 1)
  )
  fit <- fit_bayes(mortality_formula, mortality_workload(), binomial, prior, seed = 1)
  ours <- tidy(fit)[c(1, 2, 6, 7, 12:14), ]
  means <- c(-4.51, 0.149, 0.386, 0.934, 0.351, 0.272, 0.557)
  sds <- c(0.133, 0.047, 0.021, 0.060, 0.038, 0.069, 0.209)
  print_table(data.frame(
    ours[1:3],
    `reference mean` = means,
    `reference sd` = sds,
    check.names = FALSE
  ))
  stopifnot(
    abs(ours$estimate - means) < 0.1 * sds,
    abs(ours$std.error / sds - 1) < 0.07
  )
}
# nolint end
