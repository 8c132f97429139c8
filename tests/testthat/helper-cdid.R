clinic_study <- simulate_clinics(clinics = 24, systems = 5, patients = 25, seed = 1)
clinic_rows <- clinic_study$data

# A short run: enough to compare two fits draw by draw, and too short to mix.
short_cdid <- function(formula = a1c ~ age + female, data = clinic_rows, exposure = "score",
                       unit = "clinic", period = "year", group = "system", ..., chains = 1,
                       iter = 60, seed = 1) {
  suppressWarnings(classes = "carenet_warning_mixing", fit_cdid(
    formula, data, !!exposure, !!unit, !!period, !!group, chains, iter, seed, ...
  ))
}

quiet_cdid <- function(...) suppressMessages(short_cdid(...))

relabelled <- function(labels, ...) {
  year <- labels[1 + (clinic_rows$year == 2012)]
  short_cdid(a1c ~ 1, replace(clinic_rows, "year", list(year)), ...)
}

in_cell <- function(clinic, year = c(2009, 2012)) {
  which(clinic_rows$clinic %in% clinic & clinic_rows$year %in% year)
}

expect_same_draws <- function(fit, reference, factor = 1) {
  testthat::expect_equal(
    unname(as.matrix(fit)), unname(t(t(as.matrix(reference)) * factor)),
    tolerance = 1e-7
  )
}

clinic_summaries <- function(rows = clinic_rows) {
  do.call(rbind, lapply(split(rows, rows[c("clinic", "year")], drop = TRUE), function(x) {
    data.frame(
      x[1, c("system", "clinic", "year", "score", "income")],
      n = nrow(x), a1c = mean(x$a1c), a1c_sd = sd(x$a1c), ldl = mean(x$ldl), SD.ldl = sd(x$ldl),
      age = mean(x$age), age_sd = sd(x$age), female = mean(x$female), spread = sd(x$female),
      as.list(prop.table(table(x$payer)))
    )
  }))
}

# Patients around true clinic means. Each of `...` is a clinic-level column's change from zero.
clinics_with <- function(before, change, patients, sigma = 1, ...) {
  clinics <- length(change)
  cell <- rep(seq_len(2 * clinics), each = patients)
  data.frame(
    clinic = rep(seq_len(clinics), 2)[cell], year = as.numeric(cell > clinics),
    y = rnorm(length(cell), c(before, before + change)[cell], sigma),
    lapply(list(...), function(change) c(numeric(clinics), change)[cell])
  )
}
