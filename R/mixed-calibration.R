#' Hosmer-Lemeshow test of calibration
#'
#' Sorts the rows of a binomial model by their predicted risk, cuts them into groups of about equal
#' size, and compares observed and expected events. Equal risks stay in one group.
#'
#' The risks are population-averaged, not those given each group's mode. Modes are fitted to the
#' same outcomes, so with them even a true model fails the test. The p-value treats rows as
#' independent, and is only a guide when groups are few and large.
#'
#' @param fit A binomial fit from [fit_mixed()], [fit_gee()] or [fit_peer()].
#' @param groups The number of groups.
#' @return An `htest` object, whose `table` has each group's `trials` and its `observed` and
#'   `expected` events.
#' @examples
#' fit <- fit_mixed(case ~ spontaneous + induced + (1 | education), infert, family = binomial)
#' hosmer_lemeshow(fit, groups = 5)
#' @export
hosmer_lemeshow <- function(fit, groups = 10) {
  check_class(fit, c("care_mixed", "care_gee"), "a fit from `fit_mixed()` or `fit_gee()`")
  if (fit$family$family != "binomial") {
    abort_argument("fit", "a binomial model", fit$family$family)
  }
  check_number(groups, min = 3, max = 1000, whole = TRUE)
  table <- calibration_table(fit, groups)
  variance <- table$expected * (1 - table$expected / table$trials)
  statistic <- sum(((table$observed - table$expected)^2 / variance)[variance > 0])
  df <- max(sum(variance > 0) - 2, 0)
  structure(
    list(
      statistic = c("X-squared" = statistic),
      parameter = c(df = df),
      p.value = ratio_p_value(statistic, df),
      method = "Hosmer-Lemeshow test",
      data.name = deparse1(fit$model$formula),
      table = table
    ),
    class = "htest"
  )
}

calibration_table <- function(fit, groups) {
  model <- fit$model
  mean <- averaged_means(fit)
  sums <- bin_sums(mean, model$weights, groups, observed = model$outcome, expected = mean)
  stats::setNames(sums, c("trials", "observed", "expected"))
}

averaged_means <- function(fit) {
  if (inherits(fit, "care_gee")) {
    return(inverse_link(fit$family, fit$eta))
  }
  used <- used_effects(fit$model, NA)
  average_mean(
    fit$family,
    linear_predictor(fit, fit$model, used),
    unused_variance(fit, fit$model, used)
  )$value
}

# The weight and the weighted sums of `...` in bins of `key` that hold about equal weight.
bin_sums <- function(key, weights, bins, ...) {
  key <- signif(key, 7)
  order <- order(key)
  share <- cumsum(weights[order]) / sum(weights)
  cuts <- unique(key[order][findInterval(seq_len(bins - 1) / bins, share, left.open = TRUE) + 1])
  sums <- rowsum(weights * cbind(weight = 1, ...), findInterval(key, cuts, left.open = TRUE))
  as.data.frame(sums[sums[, "weight"] > 0, , drop = FALSE], row.names = FALSE)
}
