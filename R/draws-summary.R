# The usual bars for trusting a run (Vehtari and others, 2021).
max_rhat <- 1.01
min_effective_draws <- 400

measure_mixing <- function(draws, variables) {
  measures <- vapply(variables, function(variable) {
    chains <- matrix(draws[, , variable], nrow(draws))
    # posterior warns when it caps the effective size of antithetic chains, which is no fault.
    suppressWarnings(
      c(posterior::rhat(chains), posterior::ess_bulk(chains), posterior::ess_tail(chains))
    )
  }, numeric(3), USE.NAMES = FALSE)
  new_table(list(
    variable = variables, rhat = measures[1, ], ess_bulk = measures[2, ], ess_tail = measures[3, ]
  ))
}

# The mean, standard deviation, median and central interval of each column of `draws`.
summarise_columns <- function(draws, level) {
  probabilities <- c((1 - level) / 2, 0.5, (1 + level) / 2)
  values <- vapply(seq_len(ncol(draws)), function(j) {
    x <- draws[, j]
    c(mean(x), stats::sd(x), stats::quantile(x, probabilities, names = FALSE))
  }, numeric(5))
  new_table(list(
    mean = values[1, ], sd = values[2, ], median = values[4, ], lower = values[3, ],
    upper = values[5, ]
  ))
}

# A row for each variable: `summarise_columns()`, R-hat and effective sizes.
draws_table <- function(fit, variables = fit$main, level = 0.95, call = caller_env()) {
  check_level(level, call = call)
  mixing <- rbind(fit$mixing, measure_mixing(fit$draws, setdiff(variables, fit$mixing$variable)))
  mixing <- take_rows(mixing, match(variables, mixing$variable))
  new_table(c(mixing[1], summarise_columns(draws_matrix(fit, variables), level), mixing[-1]))
}

# Prints rows of `draws_table()`, each rounded to its own standard deviation.
print_draws_table <- function(table, level, labels = table$variable) {
  decimals <- pmin(pmax(2 - floor(log10(table$sd)), 0), 15)
  decimals[table$sd == 0] <- 3
  rounded <- lapply(table[c("mean", "sd", "lower", "upper")], function(x) {
    sprintf("%.*f", as.integer(decimals), x)
  })
  shown <- do.call(cbind, c(rounded, list(
    sprintf("%.3f", table$rhat), sprintf("%.0f", table$ess_bulk), sprintf("%.0f", table$ess_tail)
  )))
  ends <- paste0(signif(50 + c(-50, 50) * level, 6), "%")
  dimnames(shown) <- list(labels, c("Mean", "SD", ends, "R-hat", "Bulk ESS", "Tail ESS"))
  print(shown, quote = FALSE, right = TRUE)
}

describe_sampling <- function(fit) {
  run <- fit$sampling
  sprintf(
    "%s draws: %d %s of %s iterations, the first %s as warm-up%s; seed %d.",
    big_number(run$kept * run$chains), run$chains, if (run$chains == 1) "chain" else "chains",
    big_number(run$iter), big_number(run$warmup),
    if (run$thin > 1) sprintf(", thinned by %d", run$thin) else "", run$seed
  )
}

# A sentence for each reason not to trust the draws.
mixing_problems <- function(fit) {
  mixing <- fit$mixing
  effective <- pmin(mixing$ess_bulk, mixing$ess_tail)
  stuck <- mixing$variable[is.na(mixing$rhat)]
  apart <- mixing$variable[which(mixing$rhat >= max_rhat)]
  few <- mixing$variable[which(effective < min_effective_draws)]
  c(
    if (length(stuck) > 0) sprintf("The chains never moved for %s.", some_names(stuck)),
    if (length(apart) > 0) {
      sprintf(
        "The chains disagree about %s (R-hat up to %.3f; it should be below %s). Raise `iter`.",
        some_names(apart), max(mixing$rhat, na.rm = TRUE), max_rhat
      )
    },
    if (length(few) > 0) {
      sprintf(
        "The draws of %s are worth as few as %.0f independent ones; intervals need %d. %s",
        some_names(few), min(effective, na.rm = TRUE), min_effective_draws, "Raise `iter`."
      )
    },
    if (fit$divergences > 0) {
      sprintf(
        "The sampler diverged in %s of its iterations, so it may have missed %s. %s",
        big_number(fit$divergences), "part of the posterior",
        "Raise `adapt_delta`, or use tighter priors."
      )
    }
  )
}

some_names <- function(names, most = 3) {
  rest <- length(names) - most
  paste0(toString(utils::head(names, most)), if (rest > 0) sprintf(" and %d more", rest))
}

warn_mixing <- function(fit) {
  problems <- mixing_problems(fit)
  if (length(problems) > 0) {
    bullets <- rlang::set_names(sprintf("{problems[%d]}", seq_along(problems)), "!")
    cli::cli_warn(c("Do not rely on these draws yet.", bullets), class = "carenet_warning_mixing")
  }
  invisible(fit)
}

# The closing lines of a summary.
describe_mixing <- function(fit) {
  mixing_problems(fit) %||% sprintf(
    "The chains agree (every R-hat is below %s) and give at least %s effective draws.",
    max_rhat, big_number(floor(min(fit$mixing$ess_bulk, fit$mixing$ess_tail, na.rm = TRUE)))
  )
}

#' Tidy a Bayesian fit
#'
#' @inheritParams mcmc_draws
#' @param variables Names of variables. A name without brackets stands for all of its elements. The
#'   default is the variables that `summary()` shows.
#' @param conf.level The probability inside the central interval.
#' @return A data frame with a row for each variable: `term`, the posterior mean `estimate` and
#'   standard deviation `std.error`, `conf.low`, `conf.high`, and `rhat`, `ess_bulk` and `ess_tail`
#'   from the posterior package.
#' @method tidy care_mcmc
#' @export
tidy.care_mcmc <- function(x, variables = NULL,
                           conf.level = 0.95, ...) { # nolint: object_name_linter.
  check_level(conf.level)
  table <- draws_table(x, select_variables(x, variables), conf.level)
  new_table(c(
    list(
      term = table$variable, estimate = table$mean, std.error = table$sd, conf.low = table$lower,
      conf.high = table$upper
    ),
    table[c("rhat", "ess_bulk", "ess_tail")]
  ))
}

#' Deviance information criterion
#'
#' DIC is the posterior mean of the deviance plus the effective number of parameters, which is that
#' mean less the deviance at the posterior mean. The deviance is conditional on the random effects,
#' as in BUGS and MLwiN. Lower is better; a difference within twice `mcse` is noise.
#'
#' @param fit A Bayesian fit.
#' @return A data frame of one row: `dic`, the effective number of parameters `p_dic`,
#'   `mean_deviance`, and `mcse`, the Monte Carlo standard error of `dic`.
#' @references Spiegelhalter, Best, Carlin and van der Linde (2002). Bayesian measures of model
#'   complexity and fit. *Journal of the Royal Statistical Society B* 64, 583-639.
#' @export
dic <- function(fit) {
  check_class(fit, "care_mcmc", "a Bayesian fit")
  draws <- matrix(fit$deviance$draws, ncol = fit$sampling$chains)
  parameters <- mean(draws) - fit$deviance$at_mean
  new_table(list(
    dic = mean(draws) + parameters, p_dic = parameters, mean_deviance = mean(draws),
    mcse = 2 * suppressWarnings(posterior::mcse_mean(draws))
  ))
}
