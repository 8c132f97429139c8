test_that("a Gaussian posterior matches integration on a grid, with few groups", {
  withr::local_seed(1)
  data <- data.frame(g = rep(1:4, each = 6))
  data$y <- 2 + rnorm(4)[data$g] + rnorm(24)
  prior <- list(
    Intercept = prior_normal(0, 5),
    sd = prior_normal(0, 2),
    sigma = prior_exponential(1)
  )
  fit <- fit_bayes(y ~ (1 | g), data, prior = prior, iter = 6000, seed = 1)
  grid <- expand.grid(mu = seq(-10, 14, 0.1), sd = seq(0.025, 9, 0.05), sigma = seq(0.3, 2.6, 0.04))
  means <- tapply(data$y, data$g, mean)
  between <- lapply(means, dnorm, grid$mu, sqrt(grid$sd^2 + grid$sigma^2 / 6), log = TRUE)
  within <- -20 * log(grid$sigma) - sum((data$y - means[data$g])^2) / (2 * grid$sigma^2)
  density <- Reduce(`+`, between) + within - grid$mu^2 / 50 - grid$sd^2 / 8 - grid$sigma
  expect_moments(fit, fit$main, grid_moments(grid, density))
})

test_that("a logistic posterior matches integration, with and without the surrogate", {
  for (size in c(2, 60)) {
    withr::local_seed(size)
    data <- data.frame(g = rep(1:30, each = size))
    data$y <- rbinom(nrow(data), 1, plogis(-1 + rnorm(30, sd = 0.3)[data$g]))
    # Offsets too small to matter keep the rows from being merged.
    data$tiny <- runif(nrow(data), 0, 1e-9)
    prior <- list(Intercept = prior_student_t(4, 0, 2), sd = prior_normal(0, 1))
    fit <- fit_bayes(y ~ offset(tiny) + (1 | g), data, binomial, prior, iter = 6000, seed = 1)
    expect_equal(fit$sampler$surrogate, size > 2)
    grid <- expand.grid(mu = seq(-4.5, 1, 0.04), sd = seq(0.02, 4.5, 0.04))
    nodes <- seq(-5, 5, 0.2)
    p <- plogis(grid$mu + outer(grid$sd, nodes))
    events <- table(tapply(data$y, data$g, sum))
    each <- Map(as.numeric(names(events)), events, f = function(k, times) {
      times * log((p^k * (1 - p)^(size - k)) %*% dnorm(nodes))
    })
    density <- c(Reduce(`+`, each)) + dt(grid$mu / 2, 4, log = TRUE) - grid$sd^2 / 2
    expect_moments(fit, fit$main, grid_moments(grid, density))
  }
})

test_that("a negative binomial posterior matches integration", {
  y <- c(0, 0, 1, 2, 2, 3, 5, 8, 13, 0, 4, 7, 1, 1, 20)
  prior <- list(Intercept = prior_normal(0, 2), overdispersion = prior_exponential(1))
  fit <- fit_bayes(y ~ 1, family = negative_binomial, prior = prior, iter = 6000, seed = 1)
  fit$draws[, , "shape"] <- fit$draws[, , "shape"]^-0.5
  grid <- expand.grid(mu = seq(-1, 5, 0.02), root = seq(0.01, 4, 0.02))
  each <- lapply(y, dnbinom, size = grid$root^-2, mu = exp(grid$mu), log = TRUE)
  expect_moments(fit, fit$main, grid_moments(grid, Reduce(`+`, each) - grid$mu^2 / 8 - grid$root))
})

test_that("a separated posterior matches integration", {
  data <- data.frame(x = c(-3:-1, 1:5), y = rep(0:1, c(3, 5)))
  prior <- list(b_Intercept = prior_normal(0, 3), b = prior_normal(0, 5))
  fit <- fit_bayes(y ~ x, data, binomial, prior, iter = 6000, seed = 1)
  grid <- expand.grid(a = seq(-15, 15, 0.1), b = seq(-2, 28, 0.1))
  each <- Map(
    function(x, y) plogis((2 * y - 1) * (grid$a + grid$b * x), log.p = TRUE),
    data$x,
    data$y
  )
  expect_moments(
    fit,
    fit$main,
    grid_moments(grid, Reduce(`+`, each) - grid$a^2 / 18 - grid$b^2 / 50)
  )
})

