# Projection, cohort, attribution and aggregation on Medicare's synthetic claims, against reference
# values and plain R. The data are CMS's DE-SynPUF, as sampled in the claimsdb package.
# Usage: Rscript validation/claims.R DATA, a folder with synpuf_carrier.csv and synpuf_hospital.csv.
library(carenet)
read <- function(name) {
  read.csv(file.path(commandArgs(trailingOnly = TRUE)[1], name), colClasses = "character")
}
carrier <- read("synpuf_carrier.csv")
stays <- read("synpuf_hospital.csv")
carrier$year <- substr(carrier$CLM_FROM_DT, 1, 4)
stays$year <- substr(stays$CLM_FROM_DT, 1, 4)

check <- function(what, found, expected, tolerance = 1e-12) {
  same <- all.equal(found, expected, tolerance = tolerance, check.attributes = FALSE)
  if (!isTRUE(same)) stop(what, ": ", toString(same), call. = FALSE)
  cat("Agrees:", what, "\n")
}

# Rows with no node, nodes, edges, and the sums of shared and of geometric weights.
references <- list(
  PRF_PHYSN_NPI_1 = c(46, 12725, 388939, 392312, 441504.056),
  TAX_NUM_1 = c(0, 8937, 223685, 231298, 310243.766)
)
for (node in names(references)) {
  nets <- lapply(c("shared", "geometric"), function(weight) {
    suppressMessages(project_network(carrier, all_of(node), DESYNPUF_ID, weight))
  })
  sizes <- lapply(nets, network_measures)
  found <- c(sum(nets[[1]]$dropped), sizes[[1]]$nodes, sizes[[1]]$edges, sizes[[1]]$weight)
  found <- c(found, round(sizes[[2]]$weight, 3))
  check(paste("projection on", node, toString(found)), found, references[[node]])
}

diagnoses <- as.matrix(carrier[grep("^ICD9", names(carrier))])
listed <- rowSums(array(grepl("^(410|428|4271$)", diagnoses), dim(diagnoses))) > 0
days <- split(as.Date(carrier$CLM_FROM_DT[listed]), carrier$DESYNPUF_ID[listed])
entered <- names(Filter(function(days) max(days) - min(days) >= 7, days))
cohort <- select_cohort(
  carrier, DESYNPUF_ID, CLM_FROM_DT, starts_with("ICD9"), c("410.xx", "428.xx", "427.1")
)
check(
  paste("cohort, with attrition", toString(attrition(cohort)$patients)),
  cohort, carrier[carrier$DESYNPUF_ID %in% entered, ]
)

# The most frequent id, and whether another is as frequent. Whole numbers sort first, by size.
most_frequent <- function(ids) {
  if (length(ids) == 0) {
    return(c(NA, NA))
  }
  counts <- table(ids)
  top <- names(counts)[counts == max(counts)]
  size <- ifelse(grepl("^[0-9]+$", top), nchar(top), Inf)
  c(top[order(size, top, method = "radix")][1], length(top) > 1)
}
billed <- carrier[carrier$PRF_PHYSN_NPI_1 != "", ]
usual <- assign_plurality(billed, DESYNPUF_ID, PRF_PHYSN_NPI_1, year)
seen <- split(billed$PRF_PHYSN_NPI_1, paste(billed$DESYNPUF_ID, billed$year))
expected <- sapply(seen, most_frequent)
check(
  sprintf("usual physicians of %d patient-years, %d tied", nrow(usual), sum(usual$tied)),
  rbind(usual$PRF_PHYSN_NPI_1, usual$tied), expected[, paste(usual$DESYNPUF_ID, usual$year)]
)

claims <- rbind(
  data.frame(patient = billed$DESYNPUF_ID, physician = billed$PRF_PHYSN_NPI_1, hospital = NA),
  with(stays, data.frame(patient = DESYNPUF_ID, physician = AT_PHYSN_NPI, hospital = PRVDR_NUM))
)
admissions <- unique(claims[nrow(billed) + which(stays$SETTING == "inpatient"), -2])
claims <- claims[claims$physician != "", ]
staff <- assign_hospitals(claims, physician, hospital, patient, admissions = admissions)
expected <- sapply(split(claims, claims$physician), function(own) {
  admitted <- admissions$hospital[admissions$patient %in% own$patient]
  most_frequent(if (all(is.na(own$hospital))) admitted else own$hospital)
})
check(
  paste("hospitals, by", toString(paste(names(table(staff$rule)), table(staff$rule)))),
  rbind(staff$hospital, staff$tied), expected[, staff$physician]
)

net <- project_network(claims, physician, patient, "geometric", nodes = staff[1:2])
edges <- as.data.frame(net)
ends <- lapply(edges[1:2], function(id) staff$hospital[match(id, staff$physician)])
for (weight in c("sum", "pairs")) {
  found <- suppressMessages(aggregate_network(net, hospital, weight))
  sites <- lapply(ends, factor, found$nodes$node)
  sums <- tapply(edges$weight, sites, if (weight == "sum") sum else length, default = 0)
  internal <- diag(sums)
  sums <- (sums + t(sums)) * (1 - diag(nrow(sums)))
  check(
    sprintf("aggregation by %s to %d hospitals", weight, nrow(sums)),
    list(as.matrix(adjacency(found)), found$nodes$internal, found$nodes$fragmentation),
    list(sums, internal, ifelse(internal > 0, internal / (internal + rowSums(sums)), 0))
  )
}
