for (engine in engines) {
  test_that(paste(engine, "gives a data frame's cohorts"), {
    put <- local_engine(engine)
    check_engine(put, expect_same_cohorts)
  })
}

test_that("the usual cohort's query names no patient", {
  claims <- engine_claims()
  claims$patient <- ifelse(is.na(claims$patient), NA, paste0("secret", claims$patient))
  lazy <- local_engine("SQLite")(claims)
  cohort <- suppressMessages(select_cohort(lazy, patient, date, dx1, "428*", min_gap = 100))
  expect_gt(attrition(cohort)$excluded[4], 0)
  expect_false(grepl("secret", dbplyr::sql_render(cohort)))
})

test_that("diagnoses held as numbers are refused", {
  lazy <- local_engine("SQLite")(data.frame(id = 1, date = 20080101, dx = 4280))
  expect_error(select_cohort(lazy, id, date, dx, "428*"), "holds numbers")
})
