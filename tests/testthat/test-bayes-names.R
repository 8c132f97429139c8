test_that("variables have brms's names", {
  data <- transform(mtcars, cyl = paste("size", cyl))
  names <- variable_names(build_model(mpg ~ factor(am) + I(wt^2) + (1 + wt + hp | cyl), data))
  expect_equal(names$b, c("b_Intercept", "b_factoram1", "b_IwtE2"))
  expect_equal(
    names$variation,
    c(
      "sd_cyl__Intercept",
      "sd_cyl__wt",
      "sd_cyl__hp",
      "cor_cyl__Intercept__wt",
      "cor_cyl__Intercept__hp",
      "cor_cyl__wt__hp",
      "sigma"
    )
  )
  expect_equal(names$r$cyl[c(1, 6)], c("r_cyl[size.4,Intercept]", "r_cyl[size.8,wt]"))
})
