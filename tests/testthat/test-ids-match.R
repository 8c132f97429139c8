test_that("ids from two tables unite, whatever their types", {
  expect_identical(
    unite_ids(c(2L, 10L), c(10, 1), "x"), list(ids = c(1, 2, 10), first = 2:3, second = c(3L, 1L))
  )
  expect_identical(
    unite_ids(c("007", "010"), c(10, 7), "x"),
    list(ids = c("007", "010"), first = 1:2, second = 2:1)
  )
})
