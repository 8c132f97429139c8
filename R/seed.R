# Seeds R's generator until `frame` exits, and then puts the user's state back.
local_seed <- function(seed, frame = caller_env()) {
  force(seed)
  if (is.null(globalenv()$.Random.seed)) stats::runif(1)
  old <- globalenv()$.Random.seed
  defer(function() rlang::env_poke(globalenv(), ".Random.seed", old), frame)
  set.seed(seed, kind = "L'Ecuyer-CMRG", normal.kind = "Inversion", sample.kind = "Rejection")
}

defer <- function(action, frame) {
  do.call(on.exit, list(as.call(list(action)), add = TRUE, after = FALSE), envir = frame)
}
