#' Simulate heart-attack admissions
#'
#' Generates data like those of Comendeiro-Maaløe et al. (2020): deaths in hospital, where a
#' hospital's effect differs for patients with heart failure. The defaults give the study's size,
#' about 5% deaths and 13.5% heart failure. The default variances give the study's
#' variance partition coefficients; the other comorbidities are made up.
#'
#' @param hospitals The number of hospitals.
#' @param cases The least and the most admissions of a hospital.
#' @param sd The standard deviations of a hospital's effect, and of what is added to it for patients
#'   with heart failure.
#' @param correlation The correlation of those two.
#' @param seed A whole number, or `NULL` to use R's random numbers as they stand.
#' @return A data frame with a row for each admission: `hospital`, `country`, `died`, `female`,
#'   `age` and eight flags, named as the comorbidity package names Elixhauser's. `chf` is heart
#'   failure. The attribute `"effects"` is a data frame of each hospital's true `intercept` and
#'   `chf` effect.
#' @references Comendeiro-Maaløe and others (2020). Acknowledging the role of patient heterogeneity
#'   in hospital outcome reporting. *PLoS ONE* 15.
#' @family simulation
#' @examples
#' admissions <- simulate_admissions(hospitals = 20, seed = 1)
#' with(admissions, tapply(died, chf, mean))
#' @export
simulate_admissions <- function(
  hospitals = 107,
  cases = c(250, 625),
  sd = c(0.36, 0.42),
  correlation = 0,
  seed = NULL
) {
  check_number(hospitals, min = 2, max = 1e6, whole = TRUE)
  if (!is.numeric(cases) || length(cases) != 2) {
    abort_argument("cases", "two numbers", cases)
  }
  if (!is.numeric(sd) || length(sd) != 2) {
    abort_argument("sd", "two numbers", sd)
  }
  check_number(cases[1], min = 1, whole = TRUE)
  check_number(cases[2], min = cases[1], max = floor(1e8 / hospitals), whole = TRUE)
  check_number(sd[1], min = 0)
  check_number(sd[2], min = 0)
  check_number(correlation, min = -1, max = 1)
  local_given_seed(seed)

  countries <- c(SWE = 1, DNK = 1.41, PRT = 1.88, SVN = 1.07, ESP = 1.38)
  ages <- c("40-49" = 1, "50-59" = 1.7, "60-69" = 2.63, "70-80" = 4.87)
  country <- sample(findInterval(107 * stats::ppoints(hospitals, 0.5), cumsum(c(0, 26, 6, 16, 3))))
  size <- cases[1] - 1 + sample.int(cases[2] - cases[1] + 1, hospitals, TRUE)
  hospital <- rep(seq_len(hospitals), size)
  count <- length(hospital)
  age <- sample.int(4, count, TRUE, c(0.11, 0.21, 0.30, 0.38))
  female <- stats::rbinom(count, 1, 0.26)
  frailty <- 0.25 *
    (age - 3) +
    stats::rnorm(count, sd = 0.5) +
    stats::rnorm(hospitals, sd = 0.25)[hospital]
  flags <- lapply(admission_flags["share", ], function(share) {
    stats::rbinom(count, 1, stats::plogis(stats::qlogis(share) + frailty))
  })
  first <- stats::rnorm(hospitals)
  effects <- new_table(list(
    hospital = seq_len(hospitals),
    intercept = sd[1] * first,
    chf = sd[2] * (correlation * first + sqrt(1 - correlation^2) * stats::rnorm(hospitals))
  ))
  eta <- -5.03 +
    log(ages)[age] +
    0.08 * female +
    log(countries)[country[hospital]] +
    Reduce(`+`, Map(`*`, flags, admission_flags["coefficient", ])) +
    effects$intercept[hospital] +
    flags$chf * effects$chf[hospital]
  columns <- list(
    hospital = hospital,
    country = droplevels(factor(country[hospital], 1:5, names(countries))),
    died = stats::rbinom(count, 1, stats::plogis(eta)),
    female = female,
    age = factor(age, 1:4, names(ages))
  )
  structure(new_table(c(columns, flags)), effects = effects)
}

admission_flags <- rbind(
  share = c(
    chf = 0.12,
    carit = 0.17,
    pvd = 0.06,
    cpd = 0.08,
    diabc = 0.04,
    rf = 0.06,
    metacanc = 0.01,
    fed = 0.03
  ),
  coefficient = c(1.04, 0.7, 0.3, 0.15, 0.25, 0.6, 1.3, 1.1)
)
