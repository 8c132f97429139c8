test_that("observed statistics follow their definitions, with and without edges", {
  for (intercept in c(-2.5, -0.5)) {
    net <- homophilous_network(30, 5, intercept)
    expected <- observed_statistics(net)
    for (terms in c("gwesp(0.5)", "altkstar(2)", "gwdegree(0.7, fixed = TRUE)", "kstar(2)")) {
      for (first in c("edges", "nodematch(specialty)")) {
        formula <- as.formula(paste("net ~", first, "+", terms))
        terms_read <- read_ergm_terms(formula, net$nodes, NULL)
        part <- split_network(net, rep(1L, 30), terms_read)$parts[[1]]
        settings <- list(min_count = 1, has_edges = first == "edges", effective_size = 100)
        problem <- ergm_problem(part, terms_read, settings)
        model <- list(problem = problem, parameters = list(finite = c(0, 0), unbounded = c(0, 0)))
        graph <- draw_graphs(model, 1, 0, "statistics", move = FALSE)[[1]]
        expect_equal(ergm_statistics(graph$statistics, problem)[1, ], expected[problem$names])
      }
    }
  }
})

test_that("levels are chosen by name or position", {
  net <- homophilous_network(30, 1)
  by_name <- fit_ergm(net ~ edges + nodematch(specialty, diff = TRUE, levels = c("a", "c")))
  by_position <- fit_ergm(net ~ edges + nodematch(specialty, diff = TRUE, levels = -2))
  expect_equal(coef(by_name), coef(by_position))
  expect_named(coef(by_name), c("edges", "nodematch.specialty.a", "nodematch.specialty.c"))
  pooled <- fit_ergm(net ~ edges + nodematch(specialty, levels = c("a", "c")))
  expect_equal(pooled$observed[[2]], sum(by_name$observed[-1]))
})

test_that("altkstar converges where it is all but a multiple of edges", {
  net <- homophilous_network(155, 2, intercept = -1.8)
  fit <- fit_ergm(net ~ edges + nodematch(specialty) + altkstar(2), seed = 1)
  expect_lt(cov2cor(vcov(fit))[1, 3], -0.999999)
  # What sets the statistic apart from edges is the sum of 2^-degree.
  apart <- function(net) sum(2^-Matrix::rowSums(adjacency(net)))
  drawn <- vapply(simulate(fit, 400, seed = 1), apart, 0)
  expect_lt(abs(mean(drawn) - apart(net)) / sd(drawn), 0.25)
})
