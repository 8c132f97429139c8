# Compares fit_ergm() with the exact maximum over all 2,097,152 graphs on seven nodes, for random
# observed graphs: the estimates where they exist, and the verdict where they do not.
#   Rscript validation/ergm-exact.R
library(carenet)
source("bench/harness.R")
reference <- new.env()
source("tests/testthat/helper-ergm.R", local = reference)

nodes <- data.frame(id = 1:7, specialty = rep_len(c("a", "b", "c"), 7))
graphs <- reference$enumerate_graphs(nodes$specialty)
terms <- c(
  gwesp.fixed.0.5 = "gwesp(0.5)", altkstar.2 = "altkstar(2)", gwdeg.fixed.0.7 = "gwdegree(0.7)",
  kstar2 = "kstar(2)", triangle = "triangle"
)

compare <- function(name, seed) {
  set.seed(seed)
  tied <- sample(21, sample(4:16, 1))
  net <- as_care_network(as.data.frame(reference$dyads_of(7)[tied, ]), nodes = nodes)
  observed <- reference$observed_statistics(net)[c("edges", "nodematch.specialty", name)]
  exact <- reference$enumerated_fit(graphs, observed)
  formula <- as.formula(paste("net ~ edges + nodematch(specialty) +", terms[[name]]))
  fit <- tryCatch(fit_ergm(formula, seed = seed), warning = identity, carenet_error = identity)
  fitted <- inherits(fit, "care_ergm")
  both <- fitted && !is.null(exact)
  data.frame(
    exists = !is.null(exact), fitted,
    infinite = !fitted && grepl("Inf|infinite", conditionMessage(fit)),
    gap = if (both) max(abs(coef(fit) - exact$coefficients) / sqrt(diag(exact$vcov))) else NA,
    error = if (both) max(abs(sqrt(diag(vcov(fit)) / diag(exact$vcov)) - 1)) else NA,
    likelihood = if (both) abs(fit$log_likelihood - exact$log_likelihood) else NA
  )
}

table <- do.call(rbind, lapply(names(terms), function(name) {
  runs <- do.call(rbind, lapply(1:100, compare, name = name))
  with(runs, data.frame(
    term = terms[[name]], `finite estimate` = sum(exists), found = sum(exists & fitted),
    `infinite estimate` = sum(!exists), `called infinite` = sum(!exists & infinite),
    `wrongly fitted` = sum(!exists & fitted), `largest gap (SE)` = max(gap, na.rm = TRUE),
    `largest SE error` = max(error, na.rm = TRUE),
    `largest log-likelihood error` = max(likelihood, na.rm = TRUE), check.names = FALSE
  ))
}))
print_table(table)
stopifnot(table$`wrongly fitted` == 0, table$`largest gap (SE)` < 4 / sqrt(1000))
