selection_fit <- withr::with_seed(1, {
  x <- matrix(rnorm(320), 80)
  rows <- clinics_with(
    rnorm(80), 1.5 * x[, 2] + 0.7 * x[, 3] + rnorm(80, 0, 0.3), 100,
    score = x[, 1] + x[, 2], strong = x[, 2], weak = x[, 3], noise = x[, 4]
  )
  function(formula) short_cdid(formula, rows, group = NULL, iter = 1500)
})
select <- function(...) suppressWarnings(select_covariates(...))

test_that("terms are ranked alone and added until DIC stops falling", {
  selection <- select(selection_fit(y ~ noise + weak + strong))
  expect_identical(selection$ranking$term[1], "strong")
  expect_false(is.unsorted(selection$ranking$dic))
  expect_identical(selection$selected, c("strong", "weak"))
  steps <- selection$steps
  expect_identical(steps$added, c(NA, TRUE, TRUE, FALSE))
  expect_equal(steps$drop[-1], -diff(steps$dic))
  expect_equal(steps$margin[-1], 2 * sqrt(steps$mcse[-1]^2 + steps$mcse[-4]^2))
  expect_identical(selection$fit$draws, selection_fit(y ~ weak + strong)$draws)
  expect_output(print(selection), "strong, weak.*twice its Monte Carlo error")
})

test_that("the margin, the kept terms and the focus can be set", {
  fit <- selection_fit(y ~ noise + strong)
  expect_identical(select(fit, keep = "noise", margin = 1e4)$selected, "noise")
  expect_equal(select(fit, focus = "patients")$steps$dic[1], dic(selection_fit(y ~ 1))$dic)
  expect_identical(select(selection_fit(y ~ 1))$selected, character())
  expect_error(select(fit, keep = "age"), "not \"age\"")
})

test_that("every model uses the rows of the full one", {
  rows <- clinic_rows
  rows$age[1:9] <- NA
  selections <- select(quiet_cdid(cbind(a1c, ldl) ~ age, rows), margin = 1e4)
  expect_equal(nobs(selections$ldl$fit), nrow(rows) - 9)
})
