# The sufficient statistics of one outcome: all that a fit, or a refit, needs of the data. Its
# matrices have a row for each clinic, in the order of their systems, and a column for each period.
cdid_study <- function(rows, outcome, call) {
  usable <- usable_cells(rows, outcome)
  labels <- rows$unit$labels
  everywhere <- cell_reader(usable$cell, length(labels))
  exposure <- everywhere$moments(rows$exposure)
  if (any(varies_within(exposure))) {
    abort_clinics(
      "{.arg {rows$names$exposure}} must have one value for each clinic and period, but varies in",
      labels[varies_within(exposure)], call
    )
  }
  system <- clinic_systems(rows, usable$cell, call)
  seen <- rowSums(exposure$counts > 0)
  kept <- which(seen == 2)
  if (length(kept) < 3) {
    abort_carenet(c(
      "{.arg {outcome}} needs at least 3 clinics seen in both periods, but has {length(kept)}.",
      i = if (any(seen == 1)) "{sum(seen == 1)} clinic{?s} {?is/are} seen in one period only.",
      i = if (length(usable$dropped) > 0) "{describe_dropped(usable$dropped)}"
    ), call = call)
  }
  if (!is.null(system)) kept <- kept[order(system[kept])]
  position <- match(seq_along(labels), kept)
  cells <- cell_reader(
    c(position, position + length(kept))[usable$cell], length(kept),
    rows$summaries$counts[[outcome]], rows$summaries$sds
  )
  y <- cells$moments(rows$outcomes[[outcome]], outcome)
  check_outcome_varies(y, outcome, call)
  exposure <- settle_exposure(exposure$means[kept, ], rows$names$exposure, call)
  systems <- unique(system[kept])
  in_periods <- tabulate(rows$unit$codes[!is.na(rows$cell)], length(labels)) > 0
  list(
    names = c(rows$names, outcome = outcome), periods = rows$period$labels,
    clinics = labels[kept], clinic_ids = take(rows$unit$ids, kept),
    system = if (length(systems) > 1) match(system[kept], systems),
    systems = rows$system$labels[systems], system_ids = take(rows$system$ids, systems),
    outcome = y, exposure = exposure$values, treated = exposure$treated,
    covariates = lapply(rows$covariates, summarise_covariate, cells, call),
    dropped = list(
      incomplete = usable$dropped, other_periods = sum(rows$period$codes == 0, na.rm = TRUE),
      one_period = labels[seen == 1], no_rows = labels[seen == 0 & in_periods],
      one_period_rows = sum(!is.na(usable$cell)) - sum(!is.na(cells$cell))
    )
  )
}

# Each row's cell, or NA if it lacks a value or is of another period; and the counts of the former.
usable_cells <- function(rows, outcome) {
  names <- rows$names
  counts <- rows$summaries$counts[[outcome]]
  covariates <- unlist(lapply(rows$covariates, `[[`, "values"), recursive = FALSE)
  sds <- rows$summaries$sds[intersect(names(rows$summaries$sds), c(outcome, names(covariates)))]
  # One patient has no standard deviation, and needs none.
  sds <- lapply(sds, function(sd) replace(sd, counts %in% 1, 0))
  columns <- c(
    rlang::set_names(
      list(rows$unit$codes, rows$period$codes, counts, rows$exposure, rows$system$codes),
      c(names$unit, names$period, "patients", names$exposure, names$group %||% "group")
    ),
    rows$outcomes[outcome], covariates, rlang::set_names(sds, sprintf("SD of %s", names(sds)))
  )
  columns <- Filter(anyNA, columns)
  if (length(columns) > 0) columns <- lapply(columns, function(x) {
    replace(unclass(x), which(rows$period$codes == 0), 0)
  })
  incomplete <- suppressMessages(report_incomplete(columns))
  list(cell = replace(rows$cell, incomplete$rows, NA), dropped = incomplete$counts)
}

# `moments(x, name)` gives the counts, means and sums of squares of a column in each cell. With
# `counts`, a row is a whole cell's mean, and its standard deviation is `sds[[name]]`, if any.
cell_reader <- function(cell, clinics, counts = NULL, sds = NULL) {
  over_rows <- function(x) {
    moments <- call_rust(rs_cdid_cells, cell = cell, x = as.double(x), cells = 2 * clinics)
    lapply(moments, matrix, ncol = 2)
  }
  moments <- function(x, name = "") {
    moments <- over_rows(x)
    if (!is.null(counts)) moments$counts <- over_rows(counts)$means
    if (name %in% names(sds)) {
      moments$squares <- over_rows(ifelse(counts == 1, 0, (counts - 1) * sds[[name]]^2))$means
    }
    moments
  }
  list(cell = cell, moments = moments, summarised = !is.null(counts), with_sd = names(sds))
}

# For each clinic, whether its patients differ within a period by more than rounding.
varies_within <- function(moments) {
  rowSums(moments$squares > moments$counts * (1e-12 * moments$means)^2) > 0
}

clinic_systems <- function(rows, cell, call) {
  if (is.null(rows$system)) {
    return(NULL)
  }
  labels <- rows$unit$labels
  codes <- cell_reader(cell, length(labels))$moments(rows$system$codes)
  moved <- rowSums(codes$counts > 0) == 2 & codes$means[, 1] != codes$means[, 2]
  split <- moved | varies_within(codes)
  if (any(split)) {
    abort_clinics(
      "{.arg {rows$names$group}} must put each clinic in one system, but gives more for",
      labels[split], call,
      hint = "If systems reuse clinic ids, paste the system's id to the clinic's."
    )
  }
  codes$means[, 1]
}

check_outcome_varies <- function(y, outcome, call) {
  unchanged <- is_constant(y$means[, 2] - y$means[, 1], max(abs(y$means)))
  if (!any(varies_within(y)) && (unchanged || sum(y$counts - 1) >= min_replicates)) {
    abort_carenet(c(
      "{.arg {outcome}} must vary between patients, but is constant in every clinic and period.",
      i = "If it holds clinic means, give one row for each, with {.arg n} and {.arg sd}."
    ), call = call)
  }
}

# A sentence for each way in which the data were not used as they came.
describe_study <- function(study) {
  dropped <- study$dropped
  counts <- study$outcome$counts
  single <- rowSums(counts == 1) > 0
  flat <- rowSums(counts > 1 & study$outcome$squares == 0) > 0
  rows <- function(count) paste(big_number(count), if (count == 1) "row" else "rows")
  about <- function(clinics, text, ...) {
    if (length(clinics) > 0) sprintf(text, name_clinics(clinics), ...)
  }
  c(
    if (dropped$other_periods > 0) {
      sprintf("Left out %s of other periods.", rows(dropped$other_periods))
    },
    if (length(dropped$incomplete) > 0) describe_dropped(dropped$incomplete),
    about(dropped$no_rows, "Dropped %s, with no complete row."),
    about(
      dropped$one_period, "Dropped %s, seen in one period only (%s).", rows(dropped$one_period_rows)
    ),
    if (all(counts == 1)) {
      "Each clinic has one patient in each period. If the rows are means, give `n` and `sd`."
    } else {
      about(study$clinics[single], "Kept %s, with one patient in a period.")
    },
    about(study$clinics[flat], "Kept %s, with no variation in the outcome in a period."),
    if (study$treated) {
      sprintf(
        "`%s` never changes, so it is taken to mark the clinics treated between the periods.",
        study$names$exposure
      )
    },
    if (length(study$systems) == 1) "All clinics are in one system, so there is no system level."
  )
}
