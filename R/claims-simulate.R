#' Simulate claims for a network study
#'
#' Makes claims like those of a study of why regions differ in defibrillator therapy. The defaults
#' are that study's size. Each patient has about 9 claims a year.
#'
#' Patients see a usual physician most, and others mainly at the same hospital, often of the same
#' specialty. From the first region to the last, patients see fewer physicians and more of them at
#' other hospitals. The log odds of `therapy` fall by 0.7 over those regions, and rise by:
#' * 3 times the `fragmentation` of the usual physician's hospital;
#' * 0.4 times `log1p()` of that physician's `strength` within the hospital;
#' * -0.03 for each year of `age`, and -0.3 if `female`;
#' * normal effects of physician and hospital, with standard deviations 0.3 and 0.15.
#'
#' Both measures are those of the network of physicians over all years, with geometric weights.
#'
#' @param patients,physicians,hospitals,regions How many of each. There may be 10 million patients
#'   times years.
#' @param years The calendar years of the claims.
#' @param seed A seed. By default the data follow [set.seed()].
#' @return A list of four data frames:
#'   * `claims`: `patient`, `date`, `year`, `physician`, the physician's own `hospital`, the
#'     `facility` that billed, which is `NA` for an office visit, ICD-9 diagnoses `dx1` and `dx2`
#'     without dots, and relative value units `rvu`;
#'   * `patients`: `patient`, `age`, `female`, `therapy`;
#'   * `physicians`: `physician`, `specialty`, `hospital`, `region`;
#'   * `hospitals`: `hospital`, `region`, `lon`, `lat`.
#' @family claims
#' @examples
#' study <- simulate_claims(patients = 1000, years = 2008:2009, seed = 1)
#' head(study$claims)
#' project_network(study$claims, node = hospital, by = patient, period = year)
#' @export
simulate_claims <- function(patients = 20000, physicians = 1000, hospitals = 14, regions = 2,
                            years = 2008, seed = NULL) {
  if (!is.numeric(years) || length(years) == 0 || !all(years %in% 1900:2200)) {
    abort_argument("years", "calendar years", years)
  }
  years <- as.integer(unique(years))
  check_number(patients, min = 1, max = 1e7 %/% length(years), whole = TRUE)
  check_number(regions, min = 1, max = 1e6, whole = TRUE)
  check_number(hospitals, min = regions, max = 1e6, whole = TRUE)
  check_number(physicians, min = hospitals, max = 1e7, whole = TRUE)
  local_seed(resolve_seed(seed))

  sites <- draw_hospitals(hospitals, regions)
  staff <- draw_physicians(physicians, sites)
  usual <- draw_colleague(staff, rep(1L, physicians), rep(1L, patients))
  claims <- do.call(Map, c(list(c), lapply(years, draw_visits, usual, staff, sites)))
  claims <- describe_visits(claims, staff, ill = stats::runif(patients) < 0.6)
  people <- draw_therapy(claims, usual, staff, sites)
  list(
    claims = claims, patients = people,
    physicians = staff[c("physician", "specialty", "hospital", "region")],
    hospitals = sites[c("hospital", "region", "lon", "lat")]
  )
}

draw_hospitals <- function(count, regions) {
  region <- sort(rep_len(seq_len(regions), count))
  trend <- (region - 1) / max(1, regions - 1)
  side <- ceiling(sqrt(1.5 * regions))
  step <- min(1.5, 30 / side)
  place <- function(cell) step * (cell + stats::rnorm(count, 0, 0.22))
  new_table(list(
    hospital = seq_len(count), region = factor(region),
    lon = round(-110 + place((region - 1) %% side), 4),
    lat = round(30 + place((region - 1) %/% side), 4),
    trend = trend, openness = stats::plogis(stats::rnorm(count, -2 + 0.4 * trend, 0.5))
  ))
}

# In the order of region, hospital and specialty, so that each of those is a range of rows.
draw_physicians <- function(count, sites) {
  sizes <- stats::rlnorm(nrow(sites), 0, 0.7)
  hospital <- c(sites$hospital, sample.int(nrow(sites), count - nrow(sites), TRUE, sizes))
  shares <- c(cardiology = 0.15, emergency = 0.1, family = 0.3, internal = 0.2, other = 0.25)
  specialty <- sample(names(shares), count, TRUE, shares)
  order <- order(hospital, match(specialty, names(shares)))
  new_table(list(
    physician = seq_len(count), specialty = specialty[order], hospital = hospital[order],
    region = sites$region[hospital[order]], activity = stats::rlnorm(count, 0, 0.9),
    office_only = stats::runif(count) < 0.15
  ))
}

