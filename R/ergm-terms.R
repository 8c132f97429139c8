# The terms of a model formula. Each is read once, against the whole node table, and gives a
# function that builds it for one `part`: a list of `rows` of that table, their `degree`,
# `min_count`, and whether the model `has_edges`.
#
# A built term is what Rust reads, with the `names` of its columns. The statistic that users see
# is Rust's, plus `per_edge` times the number of ties, plus `constant`. Leaving the multiple of
# `edges` out of Rust's statistic keeps the digits that tell the two apart.

read_ergm_terms <- function(formula, nodes, call) {
  expressions <- split_sum(formula[[3]])
  labels <- vapply(expressions, deparse1, "")
  readers <- ergm_term_readers(nodes, call)
  terms <- Map(function(expression, label) {
    if (is.symbol(expression)) expression <- as.call(list(expression))
    name <- if (is.call(expression)) deparse1(expression[[1]]) else label
    if (!name %in% names(readers)) {
      abort_carenet(c(
        "{.arg formula} has an unknown term, {.code {label}}.",
        i = "The terms are {.code {names(readers)}}."
      ), call = call)
    }
    expression[[1]] <- readers[[name]]
    term <- withCallingHandlers(eval(expression, environment(formula)), simpleError = function(e) {
      abort_carenet("Cannot read {.code {label}}: {conditionMessage(e)}.", call = call)
    })
    c(term, list(name = name, label = label))
  }, expressions, labels)
  check_ergm_terms(vapply(terms, `[[`, "", "name"), labels, call)
  terms
}

split_sum <- function(expression) {
  if (!rlang::is_call(expression, c("+", "("))) {
    return(list(expression))
  }
  do.call(c, lapply(as.list(expression)[-1], split_sum))
}

check_ergm_terms <- function(names, labels, call) {
  if (anyDuplicated(labels)) {
    abort_carenet("{.arg formula} has {.code {labels[duplicated(labels)]}} twice.", call = call)
  }
  by_degree <- labels[names %in% c("nodefactor", "nodecov", "kstar", "altkstar", "gwdegree")]
  if ("sociality" %in% names && length(by_degree) > 0) {
    abort_carenet(c(
      "{.code {by_degree}} cannot be estimated beside {.code sociality}.",
      i = "{.code sociality} already fits every node's degree. Keep one or the other."
    ), call = call)
  }
}

ergm_term_readers <- function(nodes, call) {
  attribute <- function(selection, read) {
    name <- select_column(nodes, selection, "attr", call = call)
    list(name = name, values = read(nodes[[name]], name, call))
  }
  list(
    edges = function() list(build = function(part) list(list(kind = "edges", names = "edges"))),
    nodematch = function(attr, diff = FALSE, levels = TRUE) {
      check_flag(diff, call = call)
      level_term("match", attribute(rlang::enquo(attr), encode_ids), levels, diff, call)
    },
    nodefactor = function(attr, levels = -1) {
      level_term("factor", attribute(rlang::enquo(attr), encode_ids), levels, TRUE, call)
    },
    nodecov = function(attr) nodecov_term(attribute(rlang::enquo(attr), finite_numbers)),
    absdiff = function(attr, pow = 1) {
      check_number(pow, min = 0.01, max = 10, call = call)
      absdiff_term(attribute(rlang::enquo(attr), finite_numbers), pow)
    },
    sociality = function(nodes = NULL) sociality_term(nodes, call),
    kstar = function(k) kstar_term(k, call),
    altkstar = function(lambda, fixed = TRUE) {
      check_fixed(lambda, fixed, min = 1, max = 1000, call)
      altkstar_term(lambda)
    },
    gwdegree = function(decay, fixed = TRUE) {
      check_fixed(decay, fixed, min = 0, max = 7, call)
      gwdegree_term(decay)
    },
    gwesp = function(decay, fixed = TRUE) {
      check_fixed(decay, fixed, min = 0, max = 7, call)
      gwesp_term(decay)
    },
    triangle = function() table_term("partners", "triangle", function(count) count / 3)
  )
}

check_fixed <- function(value, fixed, min, max, call) {
  arg <- rlang::caller_arg(value)
  check_number(value, min = min, max = max, arg = arg, call = call)
  if (!isTRUE(fixed)) {
    abort_argument("fixed", paste0("TRUE, because `", arg, "` is not estimated"), fixed, call)
  }
}

finite_numbers <- function(x, arg, call) {
  x <- plain_numbers(x, arg, call)
  if (any(is.infinite(x))) abort_argument(arg, "finite", x[is.infinite(x)][1], call)
  x
}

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
