clinic_waves <- unique(transform(clinic_rows, wave = year - 1)[c(1:2, 4, 11:12)])
bare_rows <- clinic_rows[c("clinic", "year", "a1c", "age")]
with_table <- function(table, ...) short_cdid(a1c ~ age + income, bare_rows, clinics = table, ...)

test_that("the exposure, systems and covariates may come from an earlier table of clinics", {
  fit <- short_cdid(a1c ~ age + income)
  table <- clinic_waves[rev(seq_len(nrow(clinic_waves))), ]
  expect_identical(with_table(table)$draws, fit$draws)
  expect_identical(with_table(transform(table, clinic = sprintf("%03d", clinic)))$draws, fit$draws)
  renamed <- transform(table, survey = ifelse(wave == 2008, "x", "a"), wave = NULL)
  expect_identical(with_table(renamed, wave = survey, waves = c("x", "a"))$draws, fit$draws)
  expect_error(with_table(renamed), "Name its column of waves")

  three <- rbind(table, transform(table[1:4, ], wave = 2010))
  expect_error(with_table(three), "`waves = c\\(before, after\\)`")
  expect_identical(with_table(three, waves = c(2008, 2011))$draws, fit$draws)
})

test_that("faults in the table of clinics are named", {
  table <- clinic_waves
  expect_error(with_table(rbind(table, transform(table[7, ], score = 0))), "clinic 7")
  expect_error(with_table(transform(table, wave = wave + 2)), "no later than the outcome")
  expect_error(with_table(transform(table, clinic = clinic + 100)), "share no value")
  expect_error(with_table(table[-2]), "must have the column \"clinic\"")
  expect_error(short_cdid(waves = 1:2), "need a table")
  expect_message(with_table(table[-3, ]), "clinic 3, seen in one period only")
})

test_that("a binary exposure may be spelled in several ways", {
  exposed <- function(x) short_cdid(a1c ~ 1, transform(clinic_rows, score = x))
  treated <- clinic_rows$clinic %% 2 == 0
  expect_silent(fit <- exposed(treated * (clinic_rows$year == 2012)))
  expect_named(coef(fit), c("(Intercept)", "score"))
  expect_message(marked <- exposed(ifelse(treated, "Yes", "no")), "mark the clinics treated")
  expect_identical(marked$draws, fit$draws)
  expect_error(exposed(ifelse(treated, "a", "b")), "which of \"a\" and \"b\" is exposed")
  expect_error(exposed(clinic_rows$clinic / 7), "changes by 0 in every clinic")
  expect_error(exposed(clinic_rows$year + clinic_rows$clinic / 7), "changes by 3 in every clinic")
})
