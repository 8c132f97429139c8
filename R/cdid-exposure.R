# Adds `columns` of the table of clinics to the rows of `data`. A row before takes the clinic's
# first wave, and a row after its second. A table with no wave column serves both.
join_clinics <- function(data, clinics, columns, rows, wave, waves, call) {
  unit <- rows$names$unit
  if (!unit %in% names(clinics)) {
    abort_carenet("{.arg clinics} must have the column {.val {unit}}, as {.arg data} has.",
      call = call
    )
  }
  count <- length(rows$unit$labels)
  clinic <- match_ids(clinics[[unit]], rows$unit$labels, "clinics", call)
  if (all(is.na(clinic))) {
    abort_carenet("{.arg clinics} and {.arg data} share no value of {.val {unit}}.", call = call)
  }
  key <- clinic
  wanted <- rows$unit$codes
  if (!is.null(wave)) {
    side <- choose_waves(clinics[[wave]], waves, wave, rows$period$labels, call)
    key <- cell_codes(clinic, side$codes, count)
    wanted <- rows$cell
  }
  for (column in columns) {
    # A wave's blank row gives way to one with a value.
    present <- replace(key, is.na(clinics[[column]]), NA)
    values <- match(clinics[[column]], clinics[[column]])
    varies <- which(values != values[match(present, present, incomparables = NA)])
    if (length(varies) > 0) {
      abort_clinics(
        "{.arg clinics} must give one {.val {column}} for each clinic and wave, but gives more for",
        rows$unit$labels[sort(unique(clinic[varies]))], call,
        hint = if (is.null(wave)) "Name its column of waves in {.arg wave}."
      )
    }
    data[[column]] <- take(clinics[[column]], match(seq_len(2 * count), present)[wanted])
  }
  data
}

choose_waves <- function(x, waves, arg, periods, call) {
  same <- is.null(waves) && setequal(encode_ids(x, arg, call)$labels, periods)
  side <- choose_periods(x, if (same) periods else waves, arg, "waves", call)
  if (isTRUE(any(period_years(side$labels) > period_years(periods)))) {
    abort_carenet(c(
      "The exposure must be measured no later than the outcome.",
      x = "The waves are {side$labels}, and the periods are {periods}."
    ), call = call)
  }
  side
}

# Zeros and ones from text that says yes and no, or true and false. NULL for any other column.
yes_no_numbers <- function(x, name, call) {
  if (is.character(x) || is.factor(x)) {
    encoded <- encode_ids(x, name, call)
    answers <- c(no = 0, n = 0, false = 0, yes = 1, y = 1, true = 1)[tolower(encoded$labels)]
    if (!anyNA(answers)) unname(answers)[encoded$codes]
  }
}

exposure_numbers <- function(x, name, call) {
  x <- yes_no_numbers(x, name, call) %||% x
  labels <- if (is.character(x) || is.factor(x)) encode_ids(x, name, call)$labels
  if (length(labels) == 2 && anyNA(suppressWarnings(as.double(labels)))) {
    abort_carenet(c(
      "{.arg {name}} does not say which of {.val {labels}} is exposed.",
      i = "Use numbers, or a column that is {.code TRUE} for the exposed clinics."
    ), call = call)
  }
  bounded_numbers(x, name, call)
}

# The exposure of each clinic before and after. A binary one that never changes marks the clinics
# that were treated between the periods.
settle_exposure <- function(exposure, name, call) {
  change <- exposure[, 2] - exposure[, 1]
  size <- max(abs(exposure))
  treated <- is_constant(c(0, change), size) && setequal(exposure, 0:1)
  if (treated) {
    exposure[, 1] <- 0
  } else if (is_constant(change, size)) {
    abort_carenet(c(
      "{.arg {name}} must change by different amounts in different clinics.",
      x = "It changes by {signif(change[1], 3)} in every clinic.",
      i = "If it is a dose given between the periods, set it to 0 in the first."
    ), call = call)
  }
  list(values = exposure, treated = treated)
}

# Up to rounding in numbers as large as `size`.
is_constant <- function(x, size) diff(range(x)) <= 1e-10 * size

abort_clinics <- function(lead, clinics, call, hint = NULL, env = caller_env()) {
  env <- rlang::env(env, clinics = clinics)
  abort_carenet(c(paste(lead, "{name_clinics(clinics)}."), i = hint), call = call, env = env)
}

name_clinics <- function(labels) {
  paste(if (length(labels) == 1) "clinic" else "clinics", some_names(labels, 10))
}
