# Building the panel of the adoption model over five years, against sparse-Matrix code.
# Usage: Rscript bench/peer-panel.R [threads] [folder that keeps the inputs]
# The linter sees neither sourced names nor bare columns.
# nolint start: object_usage_linter.
source("bench/harness.R")
source("bench/workloads.R")
library(carenet)
arguments <- commandArgs(trailingOnly = TRUE)
options(carenet.progress = FALSE, carenet.threads = as.numeric(c(arguments, 1)[1]))
years <- 2007:2011

# The years share one projection's ties, with weights of their own. A few rows are absent.
yearly_study <- function(ties) {
  matrices <- lapply(setNames(years, years), function(year) {
    ties@x <- ties@x * runif(length(ties@x), 0.5, 1.5)
    ties
  })
  data <- expand.grid(id = as.integer(rownames(ties)), year = years, KEEP.OUT.ATTRS = FALSE)
  data <- data[runif(nrow(data)) < 0.98, ]
  data$capable <- rbinom(nrow(data), 1, 0.25)
  data$icds <- rpois(nrow(data), 6)
  list(data = data, matrices = matrices)
}

with_carenet <- function(data, net) {
  suppressMessages(peer_panel(
    capable ~ previous(icds) + position("strength") *
      (peer(capable) + peer(icds, among = capable == 1) + peer(icds, among = capable == 0)),
    data, net, id, year,
    subset = previous(capable) == 0
  ))
}

# One product a year gives every sum. The node ids come ready as integers.
with_matrix <- function(data, matrices, ids, multiply) {
  rows <- split(seq_len(nrow(data)), data$year)
  parts <- lapply(seq_along(years)[-1], function(step) {
    before <- rows[[step - 1]]
    node <- match(data$id[before], ids)
    q <- data$capable[before]
    z <- data$icds[before]
    values <- matrix(0, length(ids), 5)
    values[, 1] <- 1
    values[node, -1] <- c(q, 1 - q, q * z, (1 - q) * z)
    sums <- as.matrix(multiply(matrices[[step - 1]], values))
    dimnames(sums) <- NULL
    earlier <- match(data$id[rows[[step]]], data$id[before])
    kept <- which(q[earlier] == 0)
    own <- node[earlier[kept]]
    sums <- sums[own, ]
    strength <- sums[, 1]
    isolates <- which(strength == 0)
    sums[isolates, ] <- rep(colSums(values), each = length(isolates)) - values[own[isolates], ]
    ratio <- function(top, bottom) replace(top / bottom, bottom == 0, 0)
    list(
      row = rows[[step]][kept], previous_icds = z[earlier[kept]], position_strength = strength,
      peer_capable = sums[, 2] / (sums[, 2] + sums[, 3]),
      peer_icds_among_capable_1 = ratio(sums[, 4], sums[, 2]),
      peer_icds_among_capable_0 = ratio(sums[, 5], sums[, 3]), isolate = as.numeric(strength == 0)
    )
  })
  columns <- do.call(Map, c(list(c), parts))
  complete <- !is.na(columns$peer_capable)
  columns <- lapply(columns, `[`, complete)
  list2DF(c(lapply(data[c("id", "year", "capable")], `[`, columns$row), columns[-1]))
}

projections <- kept_input(arguments[2], "peer-projections", function() {
  claims <- claims_workload(seed = 3)
  lapply(c("hospital", "physician"), function(node) {
    net <- project_network(claims, all_of(node), patient, weight = "geometric")
    Matrix::forceSymmetric(adjacency(net))
  })
})
results <- lapply(projections, function(ties) {
  set.seed(3)
  study <- yearly_study(ties)
  net <- as_care_network(study$matrices)
  ids <- as.integer(rownames(ties))
  ours <- timed(function() with_carenet(study$data, net))
  full <- lapply(study$matrices[-5], methods::as, "generalMatrix")
  peers <- list(
    timed(function() with_matrix(study$data, study$matrices, ids, `%*%`)),
    timed(function() with_matrix(study$data, full, ids, `%*%`)),
    timed(function() with_matrix(study$data, full, ids, Matrix::crossprod))
  )
  columns <- names(ours$value)
  stopifnot(all.equal(as.list(ours$value)[columns], as.list(peers[[1]]$value)[columns]))
  seconds <- vapply(peers, `[[`, 0, "seconds")
  data.frame(
    nodes = length(ids), edges = length(ties@x), carenet = ours$seconds, symmetric = seconds[1],
    general = seconds[2], crossprod = seconds[3], ratio = min(seconds) / ours$seconds
  )
})
cat("Matrix", format(packageVersion("Matrix")), "with", getOption("carenet.threads"), "thread(s)\n")
print_table(do.call(rbind, results))
# nolint end
