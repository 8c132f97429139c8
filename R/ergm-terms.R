# The terms of a model formula. Each is read once, against the whole node table, and gives a
# function that builds it for one `part`: a list of `rows` of that table, their `degree`,
# `min_count`, and whether the model `has_edges`.
#
# A built term is what Rust reads, with the `names` of its columns. The statistic that users see
# is Rust's, plus `per_edge` times the number of ties, plus `constant`. Leaving the multiple of
# `edges` out of Rust's statistic keeps the digits that tell the two apart.

level_term <- function(kind, attribute, levels, diff, call) {
  labels <- attribute$values$labels
  chosen <- choose_levels(levels, labels, call)
  codes <- attribute$values$codes
  other <- match("other", tolower(labels), nomatch = length(labels) + 1L)
  if (other > length(labels)) {
    labels <- c(labels, "other")
    chosen <- c(chosen, other)
  }
  stem <- paste0("node", kind, ".", attribute$name)
  columns <- if (diff) paste(stem, labels, sep = ".") else stem
  build <- function(part) {
    level <- codes[part$rows]
    if (diff) {
      level[tabulate(level, length(labels))[level] < part$min_count & level %in% chosen] <- other
    }
    present <- chosen[chosen %in% level]
    names <- if (diff) columns[present] else columns
    level <- match(level, present, nomatch = 0L) - 1L
    level_columns(kind, level, names)
  }
  list(
    build = build, needs = rlang::set_names(list(codes), attribute$name),
    columns = if (diff) columns[chosen]
  )
}

level_columns <- function(kind, level, names) {
  width <- length(names)
  if (width > 0) list(list(kind = kind, level = level, width = width, names = names))
}

# As in ergm: TRUE or NULL for all levels, numbers for positions, and text for names.
choose_levels <- function(levels, labels, call) {
  positions <- seq_along(labels)
  if (is.null(levels) || isTRUE(levels)) {
    return(positions)
  }
  chosen <- if (!is.numeric(levels) || inherits(levels, "AsIs")) {
    match_ids(levels, labels, "levels", call)
  } else if (all(levels %in% positions) || all(-levels %in% positions)) {
    positions[levels]
  } else {
    NA
  }
  if (anyNA(chosen)) {
    rule <- paste("positions or names among", toString(labels, width = 80))
    abort_argument("levels", rule, levels, call)
  }
  unique(chosen)
}

nodecov_term <- function(attribute) {
  build <- function(part) {
    value <- attribute$values[part$rows]
    centre <- if (part$has_edges) mean(value) else 0
    names <- paste0("nodecov.", attribute$name)
    list(list(kind = "sum", value = value - centre, names = names, per_edge = 2 * centre))
  }
  list(build = build, needs = rlang::set_names(list(attribute$values), attribute$name))
}

absdiff_term <- function(attribute, power) {
  names <- paste0("absdiff", if (power != 1) power, ".", attribute$name)
  build <- function(part) {
    value <- attribute$values[part$rows]
    list(list(kind = "difference", value = value, power = power, names = names))
  }
  list(build = build, needs = rlang::set_names(list(attribute$values), attribute$name))
}

sociality_term <- function(nodes, call) {
  if (!is.null(nodes) && !isTRUE(nodes) && !(is_number(nodes) && nodes == -1)) {
    abort_argument("nodes", "TRUE or -1", nodes, call)
  }
  list(build = function(part) {
    kept <- seq_along(part$rows)
    if (part$has_edges || is.numeric(nodes)) {
      # A reference tied to none or to all would make every other effect infinite.
      kept <- kept[-match(TRUE, part$degree > 0 & part$degree < length(kept) - 1, nomatch = 1L)]
    }
    level <- match(seq_along(part$rows), kept, nomatch = 0L) - 1L
    names <- sprintf("sociality%s", part$labels[kept])
    level_columns("factor", level, names)
  })
}

kstar_term <- function(k, call) {
  if (length(k) == 0 || anyDuplicated(k)) abort_argument("k", "distinct whole numbers", k, call)
  for (size in k) check_number(size, min = 2, max = 20, whole = TRUE, arg = "k", call = call)
  stars <- lapply(k, function(k) table_term("degree", paste0("kstar", k), function(d) choose(d, k)))
  list(build = function(part) lapply(stars, function(star) star$build(part)[[1]]))
}

altkstar_term <- function(lambda) {
  worth <- function(degree) lambda^2 * (1 - 1 / lambda)^degree
  table_term("degree", paste0("altkstar.", lambda), worth, per_edge = 2 * lambda, -lambda^2)
}

gwdegree_term <- function(decay) {
  table_term("degree", paste0("gwdeg.fixed.", decay), geometric_worth(decay), per_node = exp(decay))
}

gwesp_term <- function(decay) {
  table_term("partners", paste0("gwesp.fixed.", decay), geometric_worth(decay), exp(decay))
}

geometric_worth <- function(decay) function(count) -exp(decay) * (1 - exp(-decay))^count

# A sum of `worth()` over the nodes' degrees or over the ties' numbers of shared partners.
table_term <- function(kind, name, worth, per_edge = 0, per_node = 0) {
  list(build = function(part) {
    size <- length(part$rows)
    value <- worth(0:size)
    # Where few ties share a partner, it is the whole statistic that differs most from `edges`.
    sparse <- kind == "partners" && mean(part$degree)^2 < size
    if (!part$has_edges || sparse) {
      value <- value + per_edge * if (kind == "degree") (0:size) / 2 else 1
      per_edge <- 0
    }
    list(list(
      kind = kind, value = value, names = name, per_edge = per_edge, constant = per_node * size
    ))
  })
}
