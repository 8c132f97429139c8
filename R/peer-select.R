#' Test and select the peer terms of a model
#'
#' `test_peer_terms()` is the likelihood-ratio test against the model with no peer term.
#' `drop_peer_terms()` removes peer terms backwards. Both refit on the very rows of `fit`, and keep
#' its other terms, among them positions and the isolate indicator.
#'
#' `drop_peer_terms()` first removes interactions with a peer term, and then peer terms that are in
#' no interaction. Each step removes the least significant term that no other term contains, by its
#' Wald test, and refits. With `states`, a term is tested in all of them together. A peer term with
#' a random slope stays. The final model's p-values take no account of the selection.
#'
#' `test_peer_terms()` compares Gaussian models by maximum likelihood, not REML. Random slopes of
#' peer terms go too, which makes the test conservative.
#'
#' @param fit A likelihood fit of [fit_peer()].
#' @param terms The peer terms to test or remove, as a one-sided formula or as text, such as
#'   `~ peer(capable)`. The default is all.
#' @param alpha A term with a p-value above this is removed.
#' @return `test_peer_terms()` gives a data frame of one row: `rows`, `log_lik`, `null_log_lik`,
#'   `statistic`, `df` and `p_value`.
#'
#'   `drop_peer_terms()` gives the final fit. Its element `removed` is a data frame of the steps,
#'   with `term`, `statistic`, `df` and `p_value`.
#' @family peer effects
#' @examples
#' study <- simulate_peer_effects(peer = 0.8, seed = 1)
#' fit <- fit_peer(y ~ previous(y) + (peer(y) + peer(x)) * strength + (1 | node),
#'   data = study$data, network = study$network, id = node, time = time
#' )
#' test_peer_terms(fit)
#' drop_peer_terms(fit)$removed
#' @export
test_peer_terms <- function(fit, terms = NULL) {
  design <- selection_design(fit, terms)
  holds <- function(members) any(members %in% design$peers)
  null <- fit$peer
  null$formula <- remove_terms(null$formula, holds, random = TRUE)
  fits <- suppressMessages(list(full = fit, null = fit_panel(null, fit$call, REML = FALSE)))
  fits <- lapply(suppressMessages(comparable_fits(fits)), stats::logLik)
  new_table(c(
    list(rows = stats::nobs(fit), log_lik = c(fits[[1]]), null_log_lik = c(fits[[2]])),
    ratio_test(max(0, 2 * c(fits[[1]] - fits[[2]])), attr(fits[[1]], "df") - attr(fits[[2]], "df"))
  ))
}

#' @rdname test_peer_terms
#' @export
drop_peer_terms <- function(fit, terms = NULL, alpha = 0.05) {
  peers <- selection_design(fit, terms)$peers
  check_level(alpha)
  removed <- cbind(term = character(), ratio_test(numeric(), numeric()))
  repeat {
    tests <- removable_terms(fit, peers)
    tests <- tests[tests$p_value > alpha, ]
    if (nrow(tests) == 0) break
    worst <- tests[order(lengths(tests$members) == 1, -tests$p_value)[1], ]
    removed <- rbind(removed, worst[names(removed)])
    fit <- without_peer_term(fit, worst$members[[1]])
  }
  rownames(removed) <- NULL
  fit$removed <- removed
  fit
}

selection_design <- function(fit, terms, call = caller_env()) {
  check_peer_fit(fit, call = call)
  if (is_bayesian(fit)) {
    abort_carenet(c(
      "{.arg fit} must be a likelihood fit.", i = "Compare Bayesian fits by {.fn compare_models}."
    ), call = call)
  }
  design <- peer_design(fit)
  if (length(design$peers) == 0) abort_carenet("{.arg fit} must have a peer term.", call = call)
  if (!is.null(terms)) {
    design$peers <- pick_variables(terms, design$peers, fit$peer$terms, "terms", call)
  }
  design
}

# Wald tests of the terms that hold one of `peers` and that no other term contains.
removable_terms <- function(fit, peers) {
  design <- peer_design(fit)
  slopes <- lapply(formula_parts(fit$peer$formula)$random, function(label) {
    term_members(slope_terms(label), fit$peer$state)
  })
  slopes <- unlist(slopes, recursive = FALSE)
  inside <- function(term, others) any(vapply(others, function(other) all(term %in% other), NA))
  members <- Filter(function(term) {
    larger <- design$members[lengths(design$members) > length(term)]
    any(term %in% peers) && !inside(term, c(larger, slopes))
  }, design$members)

  owner <- attr(fit$model$x, "assign")[fit$columns]
  estimate <- nlme::fixef(fit)
  covariance <- stats::vcov(fit)
  own <- lapply(match(names(members), names(design$members)), function(term) which(owner == term))
  statistic <- vapply(own, function(own) {
    z <- estimate[own] / sqrt(diag(covariance)[own])
    # An aliased term shows nothing, and one that separates the outcomes must stay.
    if (length(own) == 0 || !all(is.finite(z))) {
      return(if (length(own) == 0) 0 else Inf)
    }
    sum(z * solve(stats::cov2cor(covariance[own, own, drop = FALSE]), z))
  }, 0)
  label <- function(term) paste(written_label(term, fit$peer$terms), collapse = ":")
  new_table(c(
    list(term = unname(vapply(members, label, "")), members = unname(members)),
    ratio_test(statistic, lengths(own))
  ))
}

slope_terms <- function(label) stats::terms(stats::as.formula(call("~", str2lang(label)[[2]])))

# The refit's call is one that a user could have written, so that update() goes on from it.
without_peer_term <- function(fit, members) {
  peer <- fit$peer
  call <- fit$call
  peer$formula <- remove_terms(peer$formula, function(term) {
    setequal(setdiff(term, peer$state), members)
  })
  written <- written_label(members, peer$terms)
  is_written <- function(term) setequal(term, written)
  call$formula <- peer$written <- remove_terms(peer$written, is_written)
  if (!is.null(peer$shared)) call$shared <- peer$shared <- remove_terms(peer$shared, is_written)
  suppressMessages(fit_panel(peer, call))
}

# `unwanted` is given the variables of each fixed term and, with `random`, of each random slope.
remove_terms <- function(formula, unwanted, random = FALSE) {
  parts <- formula_parts(formula)
  members <- term_members(stats::terms(formula))
  parts$fixed <- parts$fixed[!vapply(members[parts$fixed], unwanted, NA)]
  if (random) {
    parts$random <- unlist(lapply(parts$random, function(label) {
      bar <- str2lang(label)
      bar[[2]] <- remove_terms(stats::formula(slope_terms(label)), unwanted)[[2]]
      if (!identical(bar[[2]], 0)) deparse1(bar)
    }))
  }
  join_formula(parts)
}
