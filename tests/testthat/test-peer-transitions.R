test_that("transitions match a table of consecutive years", {
  data <- ragged_study(1, nodes = 40)$data
  pairs <- merge(transform(data, year = year + 1), data, by = c("id", "year"))
  expect_message(moves <- transitions(data, q, id, year), "Dropped")
  expected <- table(pairs$q.y, pairs$q.x)
  expect_equal(moves$n, c(expected))
  expect_equal(moves$probability, c(prop.table(expected, 2)))
  expect_equal(moves$from, c(0, 0, 1, 1))
  yearly <- suppressMessages(transitions(data, q, id, year, by_time = TRUE))
  expect_equal(yearly$n, c(table(pairs$q.y, pairs$q.x, pairs$year)))
  expect_equal(unique(yearly$year), 2002:2005)
  expect_error(transitions(data[data$year == 2001, ], q, id, year), "two periods running")
  expect_error(transitions(data[0, ], q, id, year), class = "carenet_error_input")
})
