# Why a fit has no estimate: a status, a sentence that names the term, and what to do.
describe_ergm_failure <- function(result, problem) {
  term <- paste0("`", problem$names[result$column], "`")
  failure <- function(status, ..., advice) {
    list(status = status, message = paste0(...), advice = advice)
  }
  degenerate <- function(...) {
    failure(
      "degenerate", "The model is degenerate in ", term, ": ", ...,
      advice = paste(
        "To adjust for degree, use `sociality`. For clustering, use `gwesp` with a small decay,",
        "beside `sociality` if degrees are uneven."
      )
    )
  }
  switch(result$cause,
    error = failure("error", result$message, advice = NULL),
    infinite = failure(
      "infinite", "The estimate of ", term, " is infinite: the observed statistic is as extreme ",
      "as the other terms allow.",
      advice = "Remove that term."
    ),
    redundant = failure(
      "error", term, " cannot be estimated, because the other terms determine it.",
      advice = "Remove that term."
    ),
    empty = ,
    complete = degenerate(
      "before the model can match that statistic, its probability moves to the ", result$cause,
      " graph."
    ),
    unstable = degenerate("its graphs jump from well short of that statistic to far past it."),
    slow = failure(
      "unconverged", "The chains mix too slowly in ", term, " to converge within ",
      big_number(problem$max_sweeps), " sweeps. The model may be nearly degenerate.",
      advice = "Raise `max_sweeps`, lower `effective_size`, or adjust for degree with `sociality`."
    )
  )
}

abort_ergm <- function(failure, call = caller_env()) {
  abort_carenet(c("{failure$message}", i = "{failure$advice}"), "numerical", call)
}

# Names the coefficients that have no finite estimate; NA if all have one.
describe_missing_estimates <- function(coefficients) {
  if (all(is.finite(coefficients))) {
    return(NA_character_)
  }
  sentence <- function(which, text) {
    names <- paste0("`", names(coefficients)[which], "`")
    if (length(names) > 6) names <- c(names[1:5], paste("and", length(names) - 5, "more"))
    if (any(which)) paste0(text, toString(names), ".")
  }
  paste(collapse = " ", c(
    sentence(coefficients %in% -Inf, "The estimate is -Inf (the fewest ties possible) for "),
    sentence(coefficients %in% Inf, "The estimate is Inf (the most ties possible) for "),
    sentence(is.na(coefficients), "The network does not identify ")
  ))
}
