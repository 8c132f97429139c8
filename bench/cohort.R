# Cohort and attribution on 20 million claims, against data.table.
# Usage: Rscript bench/cohort.R [integer|text] [scale] [seed]
source("bench/harness.R")
source("bench/workloads.R")
source("bench/claims-setup.R")
library(data.table)
setDTthreads(getOption("carenet.threads"))

claims <- claims_workload(scale = chosen_number(1, 1), seed = chosen_number(2, 2))
rows <- nrow(claims)
claims$date <- as.Date("2008-01-01") + sample.int(365, rows, TRUE)
# 12,000 diagnoses, a few of them common. Later columns are more often empty.
diagnoses <- sprintf("%05d", sample(c(41000:41092, 42820:42843, sample(50000:99999, 11883))))
diagnoses[c(20, 60)] <- c("4280", "4271")
for (k in 1:4) {
  drawn <- sample(diagnoses, rows, TRUE, 1 / (seq_along(diagnoses) + 5))
  claims[[paste0("dx", k)]] <- replace(drawn, runif(rows) < (k - 1) / 4, NA)
}
claims$hospital[runif(rows) < 0.6 | claims$physician %% 7 == 0] <- NA
dx <- paste0("dx", 1:4)

# nolint start: object_usage_linter.
cohort_by_table <- function(claims) {
  is_listed <- function(x) {
    values <- unique(x)
    x %chin% values[grepl("^(410|428|4271$)", gsub(".", "", toupper(values), fixed = TRUE))]
  }
  listed <- Reduce(`|`, lapply(dx, function(name) is_listed(claims[[name]])))
  spans <- claims[listed, .(patient, date)][, .(first = min(date), last = max(date)), patient]
  cohort <- claims[patient %in% spans[last - first >= 7, patient]]
  setattr(cohort, "attrition", c(uniqueN(claims$patient), nrow(spans)))
}

winners <- function(counts, from, to) {
  setorderv(counts, c(from, "N", to), c(1, -1, 1))
  unique(counts, by = from)
}

plurality_by_table <- function(claims) {
  winners(claims[, .N, keyby = .(patient, physician)], "patient", "physician")
}

hospitals_by_table <- function(claims) {
  stays <- claims[!is.na(hospital), .(patient, physician, hospital)]
  billed <- winners(stays[, .N, keyby = .(physician, hospital)], "physician", "hospital")
  seen <- unique(claims[!physician %in% billed$physician, .(physician, patient)])
  stays <- unique(stays[patient %in% seen$patient, .(patient, hospital)])
  admitted <- stays[seen, on = "patient", nomatch = NULL, allow.cartesian = TRUE]
  admitted <- winners(admitted[, .N, keyby = .(physician, hospital)], "physician", "hospital")
  setorder(rbind(billed, admitted), physician)
}

jobs <- list(
  select_cohort = list(
    function(x) select_cohort(x, patient, date, all_of(dx), c("410.xx", "428.xx", "427.1")),
    cohort_by_table, "patient"
  ),
  assign_plurality = list(
    function(x) assign_plurality(x, patient, physician), plurality_by_table, "physician"
  ),
  assign_hospitals = list(
    function(x) assign_hospitals(x, physician, hospital, patient), hospitals_by_table, "hospital"
  )
)
# nolint end

setDT(claims)
options(datatable.auto.index = FALSE)
results <- NULL
for (ids in chosen(c("integer", "text"))) {
  if (ids == "text") for (id in names(claims)[1:3]) set(claims, , id, as_text_ids(claims[[id]]))
  for (job in names(jobs)) {
    runs <- Map(function(work, times) timed(function() work(claims), times), jobs[[job]][1:2], 2:1)
    answers <- lapply(runs, function(run) c(na.omit(run$value[[jobs[[job]][[3]]]])))
    stopifnot(identical(answers[[1]], answers[[2]]))
    results <- rbind(results, data.frame(
      job, ids, carenet = runs[[1]]$seconds, data.table = runs[[2]]$seconds,
      ratio = runs[[2]]$seconds / runs[[1]]$seconds
    ))
  }
}
print_table(results)
