#' @section Options:
#' * `carenet.threads`: the number of threads. The default is one for each core, at most
#'   `OMP_THREAD_LIMIT`, and at most two under `R CMD check`. It never changes a result.
#' * `carenet.progress`: `FALSE` hides the progress bar that long work shows.
#'
#' @section Errors:
#' Every error has class `carenet_error`, and one of `carenet_error_input` (an argument breaks a
#' rule), `carenet_error_limit` (the input is past a size limit), `carenet_error_numerical` (no
#' answer could be computed) and `carenet_error_internal` (a fault in carenet).
#'
#' @useDynLib carenet, .registration = TRUE
#' @importFrom rlang .data %||% caller_env
#' @keywords internal
"_PACKAGE"
