geepack_data <- function(name) {
  testthat::skip_if_not_installed("geepack")
  found <- new.env()
  utils::data(list = name, package = "geepack", envir = found)
  found[[name]]
}

# geepack's data sets, sorted as it needs, each with `id`, `wave` from one, and a `weight`.
gee_catalogue <- function() {
  ohio <- geepack_data("ohio")
  pigs <- geepack_data("dietox")
  lungs <- geepack_data("respiratory")
  seizure <- geepack_data("seizure")
  fits <- data.frame(
    id = rep(1:59, each = 4),
    wave = 1:4,
    count = c(t(seizure[1:4])),
    seizure[rep(1:59, each = 4), c("trt", "base", "age")]
  )
  entry <- function(formula, family, data, id, wave) {
    data[c("id", "wave")] <- list(as.integer(factor(id)), wave)
    data$weight <- 1 + seq_len(nrow(data)) %% 3
    list(formula = formula, family = family, data = data[order(data$id, data$wave), ])
  }
  list(
    ohio = entry(resp ~ age + smoke, binomial(), ohio, ohio$id, ohio$age + 3),
    probit = entry(resp ~ age * smoke, binomial("probit"), ohio, ohio$id, ohio$age + 3),
    respiratory = entry(
      outcome ~ treat + sex + age + baseline,
      binomial("cloglog"),
      lungs,
      paste(lungs$center, lungs$id),
      lungs$visit
    ),
    seizure = entry(
      count ~ trt + age + wave + offset(log(base)),
      poisson(),
      fits,
      fits$id,
      fits$wave
    ),
    dietox = entry(Weight ~ Time + Cu, gaussian(), pigs, pigs$Pig, pigs$Time)
  )
}

fit_geepack <- function(case, corstr, weighted = FALSE, ...) {
  data <- case$data
  do.call(
    geepack::geeglm,
    list(
      case$formula,
      case$family,
      data,
      id = data$id,
      waves = data$wave,
      weights = if (weighted) data$weight,
      corstr = corstr,
      control = geepack::geese.control(epsilon = 1e-10, maxit = 200),
      ...
    ),
    envir = asNamespace("stats")
  )
}

fit_case <- function(case, corstr, weighted = FALSE, errors = "sandwich", data = case$data) {
  fit_gee(
    case$formula,
    data,
    "id",
    case$family,
    corstr,
    waves = "wave",
    std.err = errors,
    weights = !!(if (weighted) "weight")
  )
}

# The sandwich from its definition, with every matrix formed. `power` is that of I - H.
dense_sandwich <- function(fit, id, cluster, power = 0) {
  family <- stats::family(fit)
  mean <- stats::fitted(fit)
  correlation <- outer(id, id, "==") * c(fit$alpha, 0)[1]
  diag(correlation) <- 1
  sd <- sqrt(family$variance(mean))
  derivative <- stats::model.matrix(fit) * family$mu.eta(stats::predict(fit))
  solved <- solve(correlation * outer(sd, sd), derivative)
  bread <- solve(crossprod(solved, derivative))
  scores <- vapply(
    split(seq_along(id), cluster, drop = TRUE),
    function(rows) {
      own <- solved[rows, , drop = FALSE]
      residuals <- stats::residuals(fit, "response")[rows]
      if (power > 0) {
        rest <- eigen(diag(length(rows)) - derivative[rows, , drop = FALSE] %*% bread %*% t(own))
        residuals <- if (power == 1) {
          solve(
            diag(length(rows)) - derivative[rows, , drop = FALSE] %*% bread %*% t(own),
            residuals
          )
        } else {
          Re(rest$vectors %*% (rest$values^-power * solve(rest$vectors, residuals)))
        }
      }
      drop(crossprod(own, residuals))
    },
    stats::coef(fit)
  )
  bread %*% tcrossprod(scores) %*% bread
}
