# Seeds R's generator until `frame` exits, and then puts the user's state back.
local_seed <- function(seed, frame = caller_env()) {
  force(seed)
  if (is.null(globalenv()$.Random.seed)) stats::runif(1)
  old <- globalenv()$.Random.seed
  defer(function() rlang::env_poke(globalenv(), ".Random.seed", old), frame)
  set.seed(seed, kind = "L'Ecuyer-CMRG", normal.kind = "Inversion", sample.kind = "Rejection")
}

# For a `seed` argument: NULL leaves R's generator as it stands.
local_given_seed <- function(seed, frame = caller_env()) {
  if (!is.null(seed)) local_seed(resolve_seed(seed, frame), frame)
}

defer <- function(action, frame) {
  do.call(on.exit, list(as.call(list(action)), add = TRUE, after = FALSE), envir = frame)
}
