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

# Every total over any of the `by` columns that was not withheld.
known_totals <- function(by, withheld) {
  sets <- unlist(lapply(seq_along(by) - 1, utils::combn, x = names(by), simplify = FALSE), FALSE)
  covers <- function(labels) {
    Reduce(`&`, Map(function(x, label) is.na(label) | x == label, by, labels[names(by)]))
  }
  totals <- lapply(sets, function(set) {
    labels <- unique(replace(by, setdiff(names(by), set), NA))
    lapply(split(labels, seq_len(nrow(labels))), covers)
  })
  unknown <- lapply(seq_len(NROW(withheld)), function(row) covers(withheld[row, ]))
  totals <- setdiff(unlist(totals, FALSE), unknown)
  # A total of one cell is that cell.
  do.call(rbind, c(Filter(function(cells) sum(cells) > 1, totals), list(logical(nrow(by))))) + 0
}

test_that("no total of a crossed, nested or sparse table reveals a small count", {
  skip_if_not_installed("lpSolve")
  nested <- transform(expand.grid(site = 1:9, sex = 1:2), region = site %% 3)
  shapes <- list(
    expand.grid(a = 1:7), expand.grid(a = 1:5, b = 1:4), expand.grid(a = 1:3, b = 1:3, c = 1:3),
    nested, expand.grid(a = 1:6, b = 1:6)[-seq(1, 36, 5), ]
  )
  for (seed in 1:40) {
    withr::local_seed(seed)
    by <- shapes[[seed %% 5 + 1]]
    n <- stats::rnbinom(nrow(by), 1, mu = c(8, 30, 100)[seed %% 3 + 1])
    found <- suppressMessages(suppress_small_cells(cbind(by, n), n, all_of(names(by))))
    expect_false(any(found$n %in% 1:10))
    expect_identical(found$n[n == 0], n[n == 0])
    totals <- known_totals(by, attr(found, "withheld_totals"))
    expect_gt(tightest_bound(n, is.na(found$n), totals), 10.999)
  }
})

test_that("the audit does catch hiding the small counts alone", {
  skip_if_not_installed("lpSolve")
  n <- c(3, 40, 4, 50)
  expect_equal(tightest_bound(n, n < 11, known_totals(expand.grid(a = 1:2, b = 1:2), NULL)), 3)
})

test_that("no strength reveals a removed edge", {
  skip_if_not_installed("lpSolve")
  for (seed in 1:8) {
    directed <- seed > 4
    net <- random_network(seed, 9, 60, c(1:3, 20:26), directed)
    found <- suppressMessages(suppress_small_cells(net))
    edges <- as.data.frame(net)
    hidden <- dense(found)[cbind(edges$from, edges$to)] == 0
    expect_identical(as.data.frame(found)$weight, edges$weight[!hidden])
    expect_true(all(hidden[edges$weight < 11]) && !all(hidden))

    withheld <- attr(found, "withheld_totals")
    ends <- list(out = outer(1:9, edges$from, "=="), `in` = outer(1:9, edges$to, "=="))
    known <- function(mode) !1:9 %in% withheld$node[if (directed) withheld$mode %in% mode else TRUE]
    if (!directed) ends <- list(all = ends[[1]] + ends[[2]])
    totals <- do.call(rbind, Map(function(x, mode) x[known(mode), ], ends, names(ends)))
    if (!anyNA(withheld$node)) totals <- rbind(totals, 1)
    expect_gt(tightest_bound(edges$weight, hidden, totals + 0, floor = 0), 10.999)
  }
})

test_that("a table past the limit is refused", {
  expect_error(suppress_small_cells(array(20, rep(2, 7))), class = "carenet_error_limit")
})
