test_that("Wald tests match geepack's", {
  large <- small <- gee_catalogue()$dietox
  withr::local_package("geepack")
  small$formula <- Weight ~ I(2 * Time)
  fits <- lapply(list(small, large), fit_case, "exchangeable")
  peers <- lapply(list(small, large), fit_geepack, "exchangeable")
  same <- function(ours, theirs) {
    expect_equal(unname(as.matrix(ours)), unname(as.matrix(theirs)), tolerance = 1e-6)
  }
  same(anova(fits[[2]]), anova(peers[[2]]))
  same(anova(fits[[1]], fits[[2]]), anova(peers[[2]])[2, ])
  same(drop1(fits[[2]])["Cu", ], anova(peers[[2]])[2, ])
})

test_that("with few clusters, a test of one coefficient is its t test", {
  data <- dated_operations()
  fit <- fit_gee(stay ~ age + hospital, data, surgeon)
  expect_equal(drop1(fit)$`Pr(>F)`, tidy(fit)$p.value[-1])
  expect_error(anova(fit, fit_gee(stay ~ died, data, surgeon)), "must be nested")
  expect_error(anova(fit, fit_gee(stay ~ age, data[-1, ], surgeon)), "same rows")
})

test_that("more constraints than clusters give no test", {
  data <- data.frame(id = 1:3, level = factor(rep(1:8, each = 6)), y = sin(1:48))
  expect_equal(drop1(fit_gee(y ~ level, data, id))$Chisq, NA_real_)
})
