# The peer model of the Medical Innovation study, against its reference values and lme4.
# Usage: Rscript validation/peer-innovation.R DATA
# DATA holds innovation_ties.csv and innovation_panel.csv: Coleman, Katz and Menzel's study, as
# distributed with netdiffuseR.
source("bench/harness.R")
library(carenet)
folder <- commandArgs(trailingOnly = TRUE)[1]
ties <- read.csv(file.path(folder, "innovation_ties.csv"))
physicians <- read.csv(file.path(folder, "innovation_panel.csv"))

net <- as_care_network(ties[c("from", "to")], nodes = unique(physicians["physician"]))
formula <- adopted ~ journals + month + peer(adopted) * position("strength") + (1 | physician)
fit <- fit_peer(formula, physicians, net, physician, month,
  family = binomial, subset = previous(adopted) == 0
)
fine <- update(fit, nAGQ = 25)
panel <- peer_panel(formula, physicians, net, physician, month, subset = previous(adopted) == 0)
peer <- lme4::glmer(attr(panel, "formula"), panel, binomial,
  nAGQ = 25, control = lme4::glmerControl("bobyqa")
)

figures <- function(fit) {
  terms <- c("journals", "peer_adopted", "peer_adopted:position_strength")
  unname(c(
    nobs(fit), attr(logLik(fit), "df"), logLik(fit), VarCorr(fit)$physician,
    rbind(fixef(fit)[terms], sqrt(diag(as.matrix(vcov(fit))))[terms])
  ))
}
reference <- c(
  edges = "240", isolates = "6", rows = "981", parameters = "8", `log-likelihood` = "-335.5343",
  `physician variance` = "0.263", journals = "0.557", `its standard error` = "0.254",
  peer = "0.130", `its standard error` = "0.532",
  `peer by strength` = "0.0019", `its standard error` = "0.0586"
)
counts <- c(nrow(as.data.frame(net)), sum(Matrix::rowSums(adjacency(net)) == 0))
ours <- cbind(c(counts, figures(fit)), c(counts, figures(fine)))
decimals <- nchar(sub("^[^.]*[.]?", "", reference))
rounded <- function(x) sprintf("%.*f", decimals + (decimals > 0), x)
print_table(data.frame(
  figure = names(reference), reference,
  default = rounded(ours[, 1]), points_25 = rounded(ours[, 2]),
  lme4 = replace(rounded(c(0, 0, figures(peer))), 1:2, "")
))
# With the reference's 25 points, each figure agrees to its last decimal. The default stops adding
# points once the log-likelihood moves by less than 0.001.
misses <- abs(ours - as.numeric(reference))
stopifnot(misses[, 2] < 10^-decimals, misses[, 1] < 0.001)
