# References for the ERGM tests, written from the definitions. validation/ uses them too.

dyads_of <- function(size) which(upper.tri(diag(size)), arr.ind = TRUE)

# Nodes with a specialty and an age, and ties that are likelier within a specialty.
homophilous_network <- function(size, seed, intercept = -1.5, spread = 0) {
  set.seed(seed)
  nodes <- data.frame(
    id = seq_len(size), specialty = rep_len(c("a", "b", "c"), size), age = round(rnorm(size, 50, 8))
  )
  pairs <- dyads_of(size)
  activity <- rnorm(size, 0, spread)
  alike <- nodes$specialty[pairs[, 1]] == nodes$specialty[pairs[, 2]]
  log_odds <- intercept + alike + activity[pairs[, 1]] + activity[pairs[, 2]]
  tied <- runif(nrow(pairs)) < plogis(log_odds)
  as_care_network(data.frame(from = pairs[tied, 1], to = pairs[tied, 2]), nodes = nodes)
}

# A row for each dyad, with its ends' attributes.
dyad_table <- function(net) {
  nodes <- network_nodes(net)
  pairs <- dyads_of(nrow(nodes))
  data.frame(tie = adjacency(net)[pairs] > 0, i = nodes[pairs[, 1], ], j = nodes[pairs[, 2], ])
}

# The statistics of graphs on `size` nodes. `ties` has a vector for each dyad, over the graphs.
defined_statistics <- function(ties, size, group) {
  pairs <- dyads_of(size)
  index <- matrix(0, size, size)
  index[rbind(pairs, pairs[, 2:1])] <- seq_along(ties)
  total <- function(x, f) Reduce(function(sum, item) sum + f(item), x, 0L)
  degrees <- lapply(seq_len(size), function(i) total(ties[index[i, -i]], identity))
  # One more than the shared partners of a tie, and 0 for a gap.
  partners <- lapply(seq_along(ties), function(dyad) {
    ends <- pairs[dyad, ]
    both <- function(k) ties[[index[ends[1], k]]] & ties[[index[ends[2], k]]]
    ties[[dyad]] * (1L + total(seq_len(size)[-ends], both))
  })
  counts <- 0:size
  over_nodes <- function(worth) total(degrees, function(degree) worth[degree + 1L])
  over_ties <- function(worth) total(partners, function(count) c(0, worth)[count + 1L])
  geometric <- function(decay) exp(decay) * (1 - (1 - exp(-decay))^counts)
  alternating <- total(2:size, function(k) (-1)^k * choose(counts, k) / 2^(k - 2))
  list(
    edges = total(ties, identity),
    nodematch.specialty = total(ties[group[pairs[, 1]] == group[pairs[, 2]]], identity),
    kstar2 = over_nodes(choose(counts, 2)), altkstar.2 = over_nodes(alternating),
    gwdeg.fixed.0.7 = over_nodes(geometric(0.7)), gwesp.fixed.0.5 = over_ties(geometric(0.5)),
    triangle = over_ties(counts) / 3
  )
}

# The distinct statistics of all graphs on the nodes, and how many graphs have each.
enumerate_graphs <- function(group) {
  dyads <- choose(length(group), 2)
  graphs <- seq_len(2^dyads) - 1L
  ties <- lapply(seq_len(dyads) - 1, function(bit) bitwAnd(graphs, 2^bit) > 0)
  statistics <- defined_statistics(ties, length(group), group)
  key <- round(Reduce(function(key, x) key * pi + x, statistics), 7)
  first <- which(!duplicated(key))
  list(
    statistics = sapply(statistics, `[`, first), count = tabulate(match(key, key[first]))
  )
}

# The exact maximum likelihood estimate; NULL if it is infinite.
enumerated_fit <- function(graphs, observed) {
  x <- sweep(graphs$statistics[, names(observed)], 2, observed)
  mass <- function(theta) drop(graphs$count * exp(x %*% theta))
  theta <- numeric(length(observed))
  for (iteration in 1:100) {
    moments <- stats::cov.wt(x, mass(theta), method = "ML")
    if (rcond(moments$cov) < 1e-9) {
      return(NULL)
    }
    step <- solve(moments$cov, moments$center)
    if (max(abs(step)) < 1e-8) break
    theta <- theta - step / max(1, sqrt(sum(step * moments$center)))
  }
  list(coefficients = theta, vcov = solve(moments$cov), log_likelihood = -log(sum(mass(theta))))
}

observed_statistics <- function(net) {
  nodes <- network_nodes(net)
  unlist(defined_statistics(as.list(dyad_table(net)$tie), nrow(nodes), nodes$specialty))
}
