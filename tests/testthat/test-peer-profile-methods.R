test_that("a profile prints its crossings and plots each curve", {
  study <- simulate_peer_effects(0.5, seed = 1)
  first <- fit_study(y ~ previous(y) + (peer(y) + peer(x)) * strength, study)
  second <- fit_study(y ~ previous(y) + peer(y) * strength + (1 | node), study)
  profile <- peer_profile(first, second)
  expect_output(print(profile), "with 95% intervals")
  layers <- ggplot2::ggplot_build(plot(profile, trim = FALSE))$data
  expect_equal(sort(layers[[3]]$y), sort(profile$effect))
  expect_equal(nrow(unique(layers[[3]][c("PANEL", "colour")])), 3)
  expect_true(all(layers[[5]]$x %in% summary(profile)$crossing))
  drawn <- range(ggplot2::ggplot_build(plot(profile))$data[[3]]$x)
  expect_equal(drawn, quantile(second$peer$panel$strength, c(0.01, 0.99), names = FALSE))

  expect_equal(summary(profile[profile$fit == "second", ])$fit, "second")
  expect_output(print(head(profile)), "std_error")
  far <- peer_profile(second, at = 10:11)
  expect_equal(nrow(ggplot2::ggplot_build(plot(far))$data[[5]]), 0)
})
