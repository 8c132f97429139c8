#' Estimates from a mixed model
#'
#' These have the shapes that lme4 gives.
#'
#' @param object,x A fit from [fit_mixed()].
#' @param add.dropped Whether to include aliased columns, as `NA`.
#' @param condVar Whether to attach each level's conditional variances, as attribute `"postVar"`.
#' @param sigma,... Not used.
#' @return
#' * `fixef()`: a named vector.
#' * `ranef()`: a list with a data frame of conditional modes for each grouping factor.
#'   `as.data.frame()` makes one long table of it, with standard deviations.
#' * `coef()`: the same, with the fixed effects added.
#' * `VarCorr()`: a list with a covariance matrix for each random term, which also has
#'   `as.data.frame()`.
#' @examples
#' fit <- fit_mixed(distance ~ age + (age | Subject), nlme::Orthodont)
#' fixef(fit)
#' VarCorr(fit)
#' head(as.data.frame(ranef(fit)))
#' @name mixed_estimates
NULL

#' @rdname mixed_estimates
#' @export
fixef.care_mixed <- function(object, add.dropped = FALSE, ...) { # nolint: object_name_linter.
  if (!add.dropped) {
    return(object$coefficients)
  }
  names <- colnames(object$model$x)
  rlang::set_names(object$coefficients[names], names)
}

#' @rdname mixed_estimates
#' @export
ranef.care_mixed <- function(object, condVar = TRUE, ...) { # nolint: object_name_linter.
  model <- object$model
  owners <- term_groups(model)
  tables <- Map(model$groups, names(model$groups), f = function(group, name) {
    terms <- object$random[owners == name]
    order <- level_order(group, model$frame)
    modes <- t(do.call(rbind, lapply(terms, `[[`, "modes")))[order, , drop = FALSE]
    table <- as.data.frame(structure(
      modes,
      dimnames = list(group$labels[order], effect_names(group))
    ))
    variances <- lapply(terms, function(term) {
      array(term$variances, c(dim(term$root), group$count))[, , order, drop = FALSE]
    })
    names(variances) <- vapply(group$terms, function(term) colnames(term$z)[1], "")
    structure(
      table,
      postVar = if (condVar) {
        if (length(terms) == 1) variances[[1]] else variances
      }
    )
  })
  structure(tables, class = c("care_ranef", "ranef.mer"))
}

# Levels are stored in an order that ignores the ids' type, and shown in a factor's own order.
level_order <- function(group, frame) {
  keys <- Map(group$by, group$parts, f = function(by, labels) {
    column <- frame[[label_of(by)]]
    match(labels, if (is.factor(column)) tidy_text(levels(column)) else unique(labels))
  })
  if (length(keys) > 1 && !is.factor(frame[[label_of(group$by[[1]])]])) {
    seq_len(group$count)
  } else {
    do.call(order, keys)
  }
}

#' @export
print.care_ranef <- function(x, ...) {
  print(unclass(x), ...)
  invisible(x)
}

#' @export
as.data.frame.care_ranef <- function(x, ...) {
  tables <- Map(x, names(x), f = function(table, name) {
    variances <- attr(table, "postVar")
    diagonals <- lapply(if (is.array(variances)) list(variances) else variances, function(block) {
      lapply(seq_len(nrow(block)), function(index) block[index, index, ])
    })
    new_table(list(
      grpvar = rep(name, prod(dim(table))),
      term = rep(names(table), each = nrow(table)),
      grp = rep(row.names(table), ncol(table)),
      condval = unlist(table, use.names = FALSE),
      condsd = if (!is.null(variances)) sqrt(unlist(diagonals, use.names = FALSE))
    ))
  })
  do.call(rbind, c(unname(tables), make.row.names = FALSE))
}

#' @rdname mixed_estimates
#' @export
coef.care_mixed <- function(object, ...) {
  effects <- ranef(object, condVar = FALSE)
  if (length(effects) == 0) {
    return(object$coefficients)
  }
  only_random <- setdiff(unlist(lapply(effects, names)), names(object$coefficients))
  fixed <- c(rlang::rep_named(only_random, 0), object$coefficients)
  lapply(unclass(effects), function(table) {
    sums <- Map(fixed, names(fixed), f = function(value, name) {
      value + (table[[name]] %||% numeric(nrow(table)))
    })
    structure(new_table(sums), row.names = row.names(table))
  })
}

