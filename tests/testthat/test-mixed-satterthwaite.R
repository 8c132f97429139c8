test_that("degrees of freedom and sequential F tests match lmerTest and lme4", {
  skip_without_catalogue()
  skip_if_not_installed("lmerTest")
  for (entry in catalogue[c("orthodont", "pupils", "oats", "pixel")]) {
    data <- entry_data(entry)
    fit <- fit_entry(entry)
    peer <- suppressWarnings(do.call(lmerTest::lmer, list(entry$formula, data)))
    expect_equal(coef(summary(fit)), coef(summary(peer)), tolerance = 2e-3)
    table <- anova(fit)
    expect_equal(table$`F value`, anova(fit_with_peer(entry))$`F value`, tolerance = 1e-4)
    # lmerTest's sequential tests ignore the random effects, and agree only on the last term.
    expect_equal(table$DenDF[nrow(table)], anova(peer)$DenDF[nrow(table)], tolerance = 2e-3)
  }
})
