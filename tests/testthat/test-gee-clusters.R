test_that("the corrections match their definitions", {
  data <- dated_operations(200, 30)
  for (corstr in c("independence", "exchangeable")) {
    for (errors in c("sandwich", "kc", "md")) {
      fit <- fit_gee(died ~ age, data, surgeon, binomial, corstr, std.err = errors)
      power <- c(sandwich = 0, kc = 0.5, md = 1)[[errors]]
      expect_equal(
        vcov(fit),
        dense_sandwich(fit, data$surgeon, data$surgeon, power),
        tolerance = 1e-6
      )
    }
  }
})

test_that("the corrections match clubSandwich", {
  skip_if_not_installed("clubSandwich")
  data <- dated_operations()
  club <- function(peer, type) as.matrix(clubSandwich::vcovCR(peer, data$surgeon, type))
  ours <- function(...) vcov(fit_gee(data = data, id = surgeon, ...))
  linear <- stats::lm(stay ~ age + hospital, data)
  expect_equal(ours(stay ~ age + hospital, std.err = "kc"), club(linear, "CR2"))
  expect_equal(ours(stay ~ age + hospital, std.err = "md"), club(linear, "CR3"))
  logistic <- stats::glm(died ~ age, binomial, data, epsilon = 1e-14)
  expect_equal(ours(died ~ age, binomial, std.err = "md"), club(logistic, "CR3"), tolerance = 1e-6)
})

test_that("the jackknife equals refitting without each cluster", {
  data <- dated_operations(300, 12)
  fit <- function(rows, ...) fit_gee(died ~ age, rows, surgeon, binomial, "exchangeable", ...)
  changes <- sapply(unique(data$surgeon), function(id) coef(fit(data[data$surgeon != id, ])))
  changes <- changes - coef(fit(data))
  count <- ncol(changes)
  expected <- (count - 1) / count * tcrossprod(changes)
  expect_equal(vcov(fit(data, std.err = "jackknife")), expected, tolerance = 1e-6)
})

test_that("errors cluster above the working correlation, or across it", {
  data <- transform(dated_operations(240, 60), group = as.integer(factor(surgeon)) %/% 3)
  data$ward <- seq_len(240) %% 17
  for (errors in c("sandwich", "md")) {
    fit <- function(...) fit_gee(stay ~ age, data, surgeon, corstr = "exch", std.err = errors, ...)
    dense <- function(by) dense_sandwich(fit(), data$surgeon, by, errors == "md")
    expect_equal(vcov(fit(cluster = group)), dense(data$group))
    both <- function(a, b) dense(a) + dense(b) - dense(paste(a, b))
    expect_equal(vcov(fit(cluster = ward)), both(data$surgeon, data$ward))
    expect_equal(vcov(fit(cluster = c(surgeon, ward))), both(data$surgeon, data$ward))
    expect_equal(vcov(fit(cluster = c(ward, group))), both(data$group, data$ward))
  }
  expect_equal(df.residual(fit(cluster = ward)), 16)
  expect_error(fit(cluster = c(ward, hospital)), "all three cross")
  errors <- "kc"
  expect_error(fit(cluster = ward), "cuts across")
})

test_that("two crossed levels match sandwich", {
  skip_if_not_installed("sandwich")
  data <- transform(dated_operations(2000, 80), ward = seq_len(2000) %% 23)
  fit <- fit_gee(died ~ age, data, surgeon, binomial, cluster = ward, std.err = "sandwich")
  peer <- stats::glm(died ~ age, binomial, data, epsilon = 1e-14)
  expected <- sandwich::vcovCL(peer, data[c("surgeon", "ward")], type = "HC0", cadjust = FALSE)
  expect_equal(vcov(fit), expected, tolerance = 1e-6)
})

test_that("few clusters, or a few large ones, get the correction by default", {
  errors_for <- function(sizes) {
    data <- data.frame(id = rep(seq_along(sizes), sizes), y = sin(seq_len(sum(sizes))))
    fit <- fit_gee(y ~ 1, data, id)
    list(fit$plan$errors, df.residual(fit))
  }
  expect_equal(errors_for(rep(4, 49)), list("kauermann-carroll", 48))
  expect_equal(errors_for(rep(4, 50)), list("sandwich", Inf))
  expect_equal(errors_for(c(rep(4, 200), 300))[[1]], "kauermann-carroll")
})

test_that("degrees of freedom count the clusters that a coefficient rests on", {
  data <- data.frame(id = rep(1:400, each = 3), y = sin(1:1200))
  fit_treating <- function(count) {
    fit <- fit_gee(y ~ I(id <= count), data, id)
    shares <- rep(1 / c(count, 400 - count)^2, c(count, 400 - count))
    list(errors = fit$plan$errors, df = tidy(fit)$df[2], effective = sum(shares)^2 / sum(shares^2))
  }
  rare <- fit_treating(6)
  expect_equal(rare[1:2], list(errors = "kauermann-carroll", df = rare$effective - 1))
  some <- fit_treating(30)
  expect_equal(some[1:2], list(errors = "sandwich", df = some$effective - 1))
  expect_null(fit_treating(200)$df)
})

test_that("a coefficient that rests on one cluster is named", {
  data <- transform(dated_operations(), first = surgeon == "S01")
  expect_warning(fit_gee(stay ~ age + first, data, surgeon), "trusted for `firstTRUE`, which")
})

test_that("waves and clusters that cannot serve are refused", {
  data <- transform(dated_operations(), row = 1:600, one = 1)
  expect_error(fit_gee(stay ~ age, data, surgeon, corstr = "ar1"), "`waves` must name")
  expect_error(fit_gee(stay ~ age, data, surgeon, corstr = "ar1", waves = date), "repeat a time")
  expect_error(fit_gee(stay ~ age, data, surgeon, corstr = "un", waves = row), "at most 100")
  expect_error(fit_gee(stay ~ age, data, one), "at least two clusters")
  many <- data.frame(id = 1:100001, y = sin(1:100001))
  expect_error(fit_gee(y ~ 1, many, id, std.err = "jackknife"), class = "carenet_error_limit")
})
