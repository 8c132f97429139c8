test_that("a clinic seen in one period is dropped and reported", {
  expect_message(
    fit <- short_cdid(data = clinic_rows[-in_cell(4, 2012), ]),
    sprintf("clinic 4, seen in one period only \\(%d rows", length(in_cell(4, 2009)))
  )
  expect_identical(fit$draws, short_cdid(data = clinic_rows[-in_cell(4), ])$draws)
})

test_that("a clinic with one patient, or no variation, is kept and borrows its variance", {
  rows <- clinic_rows
  rows$a1c[in_cell(5)] <- 7.1
  rows <- rows[-c(in_cell(3, 2009)[-1], in_cell(3, 2012)[-1]), ]
  fit <- quiet_cdid(data = rows, iter = 400)
  expect_match(fit$notes[1], "clinic 3, with one patient")
  expect_match(fit$notes[2], "clinic 5, with no variation")
  expect_equal(fit$clinics$sigma[3], median(fit$clinics$sigma), tolerance = 0.15)
  expect_gt(fit$clinics$sigma[5], 0.2)
})

test_that("incomplete rows are dropped and counted", {
  rows <- clinic_rows
  rows$age[c(1, 50)] <- NA
  rows$a1c[in_cell(9)] <- NA
  rows <- rbind(rows, NA)
  fit <- quiet_cdid(data = rows)
  expect_identical(fit$study$dropped$incomplete, c(clinic = 1L, a1c = length(in_cell(9)), age = 2L))
  expect_match(fit$notes[2], "clinic 9, with no complete row")
  expect_identical(fit$draws, short_cdid(data = na.omit(rows))$draws)
})

test_that("an exposure that varies, or a clinic in two systems, is an error that names them", {
  rows <- clinic_rows
  rows$score[c(in_cell(7)[1], in_cell(12)[2])] <- 0
  expect_error(short_cdid(data = rows), "varies in\\s+clinics 7, 12")
  rows <- clinic_rows
  rows$system[c(in_cell(2, 2012), in_cell(8)[1])] <- 99
  expect_error(short_cdid(data = rows), "more for\\s+clinics 2, 8")
  rows$clinic <- paste0("{stop()}%s", rows$clinic)
  expect_error(short_cdid(data = rows), "{stop()}%s2", fixed = TRUE)
})

test_that("too little data is an error, and one system is no level", {
  expect_error(short_cdid(data = clinic_rows[in_cell(1:2), ]), "at least 3 clinics")
  expect_error(short_cdid(I(0 * a1c) ~ 1), "must vary between patients")
  expect_error(short_cdid(income ~ 1), "must vary between patients")
  expect_message(fit <- short_cdid(data = transform(clinic_rows, system = 1)), "no system level")
  expect_identical(fit$draws, short_cdid(group = NULL)$draws)
})
