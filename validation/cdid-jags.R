# fit_cdid() against JAGS, with the same priors and nothing integrated out. The clinics are small
# and the covariates strong, so that the latent means and shares matter. JAGS's random effects are
# non-centred: otherwise it sticks near a standard deviation of zero, and understates its error.
#   Rscript validation/cdid-jags.R
library(carenet)
options(carenet.progress = FALSE)
source("bench/harness.R")

set.seed(1)
clinics <- 30
system <- sort(rep_len(1:6, clinics))
cell <- rep(seq_len(2 * clinics), sample(c(1, 4:20), 2 * clinics, TRUE))
clinic <- rep(seq_len(clinics), 2)[cell]
after <- as.numeric(cell > clinics)
pair <- function(draw, ...) matrix(draw(2 * clinics, ...), clinics)
score <- pair(rnorm)
income <- pair(rnorm)
age <- pair(rnorm, 0, 0.7)
female <- pair(rbeta, 2, 2)
payer <- prop.table(matrix(rgamma(6 * clinics, 2), ncol = 3), 1)
change <- function(x) x[, 2] - x[, 1]
x <- cbind(
  1, change(score), score[, 1], change(age), change(female), change(matrix(payer[, 2], clinics)),
  change(matrix(payer[, 3], clinics)), change(income)
)
effects <- function() rnorm(6, 0, 0.4)[system] + rnorm(clinics, 0, 0.4)
baseline <- x %*% c(5, 0.2, 0.3, 0.3, -0.5, 0, 0.5, 0) + effects()
shift <- x %*% c(0.3, -0.4, 0.1, 0.6, 1, -1, 0.5, 0.2) + effects()
sigma <- runif(clinics, 0.6, 1.4)
rows <- data.frame(
  clinic, system = system[clinic], after, score = score[cell], income = income[cell],
  y = rnorm(length(cell), baseline[clinic] + after * shift[clinic], sigma[clinic]),
  age = rnorm(length(cell), age[cell]), female = rbinom(length(cell), 1, female[cell]),
  payer = factor(vapply(cell, function(cell) sample(3, 1, prob = payer[cell, ]), 0L))
)
fit <- fit_cdid(y ~ age + female + payer + income, rows, score, clinic, after, system,
  iter = 20000, thin = 2, seed = 1, keep_effects = TRUE
)

