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

test_that("a table past the limit is refused", {
  expect_error(suppress_small_cells(array(20, rep(2, 7))), class = "carenet_error_limit")
})
