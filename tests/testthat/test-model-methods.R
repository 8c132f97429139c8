test_that("the frame, matrix and terms are lme4's", {
  skip_without_catalogue()
  entry <- catalogue$rats
  fit <- fit_entry(entry)
  peer <- fit_with_peer(entry)
  expect_equal(model.matrix(fit)[, ], model.matrix(peer)[, ])
  expect_named(model.frame(fit), names(model.frame(peer)))
  expect_equal(formula(fit), entry$formula)
  expect_equal(attr(terms(fit), "predvars"), attr(terms(peer), "predvars"))
})
