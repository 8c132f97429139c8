test_that("fitted values and residuals match lme4", {
  skip_without_catalogue()
  entry <- catalogue$herds
  peer <- lme4::glmer(entry$formula, entry_data(entry), binomial)
  pairs <- list(
    list(fit_entry(entry, nAGQ = 1), peer),
    list(fit_entry(catalogue$sleep_weights), fit_with_peer(catalogue$sleep_weights))
  )
  for (pair in pairs) {
    expect_equal(fitted(pair[[1]]), fitted(pair[[2]]), tolerance = 1e-3)
    expect_equal(residuals(pair[[1]]), residuals(pair[[2]]), tolerance = 1e-3)
    expect_equal(residuals(pair[[1]], "pearson"), residuals(pair[[2]], "pearson"), tolerance = 1e-3)
  }
})
