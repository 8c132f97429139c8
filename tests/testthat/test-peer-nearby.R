test_that("ties and closeness match brute force, across the date line", {
  withr::local_seed(1)
  places <- data.frame(id = 1:60, lat = runif(60, 50, 55), lon = (runif(60, 176, 184) + 180) %% 360)
  places$lon <- places$lon - 180
  lat <- places$lat * pi / 180
  cosine <- outer(sin(lat), sin(lat)) +
    outer(cos(lat), cos(lat)) * cos(outer(places$lon, places$lon, "-") * pi / 180)
  miles <- 3958.7613 * acos(pmin(cosine, 1)) + diag(Inf, 60)
  expected <- (t(apply(miles, 1, rank)) <= 4) / (1 + 2 * miles / 28)
  net <- nearby_network(places[sample(60), ], id, lat, lon, k = 4, decay = 2)
  expect_equal(unname(dense(net)), expected)
  expect_equal(network_nodes(net)$physical_closeness, rowSums(expected) / 4)
})

test_that("equal distances, periods and bad coordinates are handled", {
  places <- data.frame(id = c(10, 9, 2, 1), lat = 40, lon = -70, year = c(1, 1, 1, 2))
  net <- nearby_network(places, id, lat, lon, k = 1)
  expect_equal(as.data.frame(net)$to, c(2, 1, 1, 1))
  places$id <- as.character(places$id)
  expect_equal(adjacency(nearby_network(places[4:1, ], id, lat, lon, k = 1)), adjacency(net))
  twice <- rbind(places, transform(places, year = 3 - year, lat = 41))
  expect_equal(dim(adjacency(nearby_network(twice, id, lat, lon, period = year), 2)), c(4, 4))
  expect_error(nearby_network(twice, id, lat, lon), "has several")
  expect_error(nearby_network(transform(places, lat = -120), id, lat, lon), "from -90 to 90")
  expect_error(nearby_network(places[1, ], id, lat, lon), "at least two")
  expect_message(nearby_network(rbind(places, NA), id, lat, lon), "Dropped 1 row")
})
