test_that("dyad-independent models equal logistic regression on the dyads", {
  net <- homophilous_network(40, 1)
  fit <- fit_ergm(
    net ~ edges + nodematch("specialty", diff = TRUE) + nodefactor(specialty) + nodecov(age) +
      absdiff(age, pow = 2)
  )
  dyads <- dyad_table(net)
  ends <- sapply(c("a", "b", "c"), function(x) (dyads$i.specialty == x) + (dyads$j.specialty == x))
  reference <- glm(
    tie ~ I(1 * (ends == 2)) + ends[, -1] + I(i.age + j.age) + I((i.age - j.age)^2),
    binomial, dyads, control = list(epsilon = 1e-14)
  )
  expect_named(coef(fit), c(
    "edges", paste0("nodematch.specialty.", c("a", "b", "c")), "nodefactor.specialty.b",
    "nodefactor.specialty.c", "nodecov.age", "absdiff2.age"
  ))
  expect_equal(coef(fit), coef(reference), ignore_attr = TRUE, tolerance = 1e-8)
  expect_equal(vcov(fit), vcov(reference), ignore_attr = TRUE, tolerance = 1e-6)
  expect_equal(c(AIC(fit), BIC(fit)), c(AIC(reference), BIC(reference)))
})

test_that("sociality equals a logistic regression with an effect for each node", {
  net <- homophilous_network(30, 2, intercept = -1, spread = 0.5)
  fit <- fit_ergm(net ~ edges + nodematch(specialty) + sociality)
  dyads <- dyad_table(net)
  ends <- sapply(2:30, function(node) (dyads$i.node == node) + (dyads$j.node == node))
  reference <- glm(
    tie ~ I(i.specialty == j.specialty) + ends, binomial, dyads,
    control = list(epsilon = 1e-14)
  )
  expect_equal(coef(fit), coef(reference), ignore_attr = TRUE, tolerance = 1e-8)
  expect_equal(vcov(fit), vcov(reference), ignore_attr = TRUE, tolerance = 1e-6)
  expect_equal(coef(fit_ergm(net ~ nodematch(specialty) + sociality))[1], coef(fit)[2])
})

test_that("Monte Carlo estimates match exact enumeration on seven nodes", {
  skip_on_cran()
  nodes <- data.frame(id = 1:7, specialty = rep_len(c("a", "b", "c"), 7))
  ties <- data.frame(from = c(1, 1, 2, 1, 4, 1, 2, 3), to = c(2, 4, 4, 7, 7, 3, 5, 5))
  net <- as_care_network(ties, nodes = nodes)
  graphs <- enumerate_graphs(nodes$specialty)
  for (term in c("gwesp(0.5)", "altkstar(2)", "gwdegree(0.7)", "kstar(2) + triangle")) {
    formula <- as.formula(paste("net ~ edges + nodematch(specialty) +", term))
    fit <- fit_ergm(formula, effective_size = 20000, seed = 1)
    exact <- enumerated_fit(graphs, observed_statistics(net)[names(coef(fit))])
    expect_lt(max(abs(coef(fit) - exact$coefficients) / generics::tidy(fit)$mc.error), 4)
    expect_equal(sqrt(diag(vcov(fit))), sqrt(diag(exact$vcov)), tolerance = 0.03)
    error <- fit$monte_carlo$log_likelihood_error
    expect_lt(abs(fit$log_likelihood - exact$log_likelihood), 4 * error)
  }
})

test_that("units, row order, id type and threads do not change the estimate", {
  net <- homophilous_network(30, 3)
  model <- function(net) {
    coef(fit_ergm(net ~ edges + nodecov(age) + absdiff(age) + gwesp(0.5), seed = 1))
  }
  expected <- withr::with_options(list(carenet.threads = 1), model(net))
  expect_identical(withr::with_options(list(carenet.threads = 2), model(net)), expected)

  ties <- as.data.frame(net)
  ties <- data.frame(from = as.character(rev(ties$to)), to = as.character(rev(ties$from)))
  nodes <- network_nodes(net)[30:1, ]
  expect_identical(model(as_care_network(ties, nodes = nodes)), expected)
  nodes$age <- 1e12 + 1e6 * nodes$age
  rescaled <- model(as_care_network(ties, nodes = nodes))
  expect_equal(rescaled[-1] * c(1e6, 1e6, 1), expected[-1], tolerance = 1e-6)
})

test_that("a network of many nodes and few kinds has its closed-form estimate", {
  size <- 100000
  nodes <- data.frame(id = seq_len(size), side = rep(1:2, each = size / 2))
  net <- as_care_network(data.frame(from = 1:(size - 10), to = 11:size), nodes = nodes)
  across <- qlogis(10 / (size / 2)^2)
  inside <- qlogis((size - 20) / (2 * choose(size / 2, 2)))
  expect_equal(unname(coef(fit_ergm(net ~ edges + nodematch(side)))), c(across, inside - across))
  expect_error(fit_ergm(net ~ edges + gwesp(0.5)), "within", class = "carenet_error_limit")
  expect_error(fit_ergm(net ~ edges + sociality), "within", class = "carenet_error_limit")
})

test_that("nodes that lack an attribute are dropped and counted", {
  net <- homophilous_network(20, 4)
  nodes <- network_nodes(net)
  nodes$specialty[1:2] <- c(NA, " ")
  ties <- as.data.frame(net)
  gaps <- as_care_network(ties, nodes = nodes)
  expect_message(fit <- fit_ergm(gaps ~ edges + nodematch(specialty)), "2 rows with no specialty")
  rest <- as_care_network(ties[ties$from > 2 & ties$to > 2, ], nodes = nodes[-(1:2), ])
  expect_equal(coef(fit), coef(fit_ergm(rest ~ edges + nodematch(specialty))))
})

test_that("bad arguments are named", {
  net <- homophilous_network(10, 1)
  expect_error(fit_ergm(~edges), "`formula`", class = "carenet_error_input")
  expect_error(fit_ergm(1 ~ edges), "network on its left")
  expect_error(fit_ergm(net ~ edges, within = ward), "`within`")
  expect_error(fit_ergm(net ~ edges, effective_size = 0), "`effective_size`")
  directed <- as_care_network(as.data.frame(net), directed = TRUE)
  expect_error(fit_ergm(directed ~ edges), "undirected")
})
