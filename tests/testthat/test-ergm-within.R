# Three hospitals, with ties between them too, and a fourth with one physician.
with_hospitals <- function(net) {
  nodes <- network_nodes(net)
  nodes$hospital <- c(rep(c(10L, 2L, 33L), each = 20), 4L)
  as_care_network(as.data.frame(net), nodes = nodes)
}

one_hospital <- function(net, hospital) {
  nodes <- network_nodes(net)
  nodes <- nodes[nodes$hospital == hospital, ]
  ties <- as.data.frame(net)
  as_care_network(ties[ties$from %in% nodes$node & ties$to %in% nodes$node, ], nodes = nodes)
}

test_that("each row is that hospital's own fit, and one failure stops no other", {
  net <- with_hospitals(homophilous_network(61, 7, intercept = -1.2))
  for (term in c("gwesp(0.5)", "sociality")) {
    model <- function(net) as.formula(paste("net ~ edges +", term, "+ nodematch(specialty)"))
    expect_message(table <- fit_ergm(model(net), within = hospital, seed = 1), "1 of 4")
    expect_identical(table$hospital, c(2L, 4L, 10L, 33L))
    expect_identical(table$status, c("ok", "error", "ok", "ok"))
    expect_identical("edges" %in% names(table), term != "sociality")
    for (row in c(1, 3, 4)) {
      fit <- fit_ergm(model(one_hospital(net, table$hospital[row])), seed = 1)
      name <- "nodematch.specialty"
      expect_equal(table[[name]][row], coef(fit)[[name]])
      expect_equal(table$se.nodematch.specialty[row], sqrt(vcov(fit)[name, name]))
    }
  }
})

test_that("rare levels are pooled in each hospital", {
  net <- with_hospitals(homophilous_network(61, 7, intercept = -1.2))
  nodes <- network_nodes(net)
  rare <- nodes$hospital == 2 & nodes$specialty == "c"
  relabelled <- function(labels) {
    nodes$specialty[rare] <- labels
    net <- as_care_network(as.data.frame(net), nodes = nodes)
    suppressMessages(fit_ergm(net ~ edges + nodematch(specialty, diff = TRUE), within = "hospital"))
  }
  table <- relabelled(letters[10 + seq_len(sum(rare)) %/% 2])
  expect_equal(table, relabelled("other"))
  expect_equal(table$nodematch.specialty.other[1], relabelled("c")$nodematch.specialty.c[1])
  expect_identical(is.na(table$nodematch.specialty.other), c(FALSE, TRUE, TRUE, TRUE))
})

test_that("periods are fitted apart", {
  nets <- list(`2010` = homophilous_network(20, 1), `2011` = homophilous_network(20, 2))
  net <- as_care_network(nets, nodes = data.frame(id = 1:20, hospital = "A"))
  table <- fit_ergm(net ~ edges, within = hospital)
  expect_equal(table$period, 2010:2011)
  expect_equal(table$edges, qlogis(table$n_ties / 190))
  expect_equal(fit_ergm(net ~ edges, within = hospital, period = 2011)$edges, table$edges[2])
  expect_equal(coef(fit_ergm(net ~ edges, period = 2011))[[1]], table$edges[2])
  expect_error(fit_ergm(net ~ edges), "`period`")
})
