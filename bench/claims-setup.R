# Shared by the benchmarks of claims and networks.
library(carenet)
options(carenet.progress = FALSE, carenet.threads = parallel::detectCores())

# The `choices` that the command line names, or all of them.
chosen <- function(choices) {
  named <- intersect(choices, commandArgs(trailingOnly = TRUE))
  if (length(named) > 0) named else choices
}

chosen_number <- function(position, default) {
  numbers <- as.numeric(grep("^[0-9.]+$", commandArgs(trailingOnly = TRUE), value = TRUE))
  if (position <= length(numbers)) numbers[position] else default
}

as_text_ids <- function(x) sprintf("ID%010d", seq_len(max(x, na.rm = TRUE)))[x]
