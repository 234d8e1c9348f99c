# The bulk ESS of stickbreak's draws, by the same function as the peers'.
# Usage: Rscript ess.R EXPORT_CSV [DENSITY_DRAWS_CSV]
source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "common.R"))
each <- ess(read.csv(arg(1, ""))$clusters)
if (arg(2, "") != "") {
  d <- read.csv(arg(2, ""))
  each <- c(each, tapply(d$density, d$row, ess))
}
emit(ess = min(each))
