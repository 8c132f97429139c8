# simulation_study() and the bootstrap give identical results on every future plan, among them a
# cluster of workers on loopback, which this script starts and stops.
#   Rscript validation/workers.R
library(carenet)
options(carenet.progress = FALSE)

generate <- function(clinics) {
  data <- data.frame(clinic = rep(seq_len(clinics), 10), x = rnorm(10 * clinics))
  cbind(data, y = rbinom(nrow(data), 1, plogis(data$x + rnorm(clinics)[data$clinic])))
}
model <- function(data) fit_mixed(y ~ x + (1 | clinic), data, binomial)
set.seed(1)
fit <- model(generate(40))

work <- function() {
  set.seed(2)
  list(
    study = simulation_study(generate, model, list(clinics = c(20, 40)), 50, c(x = 1), seed = 1),
    seeded = confint(fit, method = "boot", nsim = 100, seed = 1),
    unseeded = confint(fit, method = "boot", nsim = 100)
  )
}

expected <- work()
check <- function(name, ...) {
  future::plan(...)
  on.exit(future::plan("sequential"))
  stopifnot(future::value(future::future(Sys.getpid())) != Sys.getpid())
  stopifnot(identical(work(), expected))
  cat(name, "gives identical results\n")
}
cluster <- parallelly::makeClusterPSOCK(3, master = "127.0.0.1")
tryCatch(check("cluster", "cluster", workers = cluster), finally = parallel::stopCluster(cluster))
check("multisession", "multisession", workers = 2)
if (future::supportsMulticore()) check("multicore", "multicore", workers = 2)
