listed <- function(values, codes) values[is_listed(values, parse_code_list(codes))]

test_that("exact codes match with or without dots, in either case, and nothing longer", {
  values <- c("4271", "427.1", " 4271 ", "42710", "427", "i50.22", "I5022", "14271", NA, "")
  for (codes in list(c("427.1", "I50.22"), c("4271", "i5022", NA, ""))) {
    expect_identical(listed(values, codes), c("4271", "427.1", " 4271 ", "i50.22", "I5022"))
  }
  expect_identical(listed(c("4282", "42820", "428.2"), "428.20"), "42820")
})

test_that("a family is every code that begins so", {
  values <- c("410", "4100", "410.01", "41071", "04100", "411", "I21", "I21.A1", "I214", "I22")
  for (family in c("410.xx", "410.X", "410*", "410.*", "410%", "410xx")) {
    expect_identical(listed(values, family), values[1:4])
  }
  for (family in c("I21*", "i21.x", "I21.-")) expect_identical(listed(values, family), values[7:9])
})

test_that("an inner x is any character, except as ICD-10's placeholder", {
  values <- c("41001", "41071", "41002", "T814XXA", "T8141XA", "X710XXA", "V3000", "V3010")
  expect_identical(listed(values, "410.x1"), c("41001", "41071"))
  expect_identical(listed(values, "V30.x0"), c("V3000", "V3010"))
  expect_identical(listed(values, "t81.4xxa"), "T814XXA")
  expect_identical(listed(values, "T81.4?XA"), c("T814XXA", "T8141XA"))
  expect_identical(listed(values, "X71*"), "X710XXA")
})

test_that("dots in different places are different codes", {
  expect_identical(listed(c("E880.9", "E88.09", "E8809"), "E88.09"), c("E88.09", "E8809"))
  expect_identical(listed(c("E880.9", "E88.09"), "E88.x"), "E88.09")
})

test_that("a long list works", {
  values <- sprintf("%05d", 1:9000)
  expect_identical(listed(values, values[c(TRUE, FALSE)]), values[c(TRUE, FALSE)])
})

test_that("a family without its wildcard is pointed out, and other text is refused", {
  expect_message(listed(c("4280", "42822"), "428"), "write \"428\\*\"")
  expect_error(parse_code_list(428.20), "`codes` must be text")
  for (bad in c("410-414", "410, 411", "^410", "*", "{x}")) {
    expect_error(parse_code_list(bad), "must be codes or families")
  }
})
