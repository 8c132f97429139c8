test_that("predictions match lme4 for every choice of effects", {
  skip_without_catalogue()
  for (entry in catalogue[c("rats", "pixel", "oats", "sleep_offset")]) {
    fit <- fit_entry(entry)
    peer <- fit_with_peer(entry)
    new <- entry_data(entry)[c(40, 3, 17), ]
    expect_equal(predict(fit), predict(peer), tolerance = 1e-5)
    expect_equal(predict(fit, new), predict(fit, entry_data(entry))[c(40, 3, 17)])
    expect_equal(
      predict(fit, entry_data(entry))[names(fitted(peer))],
      fitted(peer),
      tolerance = 1e-5
    )
    expect_equal(
      predict(fit, new, re.form = NA),
      predict(peer, new, re.form = NA),
      tolerance = 1e-5
    )
  }
  fit <- fit_entry(catalogue$oats)
  peer <- fit_with_peer(catalogue$oats)
  expect_equal(
    predict(fit, re.form = ~ (1 | Block)),
    predict(peer, re.form = ~ (1 | Block)),
    tolerance = 1e-5
  )
  expect_error(predict(fit, re.form = ~ (1 | nitro)), "`re.form` must hold random terms")
})

test_that("new levels need permission, and get an effect of zero", {
  fit <- fit_mixed(distance ~ age + (age | Subject), orthodont())
  new <- data.frame(age = 9, Subject = c("M01", "secret", NA))
  error <- expect_error(predict(fit, new), "new or missing in 2 rows")
  expect_false(grepl("secret", conditionMessage(error)))
  expect_equal(
    predict(fit, new, allow.new.levels = TRUE)[2:3],
    predict(fit, new["age"], re.form = NA)[2:3]
  )
  expect_length(predict(fit, new[0, ], se.fit = TRUE)$se.fit, 0)
})

test_that("standard errors match Henderson's equations", {
  data <- orthodont()[-c(1, 2, 9, 30), ]
  fit <- fit_mixed(distance ~ age + Sex + (age | Subject), data)
  new <- data.frame(age = c(9, 15, 12), Sex = "Male", Subject = c("M01", "M07", "new"))
  ids <- c(levels(data$Subject), "new")
  design <- function(rows) {
    member <- outer(as.character(rows$Subject), ids, "==")
    cbind(1, rows$age, rows$Sex == "Female", member, member * rows$age)
  }
  precision <- crossprod(design(data)) / sigma(fit)^2
  precision[-(1:3), -(1:3)] <- precision[-(1:3), -(1:3)] +
    kronecker(solve(VarCorr(fit)$Subject), diag(length(ids)))
  expected <- sqrt(diag(design(new) %*% solve(precision, t(design(new)))))
  expect_equal(unname(predict(fit, new, allow.new.levels = TRUE, se.fit = TRUE)$se.fit), expected)
})

test_that("population averages match numerical integration", {
  data <- rare_events(200)
  for (family in list(binomial(), binomial("cloglog"), poisson())) {
    fit <- fit_mixed(y ~ x + (1 | hospital), data, family)
    sd <- sqrt(c(VarCorr(fit)$hospital))
    mean <- function(beta) {
      integrate(
        function(u) family$linkinv(sum(beta) + sd * u) * dnorm(u),
        -12,
        12,
        rel.tol = 1e-10
      )$value
    }
    slope <- (mean(fixef(fit) + c(1e-4, 0)) - mean(fixef(fit) - c(1e-4, 0))) / 2e-4
    found <- predict(
      fit,
      data.frame(x = 1),
      re.form = NA,
      type = "response",
      average = TRUE,
      se.fit = TRUE
    )
    expect_equal(found$fit[[1]], mean(fixef(fit)), tolerance = 1e-6)
    expect_equal(found$se.fit[[1]], slope * sqrt(sum(vcov(fit))), tolerance = 1e-5)
  }
})
