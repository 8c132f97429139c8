# The main job at the study's size, by stage: five years of 20 million claims, 4,700 hospitals.
# Usage: Rscript bench/peer-job.R [scale] [folder that keeps the inputs]
# The linter sees neither sourced names nor bare columns.
# nolint start: object_usage_linter.
source("bench/harness.R")
source("bench/workloads.R")
library(carenet)
options(carenet.progress = FALSE)
arguments <- commandArgs(trailingOnly = TRUE)
scale <- as.numeric(c(arguments, 1)[1])

# The same hospitals and patients every year, whose claims are a new sample of one pool.
pool <- kept_input(arguments[2], paste0("peer-claims-", scale), function() {
  claims_workload(scale, seed = 3)[c("patient", "hospital")]
})
set.seed(3)
rows <- unlist(lapply(1:5, function(year) sample.int(nrow(pool), replace = TRUE)))
claims <- list2DF(c(lapply(pool, `[`, rows), list(year = rep(2007:2011, each = nrow(pool)))))
rm(pool, rows)

stages <- NULL
stage <- function(name, work) {
  megabytes <- peak_memory(function() seconds <<- system.time(work, gcFirst = FALSE)[["elapsed"]])
  stages <<- rbind(stages, data.frame(stage = name, seconds, megabytes))
  work
}
seconds <- NULL
net <- stage(
  "project_network()",
  project_network(claims, node = hospital, by = patient, period = year, weight = "geometric")
)
hospitals <- simulate_diffusion(net, seed = 3)
formula <- capable ~ factor(year) + previous(icds) + peer(capable) * position("strength") +
  (1 | region) + (1 | hospital)
panel <- stage(
  "peer_panel(), which fit_peer() repeats",
  peer_panel(formula, hospitals, net, hospital, year, subset = previous(capable) == 0)
)
fit <- stage("fit_peer()", fit_peer(formula, hospitals, net, hospital, year,
  family = binomial, subset = previous(capable) == 0
))
report <- stage("summary()", capture.output(print(summary(fit))))
profile <- stage("peer_profile()", peer_profile(fit))
file <- stage("plot(), saved as PNG", {
  ggplot2::ggsave(tempfile(fileext = ".png"), plot(profile), width = 7, height = 4.5)
})

print(net)
writeLines(report)
print(profile)
cat(nrow(claims), "claims;", nrow(panel), "rows in the model\n")
print_table(stages)
# nolint end
