# Node measures, against NetworKit and igraph.
# Usage: Rscript bench/measures.R [hospitals|equal|lattice|local|within] [scale] [seed]
# CARENET_PYTHON names a Python that has networkit and numpy.
source("bench/harness.R")
source("bench/workloads.R")
source("bench/claims-setup.R")
scale <- chosen_number(1, 1)
claims <- claims_workload(scale, seed = chosen_number(2, 2))
hospitals <- project_network(claims, hospital, patient, "geometric")

# nolint start: object_usage_linter.
# NetworKit misses paths that tie only up to rounding, so with weights a few nodes may differ.
against_networkit <- function(name, net, weighted) {
  ours <- timed(function() node_measures(net, c("closeness", "betweenness"), weighted = weighted))
  files <- c(tempfile(), tempfile())
  edges <- Matrix::summary(Matrix::triu(adjacency(net)))
  writeBin(c(rbind(edges$i - 1, edges$j - 1, 1 / edges$x)), files[1])
  python <- Sys.getenv("CARENET_PYTHON", "python3")
  system2(python, c("bench/measures.py", files, as.integer(weighted), getOption("carenet.threads")))
  peer <- readBin(files[2], "double", 1 + 2 * nrow(ours$value))
  same <- abs(peer[-1] - unlist(ours$value[-1])) <= 1e-8 * peer[-1]
  stopifnot(mean(same) > if (weighted) 0.98 else 0.9999)
  comparison(paste("closeness and betweenness:", name), ours$seconds, "NetworKit", peer[1])
}

against_igraph <- function(net, measure, peer) {
  graph <- igraph::as.igraph(net)
  ours <- timed(function() node_measures(net, measure))
  peer <- timed(function() peer(graph))
  stopifnot(all.equal(ours$value[[2]], unname(peer$value), tolerance = 1e-8))
  comparison(measure[1], ours$seconds, "igraph", peer$seconds)
}
# nolint end

comparison <- function(work, carenet, peer, seconds) {
  data.frame(work, carenet, peer, seconds, ratio = seconds / carenet)
}

cases <- list(
  hospitals = function() against_networkit("hospitals", hospitals, TRUE),
  equal = function() against_networkit("hospitals, equal weights", hospitals, FALSE),
  lattice = function() {
    lattice <- igraph::make_lattice(round(c(80, 90) * sqrt(scale)))
    igraph::E(lattice)$weight <- stats::runif(igraph::ecount(lattice), 1, 2)
    rbind(
      against_networkit("lattice", as_care_network(lattice), TRUE),
      against_networkit("lattice, equal weights", as_care_network(lattice), FALSE)
    )
  },
  local = function() {
    rbind(
      against_igraph(hospitals, "eigenvector", function(g) igraph::eigen_centrality(g)$vector),
      against_igraph(hospitals, "clustering", function(g) {
        igraph::transitivity(g, "barrat", isolates = "zero")
      }),
      against_igraph(hospitals, c("strength", "degree"), function(g) {
        igraph::degree(g)
        igraph::strength(g)
      })
    )
  },
  within = function() {
    staff <- claims[!duplicated(claims$physician), c("physician", "hospital")]
    net <- project_network(claims, "physician", "patient", "geometric", nodes = staff)
    ours <- timed(function() node_measures(net, within = "hospital"), times = 1)
    work <- sprintf("all six, %d physicians within hospitals", nrow(staff))
    comparison(work, ours$seconds, NA, NA_real_)
  }
)
print_table(do.call(rbind, lapply(cases[chosen(names(cases))], function(case) case())))