model <- "model {
  for (i in 1:length(replicated)) {
    squares[i, 1] ~ dgamma(df[i] / 2, precision[replicated[i]] / 2)
    squares[i, 2] ~ dgamma(df[i] / 2, age_precision[replicated[i]] / 2)
  }
  outcome_deviance <- sum(misfit) + inprod(squares[, 1], precision[replicated])
  for (j in 1:length(system)) {
    for (p in 1:2) {
      fitted[j, p] <- mu[j] + (p - 1) * delta[j]
      y[j, p] ~ dnorm(fitted[j, p], n[j, p] * precision[j])
      misfit[j, p] <- n[j, p] * (log(6.283185307 / precision[j]) +
        precision[j] * (y[j, p] - fitted[j, p])^2)
      age[j, p] ~ dnorm(true_age[j, p], n[j, p] * age_precision[j])
      female[j, p] ~ dbin(true_female[j, p], n[j, p])
      payer[j, p, ] ~ dmulti(true_payer[j, p, ], n[j, p])
      true_age[j, p] ~ dnorm(age_prior[1], age_prior[2]^-2)
      true_female[j, p] ~ dbeta(1, 1)
      # A uniform Dirichlet, by breaking a stick.
      first[j, p] ~ dbeta(1, 2)
      second[j, p] ~ dbeta(1, 1)
      true_payer[j, p, 1] <- first[j, p]
      true_payer[j, p, 2] <- (1 - first[j, p]) * second[j, p]
      true_payer[j, p, 3] <- (1 - first[j, p]) * (1 - second[j, p])
    }
    x[j, 1:8] <- c(1, score[j, 2] - score[j, 1], score[j, 1], true_age[j, 2] - true_age[j, 1],
                   true_female[j, 2] - true_female[j, 1], true_payer[j, 2, 2] - true_payer[j, 1, 2],
                   true_payer[j, 2, 3] - true_payer[j, 1, 3], income[j, 2] - income[j, 1]) - centre
    for (side in 1:2) { e[j, side] ~ dnorm(0, 1) }
    delta[j] <- inprod(x[j, ], b[, 1]) + r[system[j], 1] + sd[1] * e[j, 1]
    mu[j] <- inprod(x[j, ], b[, 2]) + r[system[j], 2] + sd[2] * e[j, 2]
    precision[j] ~ dgamma(variance_prior[1, 1], variance_prior[2, 1])
    age_precision[j] ~ dgamma(variance_prior[1, 2], variance_prior[2, 2])
  }
  for (side in 1:2) {
    for (s in 1:max(system)) {
      u[s, side] ~ dnorm(0, 1)
      r[s, side] <- sd[2 + side] * u[s, side]
    }
    for (k in 1:8) { b[k, side] ~ dnorm(location[k, side], scale[k, side]^-2) }
    intercept[side] <- b[1, side] - inprod(centre, b[, side])
  }
  for (k in 1:4) { sd[k] ~ dt(0, sd_scale^-2, 3) T(0, ) }
}"
priors <- fit$priors
field <- function(name) sapply(priors[c("change", "baseline")], sapply, `[[`, name)
by_cell <- function(x, f) tapply(x, list(clinic, after), f)
squares <- function(x) rowSums(by_cell(x, function(x) sum((x - mean(x))^2)))
n <- by_cell(rows$y, length)
df <- rowSums(n) - 2
data <- list(
  y = by_cell(rows$y, mean), age = by_cell(rows$age, mean), female = by_cell(rows$female, sum),
  payer = unclass(table(clinic, after, rows$payer)), n = n, replicated = which(df > 0),
  df = df[df > 0], squares = cbind(squares(rows$y), squares(rows$age))[df > 0, ],
  system = system, score = score, income = income, location = field("location"),
  scale = field("scale"), centre = c(0, colMeans(fit$predictors)[-1]),
  sd_scale = priors$sd[[1]]$scale, age_prior = unlist(priors$means$age[-1]),
  variance_prior = sapply(priors$variances, function(prior) c(prior$shape, prior$scale))
)
rjags::load.module("glm", quiet = TRUE)
seeds <- lapply(1:4, function(seed) list(.RNG.name = "base::Mersenne-Twister", .RNG.seed = seed))
jags <- rjags::jags.model(textConnection(model), data, seeds, n.chains = 4, quiet = TRUE)
update(jags, 1000, progress.bar = "none")
watched <- c("b", "intercept", "sd", "r", "precision", "delta", "outcome_deviance")
theirs <- rjags::coda.samples(jags, watched, 8000, progress.bar = "none")
theirs <- unclass(posterior::as_draws_array(theirs))
theirs[, , "precision[1]"] <- theirs[, , "precision[1]"]^-0.5

pairs <- c(
  "intercept[1]", sprintf("b[%d,1]", 2:8), "intercept[2]", sprintf("b[%d,2]", 2:8),
  sprintf("sd[%d]", 1:4), "r[1,1]", "r[1,2]", "precision[1]", "outcome_deviance"
)
names(pairs) <- c(
  fit$main, "r_system[1,Intercept]", "r_system__baseline[1,Intercept]", "sigma[1]", "deviance"
)
# A statistic's difference between the samplers, in Monte Carlo standard errors.
gap <- function(a, b, statistic, error, ...) {
  unname((statistic(a, ...) - statistic(b, ...)) / sqrt(error(a, ...)^2 + error(b, ...)^2))
}
table <- do.call(rbind, lapply(names(pairs), function(name) {
  a <- if (name == "deviance") fit$deviance$draws else fit$draws[, , name]
  b <- theirs[, , pairs[[name]]]
  data.frame(
    variable = name, mean = mean(a), jags_mean = mean(b), sd = sd(a), jags_sd = sd(b),
    jags_ess = posterior::ess_bulk(b),
    z_mean = gap(a, b, mean, posterior::mcse_mean),
    z_lower = gap(a, b, quantile, posterior::mcse_quantile, probs = 0.025),
    z_upper = gap(a, b, quantile, posterior::mcse_quantile, probs = 0.975)
  )
}))
print_table(table)
z <- unlist(table[c("z_mean", "z_lower", "z_upper")])
changes <- theirs[, , sprintf("delta[%d]", seq_len(clinics))]
changes <- apply(changes, 3, function(x) c(mean(x), sd(x)))
distance <- abs(fit$clinics$change - changes[1, ]) / changes[2, ]
cat(sprintf("Largest of %d gaps: %.2f Monte Carlo standard errors\n", length(z), max(abs(z))))
cat(sprintf("Largest gap in a clinic's change: %.3f posterior SDs\n", max(distance)))
stopifnot(abs(z) < 4, distance < 0.05, abs(fit$clinics$change_sd / changes[2, ] - 1) < 0.05)
