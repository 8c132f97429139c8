suppress_quietly <- function(...) suppressMessages(suppress_small_cells(...), "carenet_withheld")

# A reader's audit, by linear programming: the least that the upper bound of any small cell comes
# to. `totals` has a row of 0 and 1 for each total that the reader has.
tightest_bound <- function(values, hidden, totals, floor = 1) {
  totals <- totals[, hidden, drop = FALSE]
  bound <- function(cell) {
    objective <- as.double(seq_len(ncol(totals)) == cell)
    sums <- totals %*% (values[hidden] - floor)
    limits <- rbind(totals, 1)
    best <- lpSolve::lp("max", objective, limits, c(rep("=", nrow(totals)), "<="), c(sums, 1e6))
    if (best$status == 0) best$objval + floor else NA
  }
  min(Inf, vapply(which(values[hidden] < 11), bound, 0))
}
