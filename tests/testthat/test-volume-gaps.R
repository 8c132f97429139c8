test_that("both checks equal models fitted by hand, with each last gap censored", {
  data <- simulate_volume(80, 40, seed = 1)
  test <- test_endogeneity(
    outcome ~ risk,
    data[rev(seq_len(nrow(data))), ],
    surgeon,
    time,
    end = 45
  )
  has_next <- c(diff(data$surgeon) == 0, FALSE)
  data$gap <- ifelse(has_next, c(data$time[-1], NA), 45) - data$time
  cox <- survival::coxph(
    survival::Surv(gap, has_next) ~ outcome + volume + risk,
    data,
    cluster = surgeon
  )
  data$next_risk <- c(data$risk[-1], NA)
  mix <- fit_gee(next_risk ~ outcome + volume + risk, data, surgeon, subset = has_next)
  expect_equal(test$checks$estimate, c(exp(coef(cox)[[1]]), coef(mix)[[2]]))
  expect_equal(test$checks$p_value[2], tidy(mix)$p.value[2])
  sizes <- tabulate(data$surgeon[has_next])
  margin <- stats::qt(0.975, sum(sizes)^2 / sum(sizes^2) - 1) * sqrt(vcov(cox)[1, 1])
  expect_equal(log(test$checks$conf_high[1]), coef(cox)[[1]] + margin)
  expect_equal(c(test$gaps, test$censored), c(nrow(data), 80))
})

test_that("same-day operations, row order and covariates of the provider do no harm", {
  data <- transform(dated_operations(), senior = surgeon > "S10")
  checks <- function(data) {
    test_endogeneity(died ~ age + senior, data, surgeon, date, binomial)$checks
  }
  expect_equal(checks(data[600:1, ]), checks(data))
  expect_equal(checks(data)$term, c("outcome", "age"))
})

test_that("an operation that is not analysed still ends a gap", {
  all <- simulate_volume(40, 40, seed = 1)
  kept <- all$time <= 20
  test <- test_endogeneity(outcome ~ 1, all[kept, ], surgeon, time, operations = all)
  expect_equal(test$censored, sum(tapply(all$time, all$surgeon, max) <= 20))
  expect_equal(test$checks, test_endogeneity(outcome ~ 1, all, surgeon, time, subset = kept)$checks)
})
