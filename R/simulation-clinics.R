#' Simulate clinics before and after a redesign
#'
#' Generates data shaped like those of Normington et al. (2019): clinics in health systems answer a
#' survey in 2008 and 2011, and their patients, who cannot be matched, are measured a year later.
#'
#' The exposure is the survey's [component_score()]. Clinics that start low gain most. Three
#' outcomes follow the model of [fit_cdid()]: `a1c` has the effect `effect`, `ldl` ten times that,
#' and `sbp` none. Clinics whose scores rise more also gain older patients, so `age` confounds;
#' `female`, `payer` and the neighbourhood's `income` have no effect on the outcomes.
#'
#' @param clinics,systems How many there are. With `systems = 0` there is no system level.
#' @param patients The typical number in a clinic and period. Sizes vary widely around it.
#' @param effect The change in a clinic's mean `a1c` for each unit of change in its score.
#' @param confounding The same for each year of change in its patients' mean age.
#' @inheritParams simulation_study
#' @return A list of `data`, a row for each patient, with the clinic's `score` a year earlier;
#'   `survey`, a row for each clinic and wave, with 30 yes-or-no items; `domains`, the items of
#'   each domain; and `truth`, the coefficients of the change in `a1c` as `coef()` names them.
#' @inherit fit_cdid references
#' @family simulation
#' @examples
#' study <- simulate_clinics(clinics = 40, patients = 30, seed = 1)
#' head(study$data)
#' study$truth
#' @export
simulate_clinics <- function(clinics = 100, systems = ceiling(clinics / 6), patients = 300,
                             effect = -0.05, confounding = -0.03, seed = NULL) {
  check_number(clinics, min = 5, max = 1e5, whole = TRUE)
  check_number(systems, min = 0, max = clinics, whole = TRUE)
  check_number(patients, min = 1, max = floor(2e7 / clinics))
  check_number(effect)
  check_number(confounding)
  local_given_seed(seed)

  survey <- simulate_survey(clinics)
  score <- suppressMessages(component_score(survey$items, tidyselect::everything()))
  score <- matrix(score$score, clinics)
  change <- score[, 2] - score[, 1]
  system <- if (systems > 0) {
    others <- sample.int(systems, clinics - systems, TRUE, stats::rlnorm(systems))
    sort(c(seq_len(systems), others))
  }
  sizes <- ceiling(patients * stats::rlnorm(2 * clinics, 0, 0.6))
  cell <- rep(seq_len(2 * clinics), sizes)
  clinic <- rep(seq_len(clinics), 2)[cell]
  # A value for each patient, from each clinic's value before and its change.
  by_cell <- function(before, change) c(before, before + change)[cell]
  noise <- function(sd) stats::rnorm(clinics, 0, sd)
  effects <- function(own, shared) {
    noise(own) + if (systems > 0) stats::rnorm(systems, 0, shared)[system] else 0
  }
  ageing <- 0.5 + 0.8 * change + noise(2.5)
  outcome <- function(mean, unit, effect) {
    baseline <- -0.03 * score[, 1] + effects(0.12, 0.1)
    shift <- 0.2 + effect * change + 0.02 * score[, 1] + confounding * ageing + effects(0.05, 0.06)
    spread <- stats::runif(clinics, 1.1, 1.6)[clinic]
    mean + unit * stats::rnorm(length(cell), by_cell(baseline, shift), spread)
  }
  chance <- function(logit) {
    stats::runif(length(cell)) < stats::plogis(by_cell(logit + noise(0.3), noise(0.25)))
  }
  payer <- 1 + chance(0) * (1 + chance(0.8))
  data <- new_table(list(
    system = system[clinic], clinic = clinic, year = rep(c(2009L, 2012L), each = clinics)[cell],
    score = score[cell], a1c = outcome(7.2, 1, effect), ldl = outcome(92, 20, effect / 2),
    sbp = outcome(127, 11, 0), age = stats::rnorm(length(cell), by_cell(58 + noise(3), ageing), 11),
    female = chance(-0.1), payer = factor(payer, 1:3, c("commercial", "medicaid", "medicare")),
    income = by_cell(60 + noise(12), 2 + noise(3))
  ))
  waves <- list(
    system = rep(system, 2), clinic = rep(seq_len(clinics), 2),
    wave = rep(c(2008L, 2011L), each = clinics)
  )
  list(
    data = data, survey = new_table(c(waves, survey$items)), domains = survey$domains,
    truth = c(score = effect, score_before = 0.02, age = confounding)
  )
}

# Each answer depends on the clinic's maturity in that wave, and a little on its domain's.
simulate_survey <- function(clinics) {
  before <- stats::rnorm(clinics, -0.5)
  maturity <- c(before, 0.8 + 0.6 * before + stats::rnorm(clinics, 0, 0.7))
  names <- c("access", "registry", "coordination", "self_management", "improvement")
  domains <- split(sprintf("q%02d", 1:30), factor(rep(names, each = 6), names))
  items <- lapply(unname(domains), function(items) {
    level <- maturity + stats::rnorm(2 * clinics, 0, 0.4)
    lapply(rlang::set_names(items), function(item) {
      logit <- stats::runif(1, 1, 2) * level + stats::rnorm(1, 0, 0.7)
      stats::rbinom(2 * clinics, 1, stats::plogis(logit))
    })
  })
  list(items = new_table(unlist(items, recursive = FALSE)), domains = domains)
}
