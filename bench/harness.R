# Shared by the benchmark scripts, which run from the project's root.

# The median wall time of `work()` over `times` runs, and its last value. Work that takes
# under a tenth of a second is repeated within each run, because the clock is coarse.
timed <- function(work, times = 3) {
  once <- function(repeats) {
    gc()
    start <- Sys.time()
    for (i in seq_len(repeats)) value <- work()
    list(seconds = as.numeric(Sys.time() - start, units = "secs") / repeats, value = value)
  }
  runs <- list(once(1))
  repeats <- ceiling(0.1 / runs[[1]]$seconds)
  if (repeats > 1) runs <- list()
  while (length(runs) < times) runs[[length(runs) + 1]] <- once(repeats)
  list(seconds = stats::median(vapply(runs, `[[`, 0, "seconds")), value = runs[[1]]$value)
}

# Megabytes by which `work()` raises the resident memory, at its peak. Linux only.
peak_memory <- function(work) {
  megabytes <- function(field) {
    line <- grep(field, readLines("/proc/self/status"), value = TRUE)
    as.numeric(gsub("[^0-9]", "", line)) / 1024
  }
  gc()
  cat("5", file = "/proc/self/clear_refs")
  before <- megabytes("^VmRSS")
  work()
  megabytes("^VmHWM") - before
}

# Prints a data frame as a Markdown table.
print_table <- function(table) {
  cells <- lapply(table, function(column) {
    if (is.double(column)) trimws(formatC(column, digits = 3, format = "fg")) else column
  })
  rows <- c(
    paste(names(table), collapse = " | "), paste(rep("---", ncol(table)), collapse = " | "),
    do.call(paste, c(unname(cells), sep = " | "))
  )
  cat(paste("|", rows, "|"), "", sep = "\n")
}

# The value of `make()`, which `folder`, unless it is NA, keeps for the next run.
kept_input <- function(folder, name, make) {
  if (is.na(folder)) {
    return(make())
  }
  file <- file.path(folder, paste0(name, ".rds"))
  if (!file.exists(file)) saveRDS(make(), file, compress = FALSE)
  readRDS(file)
}
