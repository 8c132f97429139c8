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
