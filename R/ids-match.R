# Ids from two tables, which may hold them in different types.

# The position of each id in `labels`. Where one side has lost its leading zeros, by being read as
# numbers, the other side's are ignored, unless that would join two of its ids.
match_ids <- function(x, labels, arg = rlang::caller_arg(x), call = caller_env()) {
  encoded <- code_ids(x, arg, sorted = FALSE, call = call)
  own <- label_values(encoded$ids)
  positions <- match(own, labels)
  if (anyNA(positions) && has_leading_zeros(own) != has_leading_zeros(labels)) {
    bare <- lapply(list(own, labels), sub, pattern = "^0+([0-9]+)$", replacement = "\\1")
    if (!anyDuplicated(bare[[1]]) && !anyDuplicated(bare[[2]][!duplicated(labels)])) {
      positions <- match(bare[[1]], bare[[2]])
    }
  }
  positions[encoded$codes]
}

has_leading_zeros <- function(labels) any(grepl("^0[0-9]+$", labels[startsWith(labels, "0")]))

# Two vectors of tidy ids as one: numbers if both are, and otherwise text.
combine_ids <- function(first, second) {
  if (length(second) == 0) {
    first
  } else if (length(first) == 0) {
    second
  } else if (inherits(first, "integer64") && inherits(second, "integer64")) {
    structure(c(unclass(first), unclass(second)), class = "integer64")
  } else if (are_plain_numbers(first, second)) {
    c(first, second)
  } else {
    c(label_values(first), label_values(second))
  }
}

are_plain_numbers <- function(first, second) {
  all(is.numeric(first), is.numeric(second), !is.object(first), !is.object(second))
}

# As `match_ids()`, for two vectors of distinct, tidy ids.
locate_ids <- function(ids, among, arg, call = caller_env()) {
  if (are_plain_numbers(ids, among)) {
    return(match(ids, among))
  }
  match_ids(ids, label_values(among), arg, call)
}

# The sorted `ids` that are in either of two vectors of distinct, tidy ids, and the codes of the
# `first` and of the `second` among them.
unite_ids <- function(first, second, arg, call = caller_env()) {
  position <- locate_ids(second, first, arg, call)
  new <- which(is.na(position))
  position[new] <- length(first) + seq_along(new)
  all <- code_ids(combine_ids(first, take(second, new)), arg, call = call)
  list(ids = all$ids, first = all$codes[seq_along(first)], second = all$codes[position])
}
