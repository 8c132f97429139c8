test_that("an argument error names the argument, the rule and the value", {
  iter <- 2.5
  expect_error(
    check_number(iter, min = 1, whole = TRUE),
    "`iter` must be a whole number of at least 1, not 2.5",
    class = "carenet_error_input"
  )
  expect_error(check_flag(NA, arg = "REML"), "`REML` must be TRUE or FALSE, not NA")
  expect_error(check_level(95, arg = "level"), "between 0 and 1, not 95")
  expect_error(check_data_frame(1:3, arg = "data"), "class <integer> and length 3")
})

test_that("a choice is matched in any letter case, and users' text stays text", {
  expect_identical(check_choice("WALD", c("profile", "Wald")), "Wald")
  expect_identical(check_choice(c("profile", "Wald"), c("profile", "Wald")), "profile")
  expect_error(check_choice("{1 + 1}", "Wald"), "{1 + 1}", fixed = TRUE)
})
