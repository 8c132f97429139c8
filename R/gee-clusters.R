# The clusters and waves of a GEE, from the user's columns to what Rust needs.

few_clusters <- 50
very_few_clusters <- 10
max_waves <- 100
max_jackknife <- 1e10

# The encoded columns of `id` and then of `cluster`, by name.
read_units <- function(data, id, cluster, call = caller_env()) {
  # As in geepack, `id` may be an expression, such as `interaction(centre, patient)`.
  is_expression <- rlang::quo_is_call(id) && !rlang::quo_is_call(id, c("all_of", "any_of", "c"))
  name <- if (is_expression) rlang::as_label(id) else select_column(data, id, "id", call = call)
  columns <- list(if (is_expression) read_argument(id, data, "id", call) else data[[name]])
  check_rows(columns[[1]], "id", nrow(data), call)
  cluster <- cluster_columns(data, cluster, call)
  columns <- c(rlang::set_names(columns, name), .subset(data, setdiff(cluster, name)))
  Map(columns, names(columns), f = function(x, name) encode_ids(x, name, call))
}

cluster_columns <- function(data, cluster, call = caller_env()) {
  cluster <- select_columns(data, cluster, "cluster", optional = TRUE, call = call)
  if (length(cluster) > 2) {
    abort_carenet("{.arg cluster} must name one or two columns, not {.val {cluster}}.", call = call)
  }
  cluster
}

# `values` are times for AR(1), and codes of `labels` for an unstructured correlation.
read_waves <- function(waves, data, corstr, call = caller_env()) {
  if (!corstr %in% c("ar1", "unstructured")) {
    return(NULL)
  }
  waves <- read_argument(waves, data, "waves", call)
  if (is.null(waves)) {
    abort_carenet(
      c(
        "{.arg waves} must name the column of times for {.val {corstr}}, but is missing.",
        i = "The order of the rows is never used as time."
      ),
      call = call
    )
  }
  check_rows(waves, "waves", nrow(data), call)
  if (corstr == "unstructured") {
    periods <- encode_periods(waves, "waves", call)
    return(list(values = periods$codes, labels = periods$labels))
  }
  list(values = elapsed_times(waves, "waves", call))
}

# What to fit to a built model, whose `extra` holds the waves.
plan_gee <- function(model, units, corstr, errors, times = NULL, call = caller_env()) {
  groups <- lapply(units, function(id) cross_ids(list(id), model$rows)[c("codes", "count")])
  levels <- outermost(groups)
  if (length(levels) > 2) {
    abort_carenet(
      "One column of {.arg cluster} must hold each {.arg id} whole, but all three cross.",
      call = call
    )
  }
  sizes <- lapply(levels, function(level) tabulate(level$codes[model$weights > 0], level$count))
  counts <- vapply(sizes, function(size) sum(size > 0), 0L)
  if (min(counts) < 2) {
    abort_carenet(
      "{.var {names(which.min(counts))}} must have at least two clusters, not one.",
      call = call
    )
  }
  clusterings <- clustering_terms(levels)
  # Kauermann-Carroll needs each correlated set of rows to lie within one cluster.
  cuts_across <- length(levels) > 1 && corstr != "independence"
  correction <- if (cuts_across) "mancl-derouen" else "kauermann-carroll"
  is_auto <- errors == "auto"
  if (is_auto) {
    errors <- if (min(vapply(sizes, effective_clusters, 0)) < few_clusters) {
      correction
    } else {
      "sandwich"
    }
  }
  check_correction(errors, cuts_across, clusterings, length(model$rows), call)
  list(
    id = groups[[1]],
    id_name = names(groups)[1],
    corstr = corstr,
    errors = errors,
    counts = counts,
    clusterings = clusterings,
    is_auto = is_auto,
    correction = correction,
    waves = if (!is.null(times)) order_waves(model, groups[[1]]$codes, times$labels, call)
  )
}

effective_clusters <- function(sizes) sum(sizes)^2 / sum(sizes^2)

# The groupings that lie within no other. Of two that are alike, the later is kept.
outermost <- function(groups) {
  for (name in names(groups)) {
    others <- groups[names(groups) != name]
    if (any(vapply(others, function(other) is_nested(groups[[name]], other$codes), NA))) {
      groups <- others
    }
  }
  groups
}

clustering_terms <- function(levels) {
  terms <- lapply(unname(levels), c, list(sign = 1))
  if (length(levels) == 1) {
    return(terms)
  }
  ids <- lapply(levels, function(level) list(codes = level$codes, labels = seq_len(level$count)))
  both <- cross_ids(ids, seq_along(levels[[1]]$codes))
  c(terms, list(list(codes = both$codes, count = both$count, sign = -1)))
}

check_correction <- function(errors, cuts_across, clusterings, rows, call) {
  if (errors == "kauermann-carroll" && cuts_across) {
    rule <- "\"mancl-derouen\" or another kind when `cluster` cuts across the working correlation"
    abort_argument("std.err", rule, errors, call)
  }
  work <- rows * sum(vapply(clusterings, `[[`, 0, "count"))
  if (errors == "jackknife" && work > max_jackknife) {
    abort_carenet(
      c(
        "The jackknife takes up to {big_number(max_jackknife)} rows times clusters, not
       {big_number(work)}.",
        i = "{.code std.err = \"mancl-derouen\"} is its one-step form, and takes linear time."
      ),
      "limit",
      call = call
    )
  }
}

order_waves <- function(model, id, labels, call) {
  waves <- model$extra[[length(model$extra)]]
  ordered <- order_in_time(id, waves, model$weights)
  repeats <- sum(ordered$gaps == 0)
  if (repeats > 0) {
    abort_carenet(
      c(
        "{.arg waves} must differ within an {.arg id}, but {repeats} row{?s} repeat{?s/} a time.",
        i = "Give finer times, or use an exchangeable or independence working correlation."
      ),
      call = call
    )
  }
  if (is.null(labels)) {
    steps <- in_steps(ordered$gaps, "waves", call)
    waves[ordered$rows] <- cumsum(replace(steps$gaps, is.infinite(steps$gaps), 0))
    return(list(values = waves, step = steps$step))
  }
  used <- tabulate(waves, length(labels)) > 0
  if (sum(used) > max_waves) {
    abort_carenet(
      c(
        "{.arg waves} must have at most {max_waves} values for an unstructured correlation, not
       {big_number(sum(used))}.",
        i = "Use {.code corstr = \"ar1\"}, which takes any times."
      ),
      "limit",
      call = call
    )
  }
  list(values = cumsum(used)[waves], labels = labels[used])
}
