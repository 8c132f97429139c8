# fit_cdid() on Card and Krueger's restaurants, beside least squares.
#   Rscript validation/cdid-fastfood.R DATA
# DATA holds fastfood.csv, from the diffindiff package.
# nolint start: object_usage_linter.
library(carenet)
options(carenet.progress = FALSE)
source("bench/harness.R")
food <- read.csv(file.path(commandArgs(trailingOnly = TRUE)[1], "fastfood.csv"))
food$after <- food$observation == "November 1992"
food$raised <- food$state == "New Jersey" & food$after
food$market <- paste(food$region, food$chain)
# Two restaurants share a sheet number.
food$restaurant <- paste(food$sheet, food$state)
# The rise that would bring a restaurant's starting wage to the new minimum, as a proportion.
wage <- with(food[!food$after, ], wage_st[match(food$restaurant, restaurant)])
food$gap <- ifelse(is.na(wage), NA, food$raised * pmax(5.05 / wage - 1, 0))

compare <- function(unit, exposure, group = NULL) {
  fit <- fit_cdid(fte ~ 1, food, all_of(exposure), all_of(unit), observation, !!group,
    iter = 20000, seed = 1
  )
  effect <- exposure_effect(fit)
  # Least squares on the rows, with an intercept for each unit.
  formula <- reformulate(c(exposure, "after", unit), "fte")
  peer <- coef(summary(lm(formula, food)))[2, ]
  # The model gives each unit its own variance, so its match is weighted least squares.
  weight <- fit$clinics$sigma[match(food[[unit]], fit$clinics$clinic)]^-2
  weighted <- coef(lm(formula, food, weights = weight))[[2]]
  data.frame(
    unit, units = nrow(fit$clinics), group = c(group, "")[1], exposure, effect = effect$mean,
    sd = effect$sd, lower = effect$lower, upper = effect$upper, least_squares = peer[[1]],
    error = peer[[2]], weighted
  )
}
table <- rbind(
  compare("region", "raised"), compare("market", "raised"), compare("market", "raised", "chain"),
  compare("restaurant", "raised"), compare("restaurant", "gap")
)
print_table(table)
stopifnot(abs(table$effect - table$weighted) < 0.5 * table$sd)
# nolint end
