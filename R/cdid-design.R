max_predictors <- 100

# The clinics' observed predictors. `terms` are the covariates to use, by name, and may include the
# exposure before. `covariates` are those that remain, and `notes` say what was left out.
cdid_design <- function(study, terms, call) {
  change <- study$exposure[, 2] - study$exposure[, 1]
  candidates <- cdid_candidates(study)
  covariates <- candidates[intersect(names(candidates), terms)]
  notes <- character()
  before <- before_name(study)
  if (before %in% terms && length(aliased_columns(cbind(change, study$exposure[, 1]))) > 0) {
    covariates[[before]] <- NULL
    # With a binary exposure that starts at zero, this is ordinary and needs no remark.
    if (any(study$exposure[, 1] != 0)) {
      notes <- "Left out the exposure before, which is constant or follows from its change."
    }
  }
  for (name in names(covariates)) {
    covariate <- covariates[[name]]
    sizes <- lapply(covariate$means, function(means) max(abs(means)) * covariate$step %||% 1)
    flat <- unlist(Map(is_constant, covariate_predictors(covariate), sizes))
    left_out <- "Left out `%s`, whose predictor is the same in every clinic."
    notes <- c(notes, sprintf(left_out, names(which(flat))))
    covariate$means <- covariate$means[!flat]
    covariates[[name]] <- if (!all(flat)) covariate
  }
  columns <- lapply(unname(covariates), covariate_predictors)
  x <- do.call(cbind, c(list(1, change), unlist(columns, recursive = FALSE)))
  colnames(x)[1:2] <- c("Intercept", study$names$exposure)
  check_predictors(x, call)
  centres <- c(0, colMeans(x)[-1])
  list(
    x = x, centres = centres, centred = x - rep(centres, each = nrow(x)), covariates = covariates,
    ends = 2 + cumsum(lengths(columns)), notes = notes
  )
}

before_name <- function(study) paste0(study$names$exposure, "_before")

# The exposure before, as a covariate, and then the formula's.
cdid_candidates <- function(study) {
  means <- rlang::set_names(list(study$exposure), before_name(study))
  before <- list(name = names(means), kind = "fixed", means = means)
  candidates <- c(list(before), study$covariates)
  rlang::set_names(candidates, vapply(candidates, `[[`, "", "name"))
}

covariate_predictors <- function(covariate) {
  lapply(covariate$means, function(means) {
    if (covariate$kind == "fixed") means[, 1] else (means[, 2] - means[, 1]) * covariate$step %||% 1
  })
}

# The columns that are constant or follow from earlier ones.
aliased_columns <- function(x) {
  constant <- apply(x, 2, function(column) is_constant(column, max(abs(column))))
  centred <- (x - rep(colMeans(x), each = nrow(x))) * rep(!constant, each = nrow(x))
  decomposition <- qr(centred)
  decomposition$pivot[seq_len(ncol(x)) > decomposition$rank]
}

check_predictors <- function(x, call) {
  if (ncol(x) > max_predictors) {
    abort_carenet(
      "{.arg formula} must give at most {max_predictors} predictors, not {ncol(x)}.", "limit",
      call = call
    )
  }
  if (nrow(x) <= ncol(x)) {
    abort_carenet(c(
      "{nrow(x)} clinics are too few for {ncol(x)} predictors: {colnames(x)}.",
      i = "Use fewer covariates, or {.code baseline_exposure = FALSE}."
    ), call = call)
  }
  aliased <- colnames(x)[1 + aliased_columns(x[, -1, drop = FALSE])]
  if (length(aliased) > 0) {
    abort_carenet(c(
      "{.arg formula} has predictors that follow from the others: {.val {aliased}}.",
      i = "The data cannot tell their effects apart. Remove them."
    ), call = call)
  }
}
