autocorrelated_data <- function(w, rho, seed = 1) {
  withr::local_seed(seed)
  size <- nrow(w)
  data <- data.frame(id = seq_len(size), x = rnorm(size), shift = runif(size))
  data$y <- solve(diag(size) - rho * w, 1 + 2 * data$x + rnorm(size))
  data
}

test_that("estimates, standard errors and impacts match spatialreg", {
  skip_if_not_installed("spatialreg")
  for (directed in c(FALSE, TRUE)) {
    net <- random_weighted_network(1, nodes = 80, density = 0.1, directed = directed)
    w <- dense_influence(net)
    isolate <- Matrix::rowSums(adjacency(net)) == 0
    for (rho in c(-0.6, 0, 0.4, 0.95)) {
      data <- cbind(autocorrelated_data(w, rho), isolate = as.numeric(isolate))
      peer <- suppressWarnings(spatialreg::lagsarlm(
        y ~ x + isolate, data, spdep::mat2listw(w, style = "W"),
        control = list(tol.opt = 1e-12)
      ))
      fit <- fit_autocorrelation(y ~ x, data, net, id)
      expect_equal(coef(fit), coef(peer), tolerance = 1e-5)
      expect_equal(c(logLik(fit)), c(logLik(peer)), tolerance = 1e-8)
      expect_equal(unname(vcov(fit)), unname(vcov(peer)), tolerance = 1e-4)
      multiplier <- solve(diag(80) - coef(fit)[["rho"]] * w) * coef(fit)[["x"]]
      expect_equal(fit$impacts$direct, mean(diag(multiplier)), tolerance = 1e-5)
      expect_equal(fit$impacts$total, mean(rowSums(multiplier)))
    }
  }
})

test_that("the observed information, an offset and idle isolates match the dense likelihood", {
  for (directed in c(FALSE, TRUE)) {
    net <- random_weighted_network(2, nodes = 60, density = 0.5, directed = directed)
    w <- dense_influence(net) * (Matrix::rowSums(adjacency(net)) > 0)
    for (rho in c(0.5, -1.8)) {
      data <- autocorrelated_data(w, rho)
      fit <- fit_autocorrelation(y ~ x + offset(shift), data, net, id,
        isolates = "zero", information = "observed"
      )
      log_lik <- function(theta) {
        m <- diag(60) - theta[1] * w
        errors <- m %*% data$y - theta[2] - theta[3] * data$x - data$shift
        sum(dnorm(errors, sd = theta[4], log = TRUE)) + c(determinant(m)$modulus)
      }
      theta <- c(coef(fit), sigma(fit))
      best <- optim(theta, log_lik, method = "BFGS", control = list(fnscale = -1), hessian = TRUE)
      expect_equal(c(logLik(fit)), best$value, tolerance = 1e-8)
      expect_equal(vcov(fit), solve(-best$hessian)[1:3, 1:3], tolerance = 1e-4)
      total <- mean(rowSums(solve(diag(60) - theta[1] * w))) * theta[[3]]
      if (!directed || rho > 0) expect_equal(fit$impacts$total, total)
    }
  }
})

test_that("row order and units change nothing, and a missing row leaves the network", {
  net <- random_weighted_network(3)
  data <- autocorrelated_data(dense_influence(net), 0.5)
  fit <- fit_autocorrelation(y ~ x + peer(x), data, net, id)
  other <- fit_autocorrelation(y ~ x + peer(x), transform(data, x = x * 1e6)[40:1, ], net, "id")
  expect_equal(coef(other) * c(1, 1, 1e6, 1e6, 1), coef(fit), tolerance = 1e-7)
  expect_equal(residuals(other), rev(residuals(fit)), tolerance = 1e-7)
  expect_equal(unname(fitted(fit) + residuals(fit)), data$y)

  smaller <- as_care_network(adjacency(net)[-10, -10])
  data$x[10] <- NA
  expect_message(gap <- fit_autocorrelation(y ~ x, data, net, id), "1 row with a missing value")
  expect_equal(coef(gap), coef(fit_autocorrelation(y ~ x, data[-10, ], smaller, id)))
  expect_output(print(summary(gap)), "Likelihood ratio against rho = 0")
  expect_equal(generics::tidy(gap, conf.int = TRUE)$conf.low, unname(confint(gap)[, 1]))
})

test_that("models that cannot be fitted are refused", {
  net <- random_weighted_network(3)
  data <- autocorrelated_data(dense_influence(net), 0.5)
  fit <- function(formula, rows = data) fit_autocorrelation(formula, rows, net, id)
  expect_error(fit(y ~ previous(x)), "need `fit_peer\\(\\)`")
  expect_error(fit(y ~ x, transform(data, y = 1)), "cannot be estimated")
  expect_error(fit(y ~ x, data[c(1:40, 5), ]), "repeated")
  expect_message(fit(y ~ x + I(2 * x)), "other columns determine")
})
