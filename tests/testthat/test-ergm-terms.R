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

test_that("bad terms are named", {
  net <- homophilous_network(10, 1)
  refused <- function(formula, text) {
    expect_error(fit_ergm(formula), text, class = "carenet_error_input")
  }
  refused(net ~ edges + mutual, "unknown term, `mutual`")
  refused(net ~ edges + edges, "twice")
  refused(net ~ nodematch(ward), "ward")
  refused(net ~ nodecov(specialty), "must hold numbers")
  refused(net ~ nodefactor(specialty, levels = "z"), "`levels`")
  refused(net ~ gwesp(-1), "`decay`")
  refused(net ~ gwesp(), "gwesp")
  refused(net ~ gwesp(0.5, fixed = FALSE), "`fixed`")
  refused(net ~ kstar(1.5), "`k`")
  refused(net ~ sociality + altkstar(2), "beside `sociality`")
})
