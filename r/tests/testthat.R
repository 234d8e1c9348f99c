library(testthat)
library(stickbreak)

test_check("stickbreak")