# For each of `physicians`, one from the same run of `group`, the busier the likelier.
draw_colleague <- function(staff, group, physicians) {
  runs <- rle(group)$lengths
  run <- rep(seq_along(runs), runs)[physicians]
  busy <- c(0, cumsum(staff$activity))
  ends <- busy[cumsum(c(1, runs))]
  findInterval(stats::runif(length(run), ends[run], ends[run + 1]), busy, all.inside = TRUE)
}

draw_visits <- function(year, usual, staff, sites) {
  home <- staff$hospital[usual]
  others <- stats::rnbinom(length(usual), 4, mu = 2.6 - 0.9 * sites$trend[home])
  patient <- rep(seq_along(usual), others)
  reach <- stats::runif(length(patient)) / sites$openness[home[patient]]
  kind <- 1 + (reach > 0.08) + (reach > 1) * (1 + (stats::runif(length(patient)) < 0.5))
  groups <- list(
    rep(1L, nrow(staff)), as.integer(staff$region), staff$hospital,
    paste(staff$hospital, staff$specialty)
  )
  physician <- usual[patient]
  for (k in seq_along(groups)) {
    physician[kind == k] <- draw_colleague(staff, groups[[k]], physician[kind == k])
  }
  visits <- c(3L + stats::rpois(length(usual), 3), 1L + stats::rpois(length(patient), 0.6))
  patient <- rep(c(seq_along(usual), patient), visits)
  day <- as.integer(as.Date(paste0(year, "-01-01"))) - 1L + sample.int(365, length(patient), TRUE)
  order <- order(day)
  list(
    patient = patient[order], date = day[order], year = rep(year, length(day)),
    physician = rep(c(usual, physician), visits)[order]
  )
}

describe_visits <- function(visits, staff, ill) {
  count <- length(visits$patient)
  cardiac <- c("4280", "42820", "42822", "4271", "41001", "41071")
  common <- c("4019", "25000", "2724", "496", "7802", "V5861", "0389", "71590", "42731")
  diagnose <- function(empty) {
    dx <- sample(common, count, TRUE)
    heart <- stats::runif(count) < c(0.01, 0.3)[1 + ill[visits$patient]]
    dx[heart] <- sample(cardiac, sum(heart), TRUE)
    replace(dx, stats::runif(count) < empty, NA)
  }
  hospital <- staff$hospital[visits$physician]
  in_office <- staff$office_only[visits$physician] | stats::runif(count) < 0.6
  visits$date <- .Date(as.double(visits$date))
  new_table(c(visits, list(
    hospital = hospital, facility = replace(hospital, in_office, NA), dx1 = diagnose(0),
    dx2 = diagnose(0.4), rvu = round(stats::rlnorm(count, 0.3, 0.6), 2)
  )))
}

draw_therapy <- function(claims, usual, staff, sites) {
  net <- project_network(
    claims, "physician", "patient", "geometric",
    nodes = staff[c("physician", "hospital")]
  )
  strength <- node_measures(net, "strength", within = "hospital")$strength
  fragmentation <- aggregate_network(net, "hospital")$nodes$fragmentation
  centre <- function(x) x - mean(x)
  home <- staff$hospital[usual]
  age <- round(stats::runif(length(usual), 66, 92))
  female <- stats::rbinom(length(usual), 1, 0.45)
  log_odds <- 3 * fragmentation[home] + 0.4 * log1p(strength[usual]) - 0.7 * sites$trend[home] -
    0.03 * age - 0.3 * female + stats::rnorm(nrow(staff), 0, 0.3)[usual] +
    stats::rnorm(nrow(sites), 0, 0.15)[home]
  therapy <- stats::rbinom(length(usual), 1, stats::plogis(centre(log_odds) - 0.5))
  new_table(list(patient = seq_along(usual), age = age, female = female, therapy = therapy))
}
