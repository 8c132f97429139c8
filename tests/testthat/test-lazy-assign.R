for (engine in engines) {
  test_that(paste(engine, "gives a data frame's assignments"), {
    put <- local_engine(engine)
    check_engine(put, expect_same_assignments)
  })
}

test_that("admissions must share a period with the claims, but not with each piece", {
  claims <- data.frame(npi = 1:6, hospital = NA_integer_, patient = 1L, year = rep(1:2, each = 3))
  lazy <- local_engine("SQLite")(claims)
  withr::local_options(carenet.piece_rows = 3)
  staff <- function(year) {
    stays <- data.frame(patient = 1, hospital = 7L, year)
    assign_hospitals(lazy, npi, hospital, patient, "year", admissions = stays)
  }
  expect_identical(staff(2)$hospital, rep(c(NA, 7L), each = 3))
  expect_error(staff(3), "share a period")
})
