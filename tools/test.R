# Runs the R tests and the help pages' examples against the installed package.
# An argument keeps only the test files and help pages whose names match it.
filter <- commandArgs(trailingOnly = TRUE)[1]
Sys.setenv(NOT_CRAN = "true")

results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = if (!is.na(filter)) filter, package = "carenet", load_package = "installed",
  reporter = "summary", stop_on_failure = FALSE
))
tests_failed <- results$failed > 0 | results$error | results$warning > 0

example_fails <- function(page) {
  script <- tempfile(fileext = ".R")
  tools::Rd2ex(page, script)
  if (!file.exists(script)) {
    return(NA)
  }
  outcome <- try(suppressMessages(utils::capture.output(
    source(script, local = new.env(parent = globalenv()), print.eval = TRUE)
  )))
  if (inherits(outcome, "try-error")) message("The example in ", page, " failed.")
  inherits(outcome, "try-error")
}
library(carenet)
grDevices::pdf(NULL)
pages <- grep(if (is.na(filter)) "" else filter, Sys.glob("man/*.Rd"), value = TRUE)
failed <- c(tests_failed[!results$skipped], stats::na.omit(vapply(pages, example_fails, NA)))

cat(sprintf("R test result: %d passed; %d failed\n", sum(!failed), sum(failed)))
quit(status = as.integer(any(failed)))
