# Checks for a Rust toolchain that is new enough, and writes src/Makevars.

requirements <- read.dcf("DESCRIPTION", "SystemRequirements")[[1]]
oldest_rust <- sub(".*rustc >= ([0-9.]+).*", "\\1", requirements)

refuse <- function(problem, remedy) {
  message("carenet needs Rust ", oldest_rust, " or newer, but ", problem, ".\n", remedy)
  quit(status = 1)
}

# RStudio does not read the shell's profile, so rustup's folder is often not on its PATH.
home <- Sys.getenv(if (.Platform$OS.type == "windows") "USERPROFILE" else "HOME")
Sys.setenv(
  PATH = paste(Sys.getenv("PATH"), file.path(home, ".cargo", "bin"), sep = .Platform$path.sep)
)

how_to_install <- "Install it from https://rustup.rs, restart R, and install carenet again."
for (program in c("cargo", "rustc")) {
  if (!nzchar(Sys.which(program))) refuse(paste(program, "was not found"), how_to_install)
  report <- suppressWarnings(system2(program, "--version", stdout = TRUE))[1]
  version <- numeric_version(sub("^[a-z]+ ([0-9.]+).*", "\\1", report), strict = FALSE)
  if (is.na(version)) refuse(paste(program, "does not run"), how_to_install)
  if (version < oldest_rust) {
    refuse(
      paste("found", report),
      paste("Run `rustup update`. If you do not have rustup:", how_to_install)
    )
  }
  message("Using ", report)
}

makevars <- if (.Platform$OS.type == "windows") "src/Makevars.win" else "src/Makevars"
template <- readLines(paste0(makevars, ".in"))
writeLines(gsub("@CARGO_BIN@", dirname(Sys.which("cargo")), template, fixed = TRUE), makevars)
