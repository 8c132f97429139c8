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
