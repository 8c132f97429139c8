test_that("replicates are the same on any plan, and leave the user's generator alone", {
  draw <- function(i) c(i, runif(1), rnorm(1), sample(100, 1))
  withr::local_seed(5)
  state <- .Random.seed
  here <- run_replicates(20, draw, seed = 1)
  expect_identical(.Random.seed, state)
  expect_equal(anyDuplicated(vapply(here, `[`, 0, 2)), 0)
  expect_false(identical(run_replicates(20, draw, seed = 2), here))

  old <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(old))
  expect_identical(run_replicates(20, draw, seed = 1), here)
  processes <- unlist(run_replicates(8, function(i) Sys.getpid(), seed = 1))
  expect_length(setdiff(processes, Sys.getpid()), 2)
})

test_that("workers find a script's variables, functions and packages", {
  skip_if_not_installed("callr")
  studies <- callr::r(function() {
    evalq(envir = globalenv(), {
      library(carenet)
      library(splines)
      slope <- 2
      noise <- function(n) rnorm(n)
      generate <- function(n) data.frame(x = 1:n, y = slope * 1:n + noise(n))
      fits <- list(line = function(d) lm(y ~ x, d), bent = function(d) lm(y ~ x + ns(x^2, 2), d))
      run <- function() simulation_study(generate, fits, list(n = 20), 6, c(x = 2), seed = 1)
      first <- run()
      future::plan("cluster", workers = 2)
      list(first, run())
    })
  })
  expect_identical(studies[[2]], studies[[1]])
})
