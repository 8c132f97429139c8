# The names of a model's variables, as brms gives them. `terms` has each random term's `label`, `sd`
# and `cor`, and `r` has each grouping factor's effects, by column and then by level.
variable_names <- function(model) {
  labels <- rlang::set_names(make.unique(brms_name(names(model$groups))), names(model$groups))
  columns <- lapply(model$groups, function(group) {
    rlang::set_names(make.unique(brms_name(effect_names(group))), effect_names(group))
  })
  terms <- lapply(random_terms(model), function(term) {
    label <- labels[[term$group]]
    own <- columns[[term$group]][colnames(term$z)]
    pairs <- which(lower.tri(diag(length(own))), arr.ind = TRUE)
    list(
      label = label,
      sd = sprintf("sd_%s__%s", label, own),
      cor = sprintf("cor_%s__%s__%s", label, own[pairs[, 2]], own[pairs[, 1]])
    )
  })
  effects <- Map(model$groups, labels, columns, f = function(group, label, own) {
    levels <- make.unique(gsub("[][[:space:],]", ".", group$labels))
    sprintf("r_%s[%s,%s]", label, levels, rep(own, each = group$count))
  })
  gather <- function(part) unlist(lapply(terms, `[[`, part), use.names = FALSE)
  list(
    b = sprintf("b_%s", make.unique(brms_name(colnames(model$x)))),
    terms = terms,
    variation = c(
      gather("sd"),
      gather("cor"),
      if (is_gaussian(model$family)) "sigma",
      if (estimates_theta(model)) "shape"
    ),
    r = effects
  )
}

brms_name <- function(names) {
  names <- gsub("[][ (),\"'?`]", "", as.character(names))
  spelled <- c("+" = "P", "-" = "M", "*" = "MU", "/" = "D", "^" = "E", "=" = "EQ", "$" = "USD")
  for (symbol in names(spelled)) {
    names <- gsub(symbol, spelled[[symbol]], names, fixed = TRUE)
  }
  names
}
