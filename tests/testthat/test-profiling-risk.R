test_that("the score is glm()'s fitted value without the subgroup's flag", {
  data <- small_admissions()
  plain <- glm(died ~ carit + pvd + cpd + diabc + rf + metacanc + fed, binomial, data)
  score <- risk_score(data, died, chf:fed, exclude = chf)
  expect_equal(score, unname(fitted(plain)), tolerance = 1e-6)
  expect_equal(
    risk_score(data, "died", c("rf", "chf"), "chf", "link"),
    qlogis(ave(data$died, data$rf)),
    tolerance = 1e-6
  )
  typed <- transform(data, died = ifelse(died == 1, "Yes", " no"), rf = rf == 1, never = 0)
  expect_equal(risk_score(typed, died, c(carit:fed, never)), score)
})

test_that("a table of flags is matched by id, and a patient it lacks has none", {
  data <- transform(small_admissions(), id = seq_along(died))
  sick <- data[rev(which(data$rf + data$fed + data$chf > 0)), c("id", "rf", "fed", "chf")]
  sick$id <- as.character(sick$id)
  expect_message(score <- risk_score(data[c("id", "died")], died, sick, chf), "no comorbidity")
  expect_equal(score, risk_score(data, died, c(rf, fed)))
  expect_error(risk_score(data, died, sick[c(1, 1), ]), "one row for each")
})

test_that("missing values and perfect prediction are handled and reported", {
  data <- transform(small_admissions(), rare = as.numeric(died == 1 & cumsum(died) < 3))
  expect_message(score <- risk_score(data, died, c(rf, rare)), "rare")
  expect_equal(score, risk_score(data, died, rf))
  data$died[1] <- data$rf[2] <- NA
  expect_message(score <- risk_score(data, died, rf), "Dropped")
  expect_equal(which(is.na(score)), 2)
  expect_error(risk_score(data, died, hospital), "must be 0 or 1")
})
