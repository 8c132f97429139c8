test_that("the clinics follow the stated truth", {
  study <- simulate_clinics(1000, 0, patients = 200, effect = 0.2, confounding = 0.05, seed = 1)
  means <- function(name) tapply(study$data[[name]], study$data[c("clinic", "year")], mean)
  change <- function(name) means(name) %*% c(-1, 1)
  x <- cbind(change("score"), means("score")[, 1], change("age"))
  slopes <- function(name) coef(lm(change(name) ~ x))
  # The error in mean age leaves a little of its effect with the score.
  expect_lt(max(abs(slopes("a1c")[-1] - study$truth)), 0.02)
  expect_equal(slopes("ldl")[[2]] - 20 * slopes("sbp")[[2]] / 11, 2, tolerance = 0.1)
  expect_gt(cor(change("score"), change("age")), 0.3)
  expect_equal(component_score(study$survey, starts_with("q"))$score, as.vector(means("score")))
  expect_null(study$data$system)
})

test_that("a seed fixes the data and leaves R's generator alone", {
  set.seed(1)
  state <- .Random.seed
  expect_identical(simulate_clinics(24, 5, 25, seed = 1), clinic_study)
  expect_identical(.Random.seed, state)
  expect_error(simulate_clinics(patients = 1e9), "`patients`")
})
