test_that("known periods keep their covariates and nodes, and later ones copy the last", {
  study <- simulate_peer_effects(nodes = 30, seed = 1)
  study$data <- study$data[-c(95, 150), ]
  fit <- fit_study(y ~ factor(time) + x + peer(y), study)
  mean <- predict(fit, ahead = 4, from = 3)
  expect_equal(c(table(mean$time)), c(`4` = 29, `5` = 29, `6` = 29, `7` = 29))
  expect_equal(mean$y[mean$time == 4], unname(predict(fit, study$data))[study$data$time == 4])

  future <- rbind(study$data, transform(tail(study$data, 29), time = 6, y = NA, x = 2))
  given <- predict(fit, future, ahead = 2)
  expect_equal(predict(fit, ahead = 2, set = data.frame(node = 1:29, time = 6, x = 2)), given)
  change <- (given$y - predict(fit, ahead = 2)$y)[1:29]
  expect_equal(change, fixef(fit)[["x"]] * (2 - tail(study$data$x, 29)))
})

test_that("dates step on, and a fit to the early periods forecasts the later", {
  study <- simulate_peer_effects(nodes = 30, seed = 1)
  study$data$time <- as.Date(paste0(2000 + study$data$time, "-07-01"))
  fit <- fit_study(y ~ peer(y), study, subset = time < as.Date("2005-01-01"))
  mean <- predict(fit, ahead = 2, from = "2004-07-01")
  expect_equal(unique(mean$time), as.Date(c("2005-07-01", "2006-07-01")))
  expect_equal(mean$y[1:30], unname(predict(fit, study$data))[121:150])
})

test_that("`from` and `set` are checked", {
  study <- simulate_peer_effects(nodes = 30, seed = 1)
  step <- function(...) predict(fit_study(y ~ peer(y), study), ahead = 1, ...)
  expect_error(step(from = 9), "`from` must be one of 1, 2, 3, 4, 5")
  expect_error(step(set = data.frame(node = 1, z = 1)), "columns that the model reads")
  expect_error(step(set = data.frame(node = c(1, 99), y = 1)), "the first being row 2")
  expect_error(step(set = data.frame(node = 1, time = 2, y = 1)), "the first being row 1")
})
