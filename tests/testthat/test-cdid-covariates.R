test_that("each covariate gets its kind and its observed predictor", {
  rows <- transform(clinic_rows, rural = ifelse(clinic %% 3 == 0, "rural", "city"))
  rows$payer <- factor(rows$payer, c("none", "medicare", "commercial", "medicaid"))
  fit <- short_cdid(a1c ~ age + female + payer + income + rural + known(sbp), rows)
  expect_identical(fit$kinds, c(
    score_before = "fixed", age = "mean", female = "shares", payer = "shares", income = "known",
    rural = "fixed", sbp = "known"
  ))
  change <- function(x) as.vector(tapply(x, rows[c("clinic", "year")], mean) %*% c(-1, 1))
  expected <- with(rows, cbind(
    age = change(age), female = change(female), payercommercial = change(payer == "commercial"),
    payermedicaid = change(payer == "medicaid"), income = change(income),
    ruralrural = 1:24 %% 3 == 0, sbp = change(sbp)
  ))
  expect_equal(fit$predictors[, -(1:3)], expected)
})

test_that("a summary's proportion must say what it is, and be a proportion", {
  summarised <- function(formula) short_cdid(formula, clinic_summaries(), n = n)
  expect_error(summarised(a1c ~ female), "shares\\(female\\)")
  expect_same_draws(summarised(a1c ~ known(female)), short_cdid(a1c ~ known(female)))
  expect_error(summarised(a1c ~ shares(100 * female)), "Divide percentages")
  expect_error(summarised(a1c ~ shares(female, commercial)), "add up to at most 1")
  rounded <- summarised(a1c ~ shares(
    a = round(commercial, 2), b = round(medicaid, 2), c = round(medicare, 2)
  ))
  expect_named(coef(rounded)[-(1:3)], c("b", "c"))
})
