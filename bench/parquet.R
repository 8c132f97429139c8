# Projects 200 million claim lines from Parquet, against DuckDB's own self-join to the same edges.
# Each run has a process of its own, whose whole peak memory is reported. Needs duckdb and arrow.
#   Rscript bench/parquet.R FOLDER [hospital|physician] [self-join] [duckdb] [arrow]
# The first call writes 2 GB to FOLDER, and needs 8 GB of memory to do so.
source("bench/harness.R")
source("bench/workloads.R")
arguments <- commandArgs(trailingOnly = TRUE)
chosen <- function(all) if (any(all %in% arguments)) intersect(all, arguments) else all
file <- file.path(arguments[1], "claims.parquet")

if (!file.exists(file)) {
  dir.create(arguments[1], showWarnings = FALSE)
  database <- DBI::dbConnect(duckdb::duckdb())
  duckdb::duckdb_register(database, "claims", claims_workload(10, seed = 7, hospitals = 4700))
  DBI::dbExecute(database, paste("COPY claims TO", DBI::dbQuoteString(database, file)))
  message("Wrote the claims. Run again to time them.")
  quit()
}

run <- function(file, node, route) {
  loadNamespace("carenet")
  options(carenet.threads = 2, carenet.progress = FALSE)
  if (route == "arrow") {
    arrow::set_cpu_count(2)
    claims <- arrow::open_dataset(file)
  } else {
    database <- DBI::dbConnect(duckdb::duckdb(), config = list(threads = "2"))
    quoted <- DBI::dbQuoteString(database, file)
    DBI::dbExecute(database, paste("CREATE VIEW claims AS FROM", quoted))
    claims <- dplyr::tbl(database, "claims")
  }
  join <- sprintf(
    "WITH visits AS MATERIALIZED
       (SELECT patient, %s AS node, count(*) AS z FROM claims GROUP BY ALL)
     SELECT a.node AS from, b.node AS to, sum(sqrt(a.z * b.z)) AS weight
     FROM visits a JOIN visits b ON a.patient = b.patient AND a.node < b.node GROUP BY ALL", node
  )
  time <- system.time(result <- if (route == "self-join") {
    DBI::dbGetQuery(database, join)
  } else {
    carenet::project_network(claims, !!node, "patient", weight = "geometric")
  })
  status <- readLines("/proc/self/status")
  peak <- as.numeric(gsub("[^0-9]", "", grep("^VmHWM", status, value = TRUE)))
  edges <- as.data.frame(result)
  data.frame(
    node, route, seconds = time[["elapsed"]], `processor (s)` = sum(time[1:2]),
    `peak (GB)` = peak * 1024 / 1e9, edges = nrow(edges),
    checksum = sprintf("%.10e", sum(edges$weight * ((31L * edges$from + edges$to) %% 1009L))),
    check.names = FALSE
  )
}

for (node in chosen(c("hospital", "physician"))) {
  runs <- lapply(chosen(c("self-join", "duckdb", "arrow")), function(route) {
    callr::r(run, list(file, node, route))
  })
  table <- do.call(rbind, runs)
  print_table(table)
  stopifnot(table$edges == table$edges[1], table$checksum == table$checksum[1])
}
