for (name in c(
  "sleep",
  "sleep_apart",
  "sleep_slope",
  "pastes",
  "penicillin",
  "pixel",
  "machines"
)) {
  test_that(paste("the effects of", name, "have lme4's values and shapes"), {
    skip_without_catalogue()
    fit <- fit_entry(catalogue[[name]])
    peer <- fit_with_peer(catalogue[[name]])
    expect_equal(unclass(ranef(fit)), unclass(ranef(peer)), tolerance = 1e-4)
    expect_equal(coef(fit), unclass(coef(peer)), tolerance = 1e-4)
    expect_equal(unclass(VarCorr(fit)), unclass(VarCorr(peer)), tolerance = 1e-4)
    expect_equal(as.data.frame(VarCorr(fit)), as.data.frame(VarCorr(peer)), tolerance = 1e-4)
    columns <- c("grpvar", "condval", "condsd")
    expect_equal(
      as.data.frame(ranef(fit))[columns],
      as.data.frame(ranef(peer))[columns],
      tolerance = 1e-4
    )
  })
}
