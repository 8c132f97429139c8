random_claims <- function(seed, rows = 400, patients = 60, providers = 15) {
  withr::local_seed(seed)
  data.frame(
    patient = sample.int(patients, rows, TRUE), provider = sample.int(providers, rows, TRUE),
    year = sample(2008:2010, rows, TRUE), units = round(stats::rexp(rows), 2),
    date = as.Date("2008-01-01") + sample.int(200, rows, TRUE)
  )
}

# The projection by its definition: `term` sees one patient's rows at each of two providers.
project_by_hand <- function(claims, term) {
  ids <- sort(unique(claims$provider))
  result <- matrix(0, length(ids), length(ids), dimnames = list(ids, ids))
  for (rows in split(seq_len(nrow(claims)), claims$patient)) {
    visits <- split(rows, claims$provider[rows])
    for (i in names(visits)) {
      for (j in setdiff(names(visits), i)) {
        result[i, j] <- result[i, j] + term(visits[[i]], visits[[j]], length(visits))
      }
    }
  }
  result
}

dense <- function(net, period = NULL) as.matrix(adjacency(net, period))

edge_network <- function(from, to, weight = 1, ...) {
  as_care_network(data.frame(from, to, weight), ...)
}

# Claims with two columns of diagnoses, of which "4280" and "41001" are the listed ones.
diagnosed_claims <- function(seed) {
  claims <- random_claims(seed)
  withr::local_seed(seed + 1)
  draw <- function() sample(c("4280", "41001", "4019", "V700", NA), 400, TRUE, c(1, 1, 5, 5, 3))
  transform(claims, dx1 = draw(), dx2 = draw())
}

# Whole weights make many paths tie.
random_ties <- function(seed, nodes = 30, edges = 70, weights = 1:6, directed = FALSE) {
  withr::local_seed(seed)
  ends <- replicate(edges, sample.int(nodes, 2))
  as_care_network(
    data.frame(from = ends[1, ], to = ends[2, ], weight = sample(weights, edges, TRUE)),
    nodes = data.frame(id = seq_len(nodes), group = sample(c("a", "b", "c"), nodes, TRUE)),
    directed = directed
  )
}
