# Writes src/rust/vendor.tar.xz, so that the package installs offline, and inst/AUTHORS, which
# credits the crates in it. `tools/build` runs this in a copy of the checkout.
cargo <- function(...) {
  output <- system2("cargo", c(..., "--locked --manifest-path src/rust/Cargo.toml"), stdout = TRUE)
  if (!is.null(attr(output, "status"))) {
    stop("cargo failed")
  }
  output
}

targets <- c(
  "x86_64-unknown-linux-gnu",
  "aarch64-unknown-linux-gnu",
  "x86_64-apple-darwin",
  "aarch64-apple-darwin",
  "x86_64-pc-windows-gnu",
  "aarch64-pc-windows-gnullvm"
)
tree <- cargo("tree --edges normal,build --prefix none", paste("--target", targets))
used <- unique(sub("^(\\S+) v(\\S+).*", "\\1-\\2", tree))

vendor <- "src/rust/vendor"
invisible(cargo("vendor --quiet --versioned-dirs", vendor))
for (crate in list.dirs(vendor, recursive = FALSE)) {
  files <- list.files(crate, all.files = TRUE, no.. = TRUE)
  # Cargo reads the manifest of every crate in the lock file, even one that it never builds.
  is_used <- basename(crate) %in% used
  spare <- if (is_used) c("tests", "benches", "examples", ".github") else files
  unlink(
    file.path(crate, setdiff(spare, c("Cargo.toml", ".cargo-checksum.json"))),
    recursive = TRUE
  )
  if (!is_used) {
    dir.create(file.path(crate, "src"))
    file.create(file.path(crate, "src", "lib.rs"))
  }
  checksums <- file.path(crate, ".cargo-checksum.json")
  kept <- list(
    files = structure(list(), names = character()),
    package = jsonlite::read_json(checksums)$package
  )
  jsonlite::write_json(kept, checksums, auto_unbox = TRUE)
}
stopifnot(system("XZ_OPT=-9 tar -cJf src/rust/vendor.tar.xz -C src/rust vendor") == 0)
unlink(vendor, recursive = TRUE)

crates <- jsonlite::parse_json(cargo("metadata --format-version 1"))$packages
crates <- Filter(
  function(crate) !is.null(crate$source) && paste0(crate$name, "-", crate$version) %in% used,
  crates
)
credits <- vapply(
  crates,
  function(crate) {
    authors <- trimws(sub("<.*>", "", unlist(crate$authors)))
    if (length(authors) == 0) {
      authors <- paste("The", crate$name, "developers")
    }
    sprintf("%s %s (%s): %s", crate$name, crate$version, crate$license, toString(authors))
  },
  ""
)
dir.create("inst", showWarnings = FALSE)
writeLines(
  c("The Rust crates in src/rust/vendor.tar.xz, with their licences and authors.", "", credits),
  "inst/AUTHORS"
)
