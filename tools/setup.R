# Installs the missing R packages of the DESCRIPTION fields named on the command line: from the
# package manager that this R came from, and what that lacks from CRAN.

entries <- read.dcf("DESCRIPTION", commandArgs(trailingOnly = TRUE))
wanted <- trimws(sub("\\(.*", "", unlist(strsplit(entries[!is.na(entries)], ","))))
missing_packages <- function() wanted[!nzchar(vapply(wanted, package_path, ""))]
package_path <- function(package) system.file(package = package)

install_with_apt <- function(packages) {
  apt_get <- Sys.getenv("CARENET_APT_GET")
  system(paste(apt_get, "update"))
  known <- system("apt-cache pkgnames r-cran-", intern = TRUE)
  names <- intersect(paste0("r-cran-", tolower(packages)), known)
  system(paste(apt_get, "install", paste(names, collapse = " "), ">/dev/null"))
}

install_with_conda <- function(packages, prefix) {
  clients <- Sys.which(c("micromamba", "mamba", "conda"))
  for (client in utils::head(clients[nzchar(clients)], 1)) {
    names <- paste0("r-", tolower(packages))
    system2(client, c("install -q -y -c conda-forge -p", shQuote(prefix), names))
  }
}

if (length(missing_packages()) > 0) {
  message("Installing ", toString(missing_packages()))
  prefix <- dirname(dirname(R.home()))
  if (dir.exists(file.path(prefix, "conda-meta"))) {
    install_with_conda(missing_packages(), prefix)
  } else if (R.home() == "/usr/lib/R" && nzchar(Sys.which("apt-get"))) {
    install_with_apt(missing_packages())
  }
}
if (length(missing_packages()) > 0) {
  if (identical(unname(getOption("repos")), "@CRAN@")) {
    utils::chooseCRANmirror(graphics = FALSE, ind = 1, local.only = TRUE)
  }
  utils::install.packages(missing_packages())
}
if (length(missing_packages()) > 0) stop("Could not install ", toString(missing_packages()))
