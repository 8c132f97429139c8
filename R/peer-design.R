# The fixed part of a peer fit, term by term. `variables` are the expressions of its model frame,
# `members` those in each term but for the state, and `peers` those that hold a peer mean.
peer_design <- function(fit) {
  layout <- stats::delete.response(fit$model$terms)
  variables <- term_variables(layout)
  peers <- Filter(function(variable) reads_term(variable, fit$peer$terms, is_peer_term), variables)
  members <- term_members(layout, fit$peer$state)
  list(
    layout = layout, variables = variables, members = members,
    peers = intersect(names(peers), unlist(members))
  )
}

term_variables <- function(layout) {
  variables <- as.list(attr(layout, "variables"))[-1]
  stats::setNames(variables, vapply(variables, label_of, ""))
}

term_members <- function(layout, without = NULL) {
  names <- names(term_variables(layout))
  lapply(rlang::set_names(attr(layout, "term.labels")), function(label) {
    setdiff(names[attr(layout, "factors")[, label] > 0], without)
  })
}

is_peer_term <- function(term) term$kind == "peer"

# Whether an expression in the panel's columns reads a term that is `wanted`, however deep.
reads_term <- function(expr, terms, wanted) {
  found <- terms[intersect(all.vars(expr), names(terms))]
  inside <- function(term) term$kind != "state" && reads_term(term[["x"]], terms, wanted)
  any(vapply(found, function(term) wanted(term) || inside(term), NA))
}

# Variables of the model frame, as the user wrote them.
written_label <- function(labels, terms) {
  terms <- Filter(function(term) !isTRUE(term$added) && term$kind != "state", terms)
  written <- lapply(terms, function(term) str2lang(term$label))
  vapply(labels, USE.NAMES = FALSE, FUN.VALUE = "", function(label) {
    expr <- tryCatch(str2lang(label), error = function(error) NULL)
    if (!any(all.vars(expr) %in% names(terms))) {
      return(label)
    }
    deparse1(do.call(substitute, list(expr, written)))
  })
}

# The `variables` that the user names, by a column's name or as written in the formula.
pick_variables <- function(asked, variables, terms, arg, call) {
  if (inherits(asked, "formula")) asked <- vapply(formula_variables(asked), label_of, "")
  written <- written_label(variables, terms)
  plain <- function(text) gsub("[[:space:]\"'`]", "", text)
  found <- if (is.character(asked)) match(plain(asked), plain(c(variables, written)))
  if (length(found) == 0 || anyNA(found)) {
    wrong <- if (length(found) > 0) asked[is.na(found)][1] else asked
    abort_argument(arg, paste("among", toString(written)), wrong, call)
  }
  unique(rep(variables, 2)[found])
}
