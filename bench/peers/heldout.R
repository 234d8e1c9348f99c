# Scores two usual density estimates for an angle in [0, 90] on held-out rows: a Gaussian
# kernel estimate reflected at both ends, with its bandwidth chosen on a fifth of the training
# rows, and a Gaussian mixture on logits chosen by BIC. A value stands for an interval of
# width STEP, and scores its probability over its width. Writes both scores of each row.
# Usage: Rscript heldout.R TRAIN_CSV TEST_CSV STEP OUT_CSV
# Needs: mclust.
source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "common.R"))
suppressMessages(library(mclust))
set.seed(1)
train <- read.csv(arg(1, ""))[[1]]
test <- read.csv(arg(2, ""))[[1]]
step <- arg(3, 1)
low <- function(x) pmax(x - step / 2, 0)
high <- function(x) pmin(x + step / 2, 90)
score <- function(cdf, x) {
  u <- unique(x)
  log(pmax(cdf(high(u)) - cdf(low(u)), 1e-300) / (high(u) - low(u)))[match(x, u)]
}

reflected <- function(x, h) {
  u <- unique(x)
  w <- tabulate(match(x, u)) / length(x)
  function(q) sapply(q, function(t) sum(w * (pnorm(t, u, h) + pnorm(t, -u, h) + pnorm(t, 180 - u, h))))
}
check <- seq_along(train) %% 5 == 0
widths <- bw.nrd0(train) * 2^seq(-2, 1.5, 0.25)
fit <- sapply(widths, function(h) sum(score(reflected(train[!check], h), train[check])))

# Spreading values over their intervals gives 0 and 90 a finite logit.
m <- Mclust(qlogis(runif(length(train), low(train), high(train)) / 90), verbose = FALSE)$parameters
mixture <- function(q) sapply(qlogis(q / 90), function(t) sum(m$pro * pnorm(t, m$mean, sqrt(m$variance$sigmasq))))

write.csv(data.frame(kde = score(reflected(train, widths[which.max(fit)]), test), gmm = score(mixture, test)),
          arg(4, ""), row.names = FALSE)
emit(components = length(m$pro))
