test_that("the order of day and month is settled by the whole table, not by each piece", {
  claims <- data.frame(
    patient = rep(1:2, each = 2), node = 1:4,
    date = c("01/02/2008", "05/02/2008", "13/02/2008", "14/02/2008")
  )
  withr::local_options(carenet.piece_rows = 2)
  net <- project_network(local_engine("SQLite")(claims), node, patient, "sequence", date = date)
  expect_equal(as.data.frame(net), data.frame(from = c(1, 3), to = c(2, 4), weight = 1))
})

for (engine in c("DuckDB", "Arrow")) {
  test_that(paste(engine, "keeps the order of a factor's periods over pieces"), {
    claims <- data.frame(
      patient = rep(1:4, each = 2), node = factor(c("b", "a")),
      era = factor(rep(c("post", "pre"), each = 4), c("pre", "post"))
    )
    lazy <- local_engine(engine)(claims)
    if (engine == "DuckDB") lazy <- dplyr::copy_to(dbplyr::remote_con(lazy), claims)
    withr::local_options(carenet.piece_rows = 2)
    expect_same_result(function(x) project_network(x, node, patient, period = era), lazy, claims)
    expect_same_result(function(x) assign_plurality(x, patient, node, era), lazy, claims)
  })
}

test_that("ids of any size keep every digit over pieces", {
  skip_if_not_installed("bit64")
  big <- bit64::as.integer64(2)^60
  claims <- data.frame(patient = big + rep(1:6, each = 2), node = c(bit64::as.integer64(1:11), big))
  withr::local_options(carenet.piece_rows = 4)
  lazy <- local_engine("SQLite")(claims)
  expect_same_result(function(x) project_network(x, node, patient), lazy, claims)
  expect_same_result(function(x) assign_plurality(x, patient, node), lazy, claims)
})
