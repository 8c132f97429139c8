# `fit_mixed()` against glmm, the fastest peer on large models, and against lme4 on small ones.
# Usage: Rscript bench/mixed.R [SEED]. CARENET_PYTHON names a Python that has glmm and pandas.
library(carenet)
source("bench/harness.R")
source("bench/mixed-models.R")
seed <- as.integer(c(commandArgs(trailingOnly = TRUE), 11)[1])

run_glmm <- function(model, data) {
  if (model$family == "poisson") {
    data$exposure <- log(1000 * data$patients)
  }
  factors <- names(Filter(is.factor, data))
  # glmm sorts a factor's levels as text.
  data[factors] <- lapply(data[factors], function(column) sprintf("v%05d", as.integer(column)))
  file <- tempfile(fileext = ".csv")
  utils::write.csv(data, file, row.names = FALSE)
  formula <- sub("offset(log(1000 * patients)) + ", "", deparse1(model$formula), fixed = TRUE)
  # glmm is up to 18 times faster when the factor with the most levels comes first.
  formula <- sub(
    "(1 | region) + (1 | hospital)",
    "(1 | hospital) + (1 | region)",
    formula,
    fixed = TRUE
  )
  values <- scan(
    quiet = TRUE,
    text = system2(
      Sys.getenv("CARENET_PYTHON", "python3"),
      shQuote(c("bench/mixed.py", file, formula, model$family, "exposure", factors)),
      stdout = TRUE,
      env = c("RAYON_NUM_THREADS=1", "OMP_NUM_THREADS=1")
    )
  )
  list(seconds = values[1], log_lik = values[2], table = matrix(values[-(1:2)], ncol = 2))
}

large <- lapply(names(mixed_models), function(name) {
  model <- mixed_models[[name]]
  data <- model$make(1, seed)
  peer <- run_glmm(model, data)
  ours <- timed(function() fit_workload(model, data, nAGQ = 1), 5)
  errors <- sqrt(diag(vcov(ours$value)))
  seconds <- function(...) timed(function() fit_workload(model, data, ...))$seconds
  data.frame(
    model = name,
    glmm = peer$seconds,
    Laplace = ours$seconds,
    ratio = peer$seconds / ours$seconds,
    `two threads` = seconds(2, nAGQ = 1),
    default = seconds(1),
    `default, two threads` = seconds(2),
    `log-likelihood gain` = sprintf("%.0e", logLik(ours$value) - peer$log_lik),
    `estimates differ, in SEs` = sprintf(
      "%.0e",
      max(abs(fixef(ours$value) - peer$table[, 1]) / errors)
    ),
    `SEs differ` = sprintf("%.0e", max(abs(peer$table[, 2] / errors - 1))),
    check.names = FALSE
  )
})
print_table(do.call(rbind, large))

small_models <- list(
  sleepstudy = list(Reaction ~ Days + (Days | Subject), lme4::sleepstudy),
  Penicillin = list(diameter ~ (1 | plate) + (1 | sample), lme4::Penicillin),
  Pastes = list(strength ~ (1 | batch / cask), lme4::Pastes),
  cbpp = list(cbind(incidence, size - incidence) ~ period + (1 | herd), lme4::cbpp, binomial),
  grouseticks = list(TICKS ~ YEAR + scale(HEIGHT) + (1 | BROOD), lme4::grouseticks, poisson)
)
options(carenet.threads = 1)
small <- lapply(names(small_models), function(name) {
  model <- small_models[[name]]
  lme4_fit <- if (length(model) == 2) lme4::lmer else lme4::glmer
  # Each side loads its code before the clock starts.
  time_fit <- function(fit) {
    work <- function() vcov(do.call(fit, model))
    work()
    1000 * timed(work, 7)$seconds
  }
  times <- c(time_fit(lme4_fit), time_fit(fit_mixed))
  data.frame(
    model = name,
    `lme4 (ms)` = times[1],
    `default (ms)` = times[2],
    ratio = times[1] / times[2],
    check.names = FALSE
  )
})
print_table(do.call(rbind, small))
cat("lme4", format(utils::packageVersion("lme4")), "\n")
