# Coverage of fit_gee()'s 95% intervals with few or unequal clusters. Both true effects are zero.
# Usage: Rscript validation/gee-coverage.R [REPLICATES]
library(carenet)
source("bench/harness.R")
options(carenet.progress = interactive())
replicates <- as.integer(c(commandArgs(trailingOnly = TRUE), 1000)[1])

# `spread` is the standard deviation of the clusters' log sizes.
generate <- function(clusters, size, spread, risk) {
  sizes <- ceiling(pmin(size * stats::rlnorm(clusters, 0, spread), 300))
  id <- rep(seq_len(clusters), sizes)
  chance <- stats::plogis(stats::qlogis(risk) + stats::rnorm(clusters, 0, 0.4)[id])
  data.frame(
    id,
    treated = id %% 2,
    volume = sequence(sizes),
    died = stats::rbinom(length(id), 1, chance)
  )
}
kinds <- c("sandwich", "auto")
methods <- lapply(stats::setNames(kinds, kinds), function(kind) {
  function(data) {
    tidy(fit_gee(died ~ treated + volume, data, "id", binomial, std.err = kind), conf.int = TRUE)
  }
})
grid <- data.frame(
  clusters = c(10, 30, 60, 300, 1334),
  size = c(40, 20, 20, 3.7, 3.7),
  spread = c(0.5, 1, 0.3, 1.5, 1.5),
  risk = c(0.3, 0.3, 0.3, 0.05, 0.05)
)
study <- simulation_study(generate, methods, grid, replicates, c(treated = 0, volume = 0), seed = 1)
pairs <- matrix(sprintf("%.1f", 100 * study$coverage), 2)
cells <- matrix(paste(pairs[1, ], pairs[2, ], sep = ", "), ncol = length(kinds), byrow = TRUE)
print_table(cbind(grid, stats::setNames(as.data.frame(cells), kinds)))
stopifnot(study$failed == 0, study$coverage[study$method == "auto"] > 0.92)
