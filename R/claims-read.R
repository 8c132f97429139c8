# The pass over a data frame of claims: its columns as codes and numbers for the tally in Rust.
# The rules of attribution and projection see only this result, never the claims.
#
# `columns` maps arguments to column names. `unit` is the argument whose ids are coded afresh in
# each period, and `other` is the second id.
read_claims <- function(claims, columns, unit, other, sort_other = TRUE, call = caller_env()) {
  columns <- columns[lengths(columns) > 0]
  if (columns[[unit]] == columns[[other]]) {
    abort_carenet("{.arg {unit}} and {.arg {other}} must be different columns.", call = call)
  }
  read <- function(arg, reader, ...) {
    if (arg %in% names(columns)) reader(claims[[columns[[arg]]]], arg, ..., call = call)
  }
  visits <- list(
    unit = read(unit, code_ids), other = read(other, code_ids, sorted = sort_other),
    period = read("period", encode_periods), values = read("value", plain_amounts),
    days = read("date", parse_days, any_origin = TRUE)
  )
  found <- c(lapply(visits[1:3], `[[`, "codes"), visits[4:5])
  names(found) <- c(unit, other, "period", "value", "date")
  incomplete <- report_incomplete(rlang::set_names(found[names(columns)], unlist(columns)))
  visits$coded <- code_by_period(visits$unit, visits$period, incomplete$rows)
  visits$unit$codes <- visits$period$codes <- NULL
  c(visits, list(dropped = incomplete$counts))
}
