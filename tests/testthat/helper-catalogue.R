# One catalogue of models on public data, for every test of mixed models.
# `peer` is the package to agree with: lme4 where it reaches the maximum of the same likelihood,
# and otherwise glmmTMB, whose Laplace approximation uses the observed curvature as ours does.

package_data <- function(package, name) {
  found <- new.env()
  utils::data(list = name, package = package, envir = found)
  as.data.frame(found[[name]])
}

catalogue_entry <- function(source, formula, family = gaussian(), ..., rows = NULL) {
  peer <- if (family$family == "gaussian") "lme4" else "glmmTMB"
  list(
    source = strsplit(source, "::")[[1]],
    formula = formula,
    family = family,
    peer = peer,
    arguments = list(...),
    rows = rows
  )
}

entry_data <- function(entry) {
  data <- package_data(entry$source[1], entry$source[2])
  if (is.null(entry$rows)) data else data[entry$rows, ]
}

fit_entry <- function(entry, data = entry_data(entry), ...) {
  arguments <- c(list(entry$formula, quote(data), entry$family, ...), entry$arguments)
  suppressMessages(do.call(fit_mixed, arguments))
}

catalogue <- local({
  m <- catalogue_entry
  herds <- cbind(incidence, size - incidence) ~ period + (1 | herd)
  list(
    dyestuff = m("lme4::Dyestuff", Yield ~ 1 + (1 | Batch)),
    dyestuff_ml = m("lme4::Dyestuff", Yield ~ 1 + (1 | Batch), REML = FALSE),
    zero_variance = m("lme4::Dyestuff2", Yield ~ 1 + (1 | Batch)),
    sleep = m("lme4::sleepstudy", Reaction ~ Days + (Days | Subject)),
    sleep_ml = m("lme4::sleepstudy", Reaction ~ Days + (Days | Subject), REML = FALSE),
    sleep_apart = m("lme4::sleepstudy", Reaction ~ Days + (Days || Subject)),
    sleep_slope = m("lme4::sleepstudy", Reaction ~ Days + (0 + Days | Subject)),
    sleep_poly = m("lme4::sleepstudy", Reaction ~ poly(Days, 2) + (poly(Days, 2) | Subject)),
    sleep_weights = m(
      "lme4::sleepstudy",
      Reaction ~ Days + (1 | Subject),
      weights = quote(Days + 1)
    ),
    sleep_offset = m(
      "lme4::sleepstudy",
      log(Reaction) ~ offset(Days / 30) + (1 | Subject),
      subset = quote(Days > 1)
    ),
    penicillin = m("lme4::Penicillin", diameter ~ 1 + (1 | plate) + (1 | sample)),
    pastes = m("lme4::Pastes", strength ~ 1 + (1 | batch / cask)),
    cake = m("lme4::cake", angle ~ recipe * temperature + (1 | recipe:replicate)),
    cake_contrasts = m(
      "lme4::cake",
      angle ~ recipe + temp + (1 | replicate / recipe),
      contrasts = list(recipe = "contr.sum")
    ),
    lectures = m("lme4::InstEval", y ~ service + (1 | s) + (1 | d) + (1 | dept), rows = 1:3000),
    orthodont = m("nlme::Orthodont", distance ~ age * Sex + (age | Subject)),
    oats = m("nlme::Oats", yield ~ nitro + Variety + (1 | Block / Variety)),
    machines = m("nlme::Machines", score ~ Machine + (0 + Machine | Worker)),
    stools = m("nlme::ergoStool", effort ~ 0 + Type + (1 | Subject)),
    pixel = m("nlme::Pixel", pixel ~ day + I(day^2) + (day | Dog) + (1 | Side:Dog)),
    rats = m("nlme::BodyWeight", weight ~ splines::ns(Time, 3) + Diet + (scale(Time) | Rat)),
    pupils = m("nlme::RatPupWeight", weight ~ sex * Treatment + Lsize + (1 | Litter)),
    exam = m("mlmRev::Exam", normexam ~ standLRT + sex + schgend + (standLRT | school)),
    schools = m("mlmRev::Hsb82", mAch ~ meanses * cses + sector * cses + (cses | school)),
    scotland = m("mlmRev::ScotsSec", attain ~ verbal * sex + (1 | primary) + (1 | second)),
    coursework = m("mlmRev::Gcsemv", course ~ gender + written + (gender | school)),
    boys = m("mlmRev::Oxboys", height ~ age + I(age^2) + (age + I(age^2) | Subject)),
    blues = m("HSAUR3::BtheB", bdi.2m ~ bdi.pre + treatment + drug + (1 | length)),
    herds = m("lme4::cbpp", herds, binomial()),
    herds_probit = m("lme4::cbpp", herds, binomial("probit")),
    herds_cloglog = m("lme4::cbpp", herds, binomial("cloglog")),
    herds_share = m(
      "lme4::cbpp",
      incidence / size ~ period + (1 | herd),
      binomial(),
      weights = quote(size)
    ),
    herds_rows = m("lme4::cbpp", update(herds, . ~ . + (1 | herd:period)), binomial()),
    herds_rate = m("lme4::cbpp", incidence ~ period + offset(log(size)) + (1 | herd), poisson()),
    herds_plain = m("lme4::cbpp", update(herds, . ~ period), binomial()),
    aggression = m(
      "lme4::VerbAgg",
      r2 ~ Anger + Gender + btype + situ + (1 | id) + (1 | item),
      binomial()
    ),
    ticks = m(
      "lme4::grouseticks",
      TICKS ~ YEAR + cHEIGHT + (1 | BROOD) + (1 | INDEX) + (1 | LOCATION),
      poisson()
    ),
    ticks_negative = m(
      "lme4::grouseticks",
      TICKS ~ YEAR + cHEIGHT + (1 | BROOD),
      negative_binomial()
    ),
    fruits = m(
      "lme4::Arabidopsis",
      total.fruits ~ factor(nutrient) * amd + (1 | popu),
      negative_binomial()
    ),
    contraception = m(
      "mlmRev::Contraception",
      use ~ age + I(age^2) + livch + urban + (urban | district),
      binomial()
    ),
    logical = m(
      "mlmRev::Contraception",
      use == "Y" ~ age + urban + (1 | district),
      binomial("probit")
    ),
    immunisation = m(
      "mlmRev::guImmun",
      immun ~ kid2p + rural + pcInd81 + (1 | comm) + (1 | mom),
      binomial()
    ),
    melanoma = m(
      "mlmRev::Mmmec",
      deaths ~ uvb + offset(log(expected)) + (1 | nation / region),
      poisson()
    ),
    toenail = m("HSAUR3::toenail", outcome ~ treatment * time + (1 | patientID), binomial()),
    breathing = m(
      "HSAUR3::respiratory",
      status ~ centre + treatment + age + (1 | subject),
      binomial()
    ),
    seizures = m(
      "HSAUR3::epilepsy",
      seizure.rate ~ log(base) + treatment + (1 | subject),
      poisson()
    ),
    seizures_slope = m(
      "HSAUR3::epilepsy",
      seizure.rate ~ log(base) + as.integer(period) + (as.integer(period) | subject),
      poisson()
    )
  )
})

