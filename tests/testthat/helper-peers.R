# Hospitals that open, close and skip years, in networks that lack some of them and have others.
ragged_study <- function(seed, nodes = 14, years = 2001:2005, directed = FALSE) {
  withr::local_seed(seed)
  matrices <- lapply(stats::setNames(years, years), function(year) {
    ids <- sort(sample(nodes, nodes - 2))
    size <- length(ids)
    ties <- matrix(stats::rexp(size^2) * (stats::runif(size^2) < 0.2), size)
    dimnames(ties) <- list(ids, ids)
    diag(ties) <- 0
    if (directed) ties else ties * upper.tri(ties) + t(ties * upper.tri(ties))
  })
  data <- expand.grid(id = seq_len(nodes), year = years, KEEP.OUT.ATTRS = FALSE)
  data <- data[sample(nrow(data), 0.85 * nrow(data)), ]
  with_gaps <- function(x) replace(x, stats::runif(length(x)) < 0.12, NA)
  data$z <- with_gaps(stats::rpois(nrow(data), 5))
  data$q <- with_gaps(stats::rbinom(nrow(data), 1, 0.4))
  data$y <- stats::rnorm(nrow(data))
  list(data = data, matrices = matrices, network = as_care_network(matrices, directed = directed))
}

# Peer means by their definition, for each row. `reweigh` changes a period's dense matrix.
dense_peer_mean <- function(study, x, among = TRUE, lag = 1, reweigh = identity) {
  data <- cbind(study$data, .x = x, .among = among)
  vapply(seq_len(nrow(data)), function(row) {
    ties <- study$matrices[[as.character(data$year[row] - lag)]]
    before <- data[data$year == data$year[row] - lag, ]
    self <- as.character(data$id[row])
    if (is.null(ties) || !self %in% c(rownames(ties), before$id)) {
      return(NA_real_)
    }
    weights <- if (self %in% rownames(ties)) reweigh(ties)[self, ] else 0
    weights <- if (sum(weights) > 0) weights[as.character(before$id)] else 1 * (before$id != self)
    peers <- before[which(weights > 0 & !is.na(before$.among)), ]
    weights <- weights[which(weights > 0 & !is.na(before$.among))]
    if (nrow(peers) > 0 && !any(peers$.among)) {
      return(0)
    }
    counted <- peers$.among & !is.na(peers$.x)
    if (any(counted)) stats::weighted.mean(peers$.x[counted], weights[counted]) else NA_real_
  }, 0)
}

quiet_panel <- function(formula, study, ...) {
  suppressMessages(peer_panel(formula, study$data, study$network, "id", "year", ...))
}

# One term's value for every row of the data, NA where the panel drops the row.
term_values <- function(formula, study) {
  panel <- quiet_panel(formula, study)
  column <- panel[[all.vars(attr(panel, "formula"))[1]]]
  column[match(seq_len(nrow(study$data)), attr(panel, "rows"))]
}

# The row-scaled matrix, with the isolate rule.
dense_influence <- function(net) {
  ties <- unname(as.matrix(adjacency(net)))
  ties[rowSums(ties) == 0, ] <- 1
  diag(ties) <- 0
  ties / rowSums(ties)
}

random_weighted_network <- function(seed, nodes = 40, density = 0.08, directed = FALSE) {
  withr::local_seed(seed)
  pairs <- which(matrix(stats::runif(nodes^2) < density, nodes) & !diag(nodes), arr.ind = TRUE)
  pairs <- pairs[pairs[, 1] > 3 & (directed | pairs[, 1] < pairs[, 2]), ]
  edges <- data.frame(from = pairs[, 1], to = pairs[, 2], weight = stats::rexp(nrow(pairs)))
  as_care_network(edges, nodes = seq_len(nodes), directed = directed)
}

# Hospitals that adopt a technology, on a network with uneven strengths and three isolates.
diffusion_study <- function(nodes = 300, seed = 1) {
  network <- random_weighted_network(seed, nodes, density = 12 / nodes)
  list(network = network, data = simulate_diffusion(network, seed = seed))
}

fit_diffusion <- function(formula, study, ...) {
  suppressMessages(fit_peer(formula, study$data, study$network, "hospital", "year", ...))
}

fit_study <- function(formula, study, ...) {
  suppressMessages(fit_peer(formula, study$data, study$network, "node", "time", ...))
}
