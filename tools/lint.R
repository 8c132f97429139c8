# Lints every R file that git does not ignore, or the files named on the command line.
files <- commandArgs(trailingOnly = TRUE)
if (length(files) == 0) {
  files <- system("git ls-files --cached --others --exclude-standard '*.R' '*.Rmd'", intern = TRUE)
}
lints <- unlist(lapply(files, lintr::lint), recursive = FALSE)
for (lint in lints) print(lint)

# R keeps only the last definition of a name, without a word.
assigned <- function(file) {
  is_assignment <- function(code) is.call(code) && identical(code[[1]], quote(`<-`))
  vapply(Filter(is_assignment, as.list(parse(file))), function(code) deparse1(code[[2]]), "")
}
repeated <- unlist(lapply(c("R/*.R", "tests/testthat/helper-*.R"), function(pattern) {
  names <- unlist(lapply(Sys.glob(pattern), assigned))
  names[duplicated(names)]
}))
if (length(repeated) > 0) message("Defined twice: ", toString(repeated))
quit(status = as.integer(length(lints) + length(repeated) > 0))
