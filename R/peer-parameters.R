# A fit's parameters as a forecast takes them: `beta` and `separation` for `fixed_predictor()`,
# `family`, `sigma` and, for each random term, the `roots` of its covariance and its levels'
# `effects`.
modal_parameters <- function(fit) {
  list(
    beta = fit$beta, separation = fit$separation, family = fit$family,
    sigma = if (is_gaussian(fit$family)) fit$extras[1] else 1,
    roots = lapply(fit$random, `[[`, "root"),
    effects = lapply(fit$random, function(term) t(term$modes))
  )
}

# A function that gives the parameters of each of `count` runs.
parameter_sampler <- function(fit, count) {
  if (is_bayesian(fit)) {
    return(posterior_sampler(fit, count))
  }
  parameters <- modal_parameters(fit)
  effects <- conditional_effects(fit, parameters, count)
  function(run) replace(parameters, "effects", effects[run])
}

# Runs take draws that are evenly spread over the chains.
posterior_sampler <- function(fit, count) {
  draws <- choose_draws(fit, max(count, 2))
  dispersions <- dispersion_draws(fit, draws)
  terms <- random_terms(fit$model)
  function(run) {
    row <- (run - 1) %% nrow(draws) + 1
    draw <- draws[row, ]
    root <- function(term) covariance_root(draw[term$sd], draw[term$cor])
    effects <- lapply(terms, function(term) {
      group <- fit$model$groups[[term$group]]
      columns <- match(colnames(term$z), effect_names(group))
      matrix(draw[fit$names$r[[term$group]]], group$count)[, columns, drop = FALSE]
    })
    list(
      beta = replace(numeric(ncol(fit$model$x)), fit$columns, draw[fit$names$b]),
      family = replace(fit$family, "theta", 1 / dispersions[row]), sigma = dispersions[row],
      roots = lapply(fit$names$terms, root), effects = effects
    )
  }
}

population_effects <- function(count, root) {
  tcrossprod(matrix(stats::rnorm(count * nrow(root)), count, nrow(root)), root)
}

# Draws of the random effects given the data. With a few rare events a level, their distribution is
# so skewed that neither its mode nor a normal around it gives the right rates. So this is a Markov
# chain, whose proposals keep the effects' own distribution and are sized to each level's variance.
conditional_effects <- function(fit, parameters, count, warmup = 20, sweeps = 3) {
  model <- fit$model
  terms <- random_terms(model)
  effects <- parameters$effects
  steps <- lapply(fit$random, function(term) {
    share <- colSums(matrix(term$variances, length(term$root)) * c(diag(nrow(term$root))))
    pmin(1, 2 * sqrt(pmax(share, 0) / max(sum(term$root^2), 1e-300) / nrow(term$root)))
  })
  misfit <- function(eta) {
    deviance <- fit$family$dev.resids(model$outcome, inverse_link(fit$family, eta), model$weights)
    deviance / (2 * parameters$sigma^2)
  }
  eta <- fit$eta
  current <- misfit(eta)
  draws <- vector("list", count)
  progress <- progress_reporter(environment())
  for (run in seq(1 - warmup, count)) {
    for (k in rep(seq_along(terms), sweeps)) {
      codes <- model$groups[[terms[[k]]$group]]$codes
      fresh <- population_effects(nrow(effects[[k]]), parameters$roots[[k]])
      move <- (sqrt(1 - steps[[k]]^2) - 1) * effects[[k]] + steps[[k]] * fresh
      moved <- eta + rowSums(terms[[k]]$z * move[codes, , drop = FALSE])
      proposed <- misfit(moved)
      taken <- (stats::rexp(nrow(move)) > c(rowsum(proposed - current, codes))) %in% TRUE
      effects[[k]] <- effects[[k]] + move * taken
      rows <- which(taken[codes])
      eta[rows] <- moved[rows]
      current[rows] <- proposed[rows]
    }
    draws[[max(run, 1)]] <- effects
    progress("Drawing effects", run + warmup, count + warmup)
  }
  draws
}
