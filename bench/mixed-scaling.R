# How the time and memory of `fit_mixed()` grow. Each fit has a process of its own, on two threads.
# Usage: Rscript bench/mixed-scaling.R [tenfold | national]
# The linter sees neither sourced names nor bare columns.
# nolint start: object_usage_linter.
source("bench/harness.R")
source("bench/mixed-models.R")
parts <- commandArgs(trailingOnly = TRUE)
if (length(parts) == 0) {
  parts <- c("tenfold", "national")
}

measure <- function(name, data, times) {
  callr::r(args = list(name, data, times), function(name, data, times) {
    source("bench/harness.R")
    source("bench/mixed-models.R")
    carenet::fit_mixed(breaks ~ (1 | tension), datasets::warpbreaks)
    work <- function() fit_workload(mixed_models[[name]], data, 2)
    first <- system.time(memory <- peak_memory(work), gcFirst = FALSE)[["elapsed"]]
    c(if (first < 5) timed(work, times)$seconds else first, memory)
  })
}

if ("tenfold" %in% parts) {
  rows <- lapply(names(mixed_models), function(name) {
    one <- measure(name, mixed_models[[name]]$make(1, 12), 3)
    ten <- measure(name, mixed_models[[name]]$make(10, 12), 1)
    data.frame(
      model = name,
      seconds = one[1],
      `tenfold seconds` = ten[1],
      `time ratio` = ten[1] / one[1],
      MB = one[2],
      `tenfold MB` = ten[2],
      `memory ratio` = ten[2] / one[2],
      check.names = FALSE
    )
  })
  print_table(do.call(rbind, rows))
}

if ("national" %in% parts) {
  # The admissions of 5,000 hospitals, repeated with new risk scores up to ten million rows.
  data <- mortality_workload(5000 / 107, 12)
  copies <- data[rep_len(seq_len(nrow(data)), 1e7), ]
  row.names(copies) <- NULL
  copies$risk <- copies$risk + stats::rnorm(1e7, 0, 0.1)
  result <- measure("mortality", copies, 1)
  print_table(data.frame(
    rows = nrow(copies),
    hospitals = nlevels(copies$hospital),
    seconds = result[1],
    MB = result[2],
    `data MB` = as.double(utils::object.size(copies)) / 2^20,
    check.names = FALSE
  ))
}
# nolint end
