test_that("effect against effect pairs each provider, and says which effect it shows", {
  table <- provider_effects(bayes_example("slope"), effect = "added")
  plot <- plot(table, "effects")
  pairs <- plot$data[order(plot$data$first), ]
  expect_equal(pairs$effect, table$effect[table$chf == 1][order(table$effect[table$chf == 0])])
  expect_match(plot$labels$y, "added to chf = 0")
  expect_error(plot(subset(table, chf == 1), "effects"), "two subgroups")
})

test_that("effect against prevalence uses the subgroup's share of each provider's cases", {
  shown <- plot(provider_effects(bayes_example("slope")), "prevalence", hide_small = FALSE)$data
  expect_equal(
    sort(shown$prevalence),
    sort(unname(c(with(small_admissions(), tapply(chf, hospital, mean)))))
  )
  expect_error(
    plot(provider_effects(bayes_example("counts")), "prevalence"),
    "must have a subgroup"
  )
})
