test_that("the common component is that of the domains' own components", {
  survey <- clinic_study$survey
  score <- component_score(survey, starts_with("q"))
  checked <- check_score(score, clinic_study$domains)
  first <- function(x) prcomp(x, scale. = TRUE)$x[, 1]
  common <- first(sapply(clinic_study$domains, function(items) first(survey[items])))
  expect_equal(abs(checked$rows$common), abs(unname(common)))
  expect_equal(checked$common_correlation, abs(cor(common, score$score)))
  expect_equal(checked$between_clusters, summary(lm(score ~ cluster, checked$rows))$r.squared)
  expect_output(print(checked), "common to the domains.*registry.*Hamming")
  expect_equal(ggplot2::layer_data(plot(checked))$y, checked$rows$common)
  expect_error(check_score(score, list(a = "q01", b = "q99")), "\"q99\"")
  expect_error(check_score(score, "q01"), "named list")
  expect_error(check_score(score, clusters = 49), "`clusters`")
})

test_that("a domain that measures something else stands out", {
  set.seed(1)
  study <- simulate_clinics(patients = 1)
  access <- study$domains$access
  study$survey[access] <- study$survey[sample(200), access]
  domains <- check_score(component_score(study$survey, starts_with("q")), study$domains)$domains
  expect_lt(abs(domains$with_common[1]), 0.3)
  expect_gt(min(domains$with_common[-1]), 0.7)
})

test_that("Hamming distance counts differing answers, and clusters ignore row order", {
  answers <- rbind(c(1, 2, 3, 1), c(1, 5, 3, 2), c(NA, NA, 3, 2))
  expect_equal(as.vector(hamming_distance(answers)), c(2, 2, 0))
  survey <- clinic_study$survey
  clusters <- function(rows) {
    check_score(component_score(survey[rows, ], q01:q06), clusters = 4)$rows$cluster
  }
  expect_identical(clusters(48:1), rev(clusters(1:48)))
  kinds <- data.frame(rbind(1 - diag(8), diag(8)))
  checked <- check_score(component_score(kinds, everything()))
  expect_identical(checked$rows$cluster, rep(2:1, each = 8))
})