fit_with_peer <- function(entry, data = entry_data(entry)) {
  arguments <- c(list(entry$formula, quote(data)), entry$arguments)
  suppressMessages(suppressWarnings(
    if (entry$peer == "lme4") {
      control <- lme4::lmerControl("bobyqa", optCtrl = list(rhoend = 1e-9))
      do.call(lme4::lmer, c(arguments, list(control = control)))
    } else {
      family <- if (entry$family$family == "negative_binomial") glmmTMB::nbinom2() else entry$family
      do.call(glmmTMB::glmmTMB, c(arguments, list(family = family)))
    }
  ))
}

skip_without_catalogue <- function() {
  for (package in c("lme4", "mlmRev", "HSAUR3")) {
    testthat::skip_if_not_installed(package)
  }
}

# Binary outcomes of hospitals within regions, with few events in each hospital.
rare_events <- function(hospitals = 400, years = 4, regions = 20, seed = 1) {
  withr::local_seed(seed)
  data <- expand.grid(year = seq_len(years), hospital = seq_len(hospitals))
  data$region <- data$hospital %% regions + 1
  data$x <- stats::rnorm(nrow(data))
  eta <- -3 +
    data$x +
    stats::rnorm(hospitals, 0, 1.5)[data$hospital] +
    stats::rnorm(regions, 0, 0.8)[data$region]
  data$y <- stats::rbinom(nrow(data), 1, stats::plogis(eta))
  data
}
