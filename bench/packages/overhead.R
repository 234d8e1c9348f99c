# Times a fit and its table of clusters through the R package.
#
# Usage: Rscript overhead.R CSV COLUMNS GROUP DRAWS
library(stickbreak)

given <- commandArgs(trailingOnly = TRUE)
data <- read.csv(given[[1]])
group <- if (nzchar(given[[3]])) given[[3]]
took <- system.time(clusters(
  stickbreak(data, values = given[[2]], group = group, warmup = given[[4]], draws = given[[4]], quiet = TRUE)
))
cat(took[["elapsed"]])
