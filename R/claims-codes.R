# Lists of diagnosis codes. These rules see only the distinct values of a column.

# Each listed code as a regular expression for codes without their dot, and where its dot was.
parse_code_list <- function(codes, call = caller_env()) {
  if (is.factor(codes)) codes <- as.character(codes)
  listed <- if (is.character(codes)) unique(stats::na.omit(tidy_text(codes)))
  if (length(listed) == 0) {
    abort_argument("codes", "text such as c(\"428.20\", \"410.xx\", \"I21*\")", codes, call)
  }
  parts <- split_codes(listed)
  stem <- sub("(?<=.)[X*%-]+$", "", parts$bare, perl = TRUE)
  unread <- !grepl("^[A-Z0-9][A-Z0-9?]{0,7}$", stem)
  if (any(unread)) {
    abort_carenet(c(
      "{.arg codes} must be codes or families, not {.val {listed[unread][1]}}.",
      i = "Give each its own element. Write a range as its families: {.code paste0(410:414, '*')}."
    ), call = call)
  }
  # From six characters on, a code with a letter is ICD-10, where X is a placeholder.
  wild <- !grepl("^[A-Z].{5}", parts$bare)
  pattern <- ifelse(wild, gsub("(?<=.)X", "?", stem, perl = TRUE), stem)
  family <- stem != parts$bare
  pattern <- paste0("^", chartr("?", ".", pattern), ifelse(family, "", "$"))
  list(listed = listed, pattern = pattern, dot = parts$dot, family = family)
}

split_codes <- function(text) {
  text <- toupper(gsub(" ", "", text, fixed = TRUE))
  list(bare = gsub(".", "", text, fixed = TRUE), dot = c(regexpr(".", text, fixed = TRUE)))
}

# Whether each of the distinct `values` is on the list.
is_listed <- function(values, code_list) {
  values <- split_codes(tidy_text(values))
  found <- rep(FALSE, length(values$bare))
  # Dots in different places tell ICD-9's E880.9 from ICD-10's E88.09.
  for (same in split(seq_along(code_list$dot), code_list$dot)) {
    dot <- code_list$dot[same[1]]
    matches <- matches_any(values$bare, code_list$pattern[same])
    found <- found | (matches & (dot < 0 | values$dot < 0 | values$dot == dot))
  }
  report_bare_families(values$bare, code_list)
  found & !is.na(values$bare)
}

matches_any <- function(text, patterns) {
  found <- logical(length(text))
  for (some in split(patterns, seq_along(patterns) %/% 500)) {
    found <- found | grepl(paste(some, collapse = "|"), text, perl = TRUE)
  }
  found
}

# "428" is an exact code, but whoever lists it and finds only 428.0 and 428.22 meant the family.
report_bare_families <- function(bare, code_list) {
  stems <- gsub("[$^]", "", code_list$pattern)
  beginnings <- unlist(lapply(unique(nchar(stems)), substr, x = bare, start = 1))
  unused <- code_list$listed[!code_list$family & !stems %in% bare & stems %in% beginnings]
  if (length(unused) > 0) {
    cli::cli_inform(c(
      "No claim has exactly {.val {unused}}, though some have longer codes that begin so.",
      i = "For the whole family, write {.val {paste0(unused[1], '*')}}."
    ), class = "carenet_unused_code")
  }
}

# A column of diagnoses as text or a factor, or NULL if it is empty.
diagnosis_column <- function(x, name, call = caller_env()) {
  x <- plain_column(x, "diagnosis", call)
  if (is.character(x) || is.factor(x)) {
    return(x)
  }
  if (!all(is.na(x))) {
    abort_carenet(c(
      "{.arg diagnosis} must be text, but {.field {name}} holds numbers.",
      x = "Numbers lose zeros: 041.00, an infection, becomes 4100, a heart attack.",
      i = "Read that column as text, for example with {.code colClasses = \"character\"}."
    ), call = call)
  }
  NULL
}
