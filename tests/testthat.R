library(testthat)
library(carenet)

test_check("carenet")
