expect_like_geepack <- function(fit, peer) {
  testthat::expect_equal(coef(fit), coef(peer), tolerance = 1e-6)
  testthat::expect_equal(vcov(fit), vcov(peer), tolerance = 1e-6)
  testthat::expect_equal(fit$alpha, unname(peer$geese$alpha), tolerance = 1e-6)
}

test_that("every structure matches geepack on its data sets, with and without weights", {
  cases <- gee_catalogue()
  structures <- c("independence", "exchangeable", "ar1", "unstructured")
  grid <- expand.grid(case = names(cases), corstr = structures, stringsAsFactors = FALSE)
  grid <- grid[grid$case != "dietox" | grid$corstr != "unstructured", ]
  Map(cases[grid$case], grid$corstr, f = function(case, corstr) {
    fit <- fit_case(case, corstr)
    peer <- fit_geepack(case, corstr)
    expect_like_geepack(fit, peer)
    expect_equal(fit$dispersion, unname(peer$geese$gamma), tolerance = 1e-6)
    expect_like_geepack(fit_case(case, corstr, TRUE), fit_geepack(case, corstr, TRUE))
  })
})

test_that("equations that geepack cannot solve either fall back on independence", {
  case <- gee_catalogue()$dietox
  peer <- geepack::geeglm(Weight ~ Time + Cu, data = case$data, id = id, corstr = "unstructured")
  expect_equal(peer$geese$error, 1)
  expect_warning(fit <- fit_case(case, "unstructured"), "did not settle")
  expect_equal(vcov(fit), vcov(fit_case(case, "independence")))
})

test_that("gaps in time match geepack", {
  case <- gee_catalogue()$ohio
  case$data <- case$data[seq_len(nrow(case$data)) %% 7 != 0, ]
  expect_like_geepack(fit_case(case, "ar1"), fit_geepack(case, "ar1"))
  # geepack crashes on an unstructured correlation with gaps, unless it is given as a design.
  pairs <- geepack::genZcor(table(case$data$id), case$data$wave, 4)
  fit <- fit_case(case, "unstructured")
  case$data$wave <- NULL
  expect_like_geepack(fit, fit_geepack(case, "userdefined", zcor = pairs))
})

test_that("AR(1) at irregular times solves the equations that define it", {
  data <- withr::with_seed(1, transform(dated_operations(150, 12), time = stats::runif(150, 0, 9)))
  fit <- fit_gee(stay ~ age, data, surgeon, corstr = "ar1", waves = time)
  steps <- abs(outer(data$time, data$time, "-")) / fit$plan$waves$step
  linked <- outer(data$surgeon, data$surgeon, "==")
  expect_lt(
    max(abs(crossprod(model.matrix(fit), solve(linked * fit$alpha^steps, residuals(fit))))),
    1e-5
  )
  products <- tcrossprod(residuals(fit)) / fit$dispersion
  loss <- function(alpha) sum(linked * (products - alpha^steps)^2)
  expect_equal(fit$alpha, stats::optimize(loss, c(0, 1), tol = 1e-10)$minimum, tolerance = 1e-6)
})

test_that("a negative serial correlation is found", {
  noise <- withr::with_seed(1, stats::arima.sim(list(ar = -0.5), 2000))
  data <- data.frame(id = rep(1:200, each = 10), wave = 1:10, x = sin(1:2000), y = c(noise))
  case <- list(formula = y ~ x, family = gaussian(), data = data[-seq(5, 2000, 13), ])
  expect_equal(fit_case(case, "ar1")$alpha, -0.5, tolerance = 0.1)
  skip_if_not_installed("geepack")
  expect_like_geepack(fit_case(case, "ar1"), fit_geepack(case, "ar1"))
})

test_that("row order, id type, units and threads change nothing", {
  case <- gee_catalogue()$respiratory
  other <- withr::with_seed(1, case$data[sample.int(nrow(case$data)), ])
  other <- transform(other, id = paste("patient", id), age = 1e6 * age + 1e9, wave = wave / 10)
  for (corstr in c("exchangeable", "ar1", "unstructured")) {
    fit <- fit_case(case, corstr, errors = "kc")
    moved <- withr::with_options(
      list(carenet.threads = 1),
      fit_case(case, corstr, FALSE, "kc", other)
    )
    expect_equal(tidy(moved)$statistic[-1], tidy(fit)$statistic[-1], tolerance = 1e-7)
    expect_equal(fitted(moved)[names(fitted(fit))], fitted(fit), tolerance = 1e-7)
  }
  large <- dated_operations(9000, 300)
  by_threads <- lapply(1:2, function(threads) {
    withr::local_options(carenet.threads = threads)
    fit_gee(died ~ age, large, surgeon, binomial, "exchangeable")[c("beta", "covariance", "alpha")]
  })
  expect_identical(by_threads[[1]], by_threads[[2]])
})

test_that("a cluster too large for a matrix gets generalised least squares", {
  data <- data.frame(id = rep(1:3, c(1e5, 50, 70)), x = sin(1:100120))
  data$y <- data$x + cos(1:100120 * 7) + c(0.1, 3, -2)[data$id]
  fit <- fit_gee(y ~ 0 + x, data, id, corstr = "exchangeable")
  size <- tabulate(data$id)[data$id]
  share <- 1 - sqrt((1 - fit$alpha) / (1 + (size - 1) * fit$alpha))
  whitened <- lapply(data[c("x", "y")], function(values) values - share * ave(values, data$id))
  expect_equal(coef(fit), coef(stats::lm(y ~ 0 + x, whitened)))
})

test_that("an impossible correlation falls back on independence, and says so", {
  data <- data.frame(id = c(rep(1:40, each = 2), rep(41, 6)), y = c(rep(c(-3, 3), 40), 1:6 / 9))
  expect_warning(fit <- fit_gee(y ~ 1, data, id, corstr = "exch"), "no valid estimate")
  expect_equal(fit$corstr, "independence")
  expect_equal(unname(coef(fit)), mean(data$y))
})

test_that("aliased columns, separation, missing values and zero weights are handled", {
  data <- transform(dated_operations(), twice = 2 * age, rare = died == 0 & age > 1.5)
  fit <- function(formula, rows = data, ...) fit_gee(formula, rows, surgeon, binomial, "exch", ...)
  plain <- fit(died ~ age)
  expect_message(expect_equal(vcov(fit(died ~ age + twice)), vcov(plain)), "twice")
  expect_warning(separated <- fit(died ~ age + rare), "Separation")
  rest <- fit(died ~ age, data[!data$rare, ])
  expect_equal(coef(separated), c(coef(rest), rareTRUE = -Inf))
  expect_equal(vcov(fit(died ~ age, weights = 1 - rare)), vcov(rest))
  data$surgeon[data$rare] <- NA
  expect_message(expect_equal(coef(fit(died ~ age)), coef(rest)), "with no surgeon")
})
