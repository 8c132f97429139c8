# Lints every R file that git does not ignore, or the files named on the command line.
files <- commandArgs(trailingOnly = TRUE)
if (length(files) == 0) {
  files <- system("git ls-files --cached --others --exclude-standard '*.R' '*.Rmd'", intern = TRUE)
}
lints <- unlist(lapply(files, lintr::lint), recursive = FALSE)
for (lint in lints) print(lint)
quit(status = as.integer(length(lints) > 0))
