test_that("random terms expand as lme4's do", {
  skip_if_not_installed("lme4")
  formulas <- c(
    y ~ x + (x || a),
    y ~ (1 | a / b / c),
    y ~ x + (0 + x + z || a:b) - 1,
    y ~ (1 | a) + x * z + (x | b),
    y ~ -1 + (1 | a) + x
  )
  for (formula in formulas) {
    parts <- split_formula(formula)
    bars <- vapply(
      parts$random,
      function(term) paste(deparse1(term$effects), "|", grouping_name(term$by)),
      ""
    )
    expect_equal(bars, gsub("[()]", "", vapply(lme4::findbars(formula), deparse1, "")))
    shape <- function(formula) attributes(terms(formula))[c("term.labels", "intercept")]
    expect_equal(shape(parts$fixed), shape(lme4::nobars(formula)))
  }
})

test_that("a bar inside a function is an 'or', and one in an interaction is refused", {
  expect_length(split_formula(y ~ I(a | b))$random, 0)
  expect_error(split_formula(y ~ x * (1 | a)), "on its own")
  expect_error(check_formula(~x), "with an outcome")
})