test_that("data that say nothing give back the prior, correlations included", {
  data <- data.frame(g = rep(1:3, 8), y = 0:1, a = sin(1:24), b = cos(1:24), w = 1e-12)
  prior <- list(sd = prior_normal(0, 1), cor = prior_lkj(3), b = prior_normal(1, 2))
  fit <- fit_bayes(
    y ~ 0 + a + (a + b | g),
    data,
    binomial,
    prior,
    weights = w,
    iter = 4000,
    seed = 1
  )
  moments <- rbind(c(1, rep(sqrt(2 / pi), 3), 0, 0, 0), c(5, 1, 1, 1, rep(1 / 8, 3)))
  expect_moments(fit, fit$main, function(power) moments[power, ])
})

test_that("it mixes under separation, at a zero variance and on tiny clusters", {
  withr::local_seed(4)
  data <- data.frame(g = rep(1:300, each = 3), h = 1:9, x = rnorm(900), rare = rep(0:1, c(880, 20)))
  data$y <- rbinom(900, 1, plogis(-3 + data$x + rnorm(300)[data$g])) * (1 - data$rare)
  expect_silent(fit <- fit_bayes(y ~ x + rare + (1 | g) + (1 | h), data, binomial, seed = 1))
  expect_lt(fixef(fit)[["rare"]], -0.5)
  data$copy <- data$y
  expect_silent(fit <- fit_bayes(y ~ copy + (1 | h), data, binomial, seed = 1))
  expect_gt(confint(fit, "copy")[1], 5)
  expect_silent(fit_bayes(h %% 2 ~ x + (1 | h), data[1:90, ], binomial, seed = 1))
})

test_that("a category with few events is sampled without the surrogate, and mixes", {
  stays <- simulate_admissions(54, cases = c(1, 55), sd = c(0.5, 0), seed = 4)
  fit <- fit_bayes(died ~ age + chf + (1 | hospital), stays, binomial, seed = 1)
  expect_gt(min(fit$mixing$ess_tail), 2000)
})

test_that("row order, id type, threads and units do not change the draws", {
  data <- ward_counts()
  run <- function(data, threads = 2) {
    withr::local_options(carenet.threads = threads)
    fit <- suppressWarnings(fit_bayes(count_formula, data, poisson, iter = 100, seed = 5))
    fit$draws
  }
  draws <- run(data)
  expect_identical(run(data, threads = 1), draws)
  expect_identical(run(transform(data[180:1, ], ward = factor(ward), month = paste(month))), draws)
  rescaled <- run(transform(data, x = 1000 * x))
  expect_equal(1000 * rescaled[, , "b_x"], draws[, , "b_x"], tolerance = 1e-4)
  name <- "sd_ward__Intercept"
  expect_equal(rescaled[, , name], draws[, , name], tolerance = 1e-4)
})

test_that("set.seed() fixes a run, and thinning keeps every other draw", {
  run <- function(...) suppressWarnings(fit_bayes(mpg ~ wt, mtcars, iter = 100, ...))$draws
  expect_identical(withr::with_seed(1, run()), withr::with_seed(1, run()))
  expect_false(identical(run(seed = 1), run(seed = 2)))
  expect_identical(run(seed = 1, thin = 2), run(seed = 1)[c(FALSE, TRUE), , ])
})

test_that("a short run warns, and aliased columns and dropped rows are reported", {
  expect_warning(fit_bayes(mpg ~ wt, mtcars, iter = 40, seed = 1), class = "carenet_warning_mixing")
  data <- transform(mtcars, twice = 2 * wt)
  expect_message(fit <- fit_bayes(mpg ~ wt + twice + hp, data, seed = 1), "twice")
  expect_equal(fit$main, c("b_Intercept", "b_wt", "b_hp", "sigma"))
  expect_equal(fitted(fit), fitted(lm(mpg ~ wt + hp, data)), tolerance = 0.005)
  expect_message(fit_bayes(Ozone ~ Wind, airquality, seed = 1), "37 rows")
})

test_that("bad input gets a plain error", {
  expect_error(fit_bayes(mpg ~ wt, mtcars, adapt_delta = 2), "adapt_delta")
  expect_error(fit_bayes(am ~ 0, mtcars, binomial), "with a parameter")
  expect_error(fit_bayes(y ~ 1, data.frame(y = rep(1, 5))), "exactly")
  expect_error(fit_bayes(mpg ~ (wt + I(2 * wt) | cyl), mtcars), "combination of its other")
  expect_error(fit_bayes(mpg ~ wt, mtcars, iter = 1e8), class = "carenet_error_limit")
})