#' @rdname mixed_estimates
#' @export
VarCorr.care_mixed <- function(x, sigma = 1, ...) {
  blocks <- Map(random_terms(x$model), x$random, f = function(term, estimate) {
    covariance <- tcrossprod(estimate$root)
    dimnames(covariance) <- rep(list(colnames(term$z)), 2)
    sd <- sqrt(diag(covariance))
    correlation <- covariance / outer(sd, sd)
    diag(correlation) <- 1
    structure(covariance, stddev = sd, correlation = correlation)
  })
  has_residual <- is_gaussian(x$family)
  structure(
    blocks,
    sc = if (has_residual) x$extras[1] else 1,
    useSc = has_residual,
    class = c("care_varcorr", "VarCorr.merMod")
  )
}

#' @export
as.data.frame.care_varcorr <- function(x, ...) {
  tables <- Map(x, names(x), f = function(block, name) {
    pairs <- which(lower.tri(block), arr.ind = TRUE)
    names <- rownames(block)
    new_table(list(
      grp = rep(name, length(names) + nrow(pairs)),
      var1 = c(names, names[pairs[, 2]]),
      var2 = c(rep(NA_character_, length(names)), names[pairs[, 1]]),
      vcov = unname(c(diag(block), block[pairs])),
      sdcor = unname(c(attr(block, "stddev"), attr(block, "correlation")[pairs]))
    ))
  })
  sd <- attr(x, "sc")
  residual <- data.frame(
    grp = "Residual",
    var1 = NA_character_,
    var2 = NA_character_,
    vcov = sd^2,
    sdcor = sd
  )
  do.call(rbind, c(unname(tables), list(residual[attr(x, "useSc"), ]), make.row.names = FALSE))
}

#' @export
print.care_varcorr <- function(x, digits = 4, ...) {
  table <- as.data.frame(x)
  own <- table[is.na(table$var2), ]
  correlations <- lapply(x, function(block) {
    text <- formatC(attr(block, "correlation"), digits = 2, format = "f", width = 5)
    vapply(
      seq_len(nrow(block)),
      function(row) paste(text[row, seq_len(row - 1)], collapse = " "),
      ""
    )
  })
  shown <- list(
    Groups = replace(own$grp, duplicated(own$grp), ""),
    Name = replace(own$var1, is.na(own$var1), ""),
    Variance = format(own$vcov, digits = digits),
    Std.Dev. = format(own$sdcor, digits = digits),
    Corr = if (nrow(own) < nrow(table)) {
      c(unlist(correlations, use.names = FALSE), rep("", attr(x, "useSc")))
    }
  )
  print(new_table(shown), row.names = FALSE, right = FALSE)
  invisible(x)
}

# The parameters after the coefficients, in the order of Rust's `Estimate::reported()`.
variance_estimates <- function(fit) {
  blocks <- lapply(VarCorr(fit), function(block) {
    c(attr(block, "stddev"), attr(block, "correlation")[lower.tri(block)])
  })
  c(unlist(blocks, use.names = FALSE), fit$extras)
}

# The same, with their names and ranges.
variance_parameters <- function(fit) {
  table <- as.data.frame(VarCorr(fit))
  table <- table[!is.na(table$var1), ]
  is_sd <- is.na(table$var2)
  groups <- term_groups(fit$model)[table$grp]
  pairs <- paste0(table$var2, ".", table$var1)
  extras <- c("sigma", "rho", "nugget")[seq_along(fit$extras)]
  if (estimates_theta(fit$model)) {
    extras <- "dispersion"
  }
  whole_gaps <- all(fit$model$serial$gaps == round(fit$model$serial$gaps %||% 0))
  new_table(list(
    name = c(
      sprintf("%s_%s|%s", ifelse(is_sd, "sd", "cor"), ifelse(is_sd, table$var1, pairs), groups),
      extras
    ),
    group = c(unname(groups), rep("Residual", length(extras))),
    term = c(
      as.character(ifelse(
        is_sd,
        paste0("sd__", table$var1),
        paste0("cor__", table$var1, ".", table$var2)
      )),
      sub("sigma", "sd__Observation", extras)
    ),
    estimate = variance_estimates(fit),
    lower = c(ifelse(is_sd, 0, -1), ifelse(extras == "rho" & whole_gaps, -1, 0)),
    upper = c(ifelse(is_sd, Inf, 1), ifelse(extras %in% c("rho", "nugget"), 1, Inf))
  ))
}
