test_that("emmeans and car give what they give for lme4", {
  for (package in c("emmeans", "car", "lmerTest")) {
    skip_if_not_installed(package)
  }
  data <- as.data.frame(nlme::RatPupWeight)
  data$Lsize[3] <- NA
  formula <- log(weight) ~ sex * Treatment + log(Lsize) + (1 | Litter)
  fit <- suppressMessages(fit_mixed(formula, data))
  peer <- do.call(lmerTest::lmer, list(formula, data))
  means <- function(fit, ...) {
    as.data.frame(emmeans::emmeans(fit, ~ Treatment | sex, type = "response", ...))
  }
  expect_equal(
    as.list(means(fit))[1:7],
    as.list(means(peer, lmer.df = "satterthwaite"))[1:7],
    tolerance = 1e-4
  )
  for (type in 2:3) {
    expect_equal(
      car::Anova(fit, type = type)$Chisq,
      car::Anova(peer, type = type)$Chisq,
      tolerance = 1e-4
    )
  }
  expect_equal(
    car::linearHypothesis(fit, "log(Lsize) = 0")$Chisq[2],
    coef(summary(fit))["log(Lsize)", "t value"]^2
  )
})

test_that("a mean that the data do not determine is not estimated", {
  skip_if_not_installed("emmeans")
  data <- subset(warpbreaks, wool == "A" | tension != "H")
  fit <- suppressMessages(fit_mixed(breaks ~ wool * tension, data, poisson))
  means <- as.data.frame(emmeans::emmeans(fit, ~ wool * tension, type = "response"))
  expect_equal(
    means$rate,
    c(tapply(data$breaks, data[c("wool", "tension")], mean)),
    tolerance = 1e-6
  )
})
