test_that("an id has one label and one place in the order, whatever its type", {
  skip_if_not_installed("bit64")
  skip_if_not_installed("haven")
  ids <- c(1e5, 9, NA, 1916683578, 9)
  expected <- list(codes = c(2L, 1L, NA, 3L, 1L), labels = c("9", "100000", "1916683578"))
  forms <- list(
    ids, as.integer(ids), as.character(ids), factor(ids), bit64::as.integer64(ids),
    haven::labelled(replace(ids, 3, haven::tagged_na("a")), c(nine = 9)),
    haven::labelled_spss(replace(ids, 3, -1), na_values = -1),
    c(" 100000", "9\t", "", "1916683578", "\u00a09"), factor(ids, c(7, rev(sort(unique(ids)))))
  )
  for (x in forms) expect_identical(encode_ids(x)[c("codes", "labels")], expected)
  odd <- c(-2, 0.5, 3, -10, -0)
  expect_identical(encode_ids(odd)[-2], encode_ids(as.character(odd))[-2])
  long <- c("9007199254740993", "9007199254740992")
  expect_identical(id_labels(bit64::as.integer64(long)), long)
})

test_that("one text in two encodings is one id", {
  latin <- iconv("S\u00e9", "UTF-8", "latin1")
  undeclared <- rawToChar(charToRaw(latin))
  expect_identical(encode_ids(c("S\u00e9", latin, undeclared))$codes, c(1L, 1L, 1L))
})

test_that("ids that have lost digits are refused, and not shown", {
  expect_error(encode_ids(c(1, 2^53), "npi"), "`npi` holds numbers of 16 digits or more")
  expect_error(encode_ids(c("1.91668E+09", "1"), "npi"), "lost digits")
  expect_error(encode_ids(list(1), "npi"), "column of numbers or text")
})

test_that("leading zeros count, unless one side has lost them all", {
  expect_identical(encode_ids(c("007", "7"))$codes, 2:1)
  expect_identical(match_ids(c(7, 10001, 3), c("010001", "007")), c(2L, 1L, NA))
  expect_identical(match_ids(c("07", "08"), c("007", "08")), c(NA, 2L))
  expect_identical(match_ids(7, c("07", "007")), NA_integer_)
})

test_that("periods are in the order of time", {
  expect_identical(encode_periods(c("1", "-2", "-1", "0.5"))$labels, c("-2", "-1", "0.5", "1"))
  expect_identical(encode_periods(factor(c("post", "pre"), c("pre", "post")))$codes, 2:1)
  dates <- as.Date(c("2001-01-01", "1960-01-01"))
  expect_identical(encode_periods(dates)$ids, rev(dates))
})

test_that("a whole number written with a point is the same id", {
  ids <- c("1234567891.0", "1234567891", "041.0", "1.50")
  expect_identical(id_labels(ids), c("1234567891", "1234567891", "041.0", "1.50"))
})
