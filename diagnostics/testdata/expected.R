# Writes draws.json and loglik.json: simulated inputs, with what posterior and loo
# make of them. Run `Rscript expected.R` in this folder. The stored files are from
# posterior 1.4.0 and loo 2.5.1.
set.seed(1)

number <- function(x) ifelse(is.na(x), '"NaN"', ifelse(x == Inf, '"+Inf"', sprintf('"%.15g"', x)))
array_of <- function(x) paste0("[", paste(x, collapse = ","), "]")
# Inputs go through text first, so that R and Go start from the same numbers.
stored <- function(x) {
  x[] <- as.numeric(sprintf("%.6g", x))
  x
}
write_cases <- function(cases, file, measure) {
  lines <- vapply(names(cases), function(name) {
    x <- stored(as.matrix(cases[[name]]))
    columns <- apply(x, 2, function(column) array_of(sprintf("%.6g", column)))
    want <- suppressWarnings(measure(x))
    sprintf('{"name":"%s","want":%s,"draws":%s}', name, array_of(number(want)), array_of(columns))
  }, "")
  writeLines(c("[", paste(lines, collapse = ",\n"), "]"), file)
}
ar <- function(n, chains, phi) replicate(chains, as.numeric(stats::filter(rnorm(n), phi, "recursive")))

write_cases(list(
  independent = ar(200, 4, 0),
  correlated = ar(300, 4, 0.9),
  alternating = ar(200, 2, -0.4),
  capped = ar(100, 2, -0.95),
  odd_length = ar(101, 3, 0.5),
  one_chain = ar(400, 1, 0.6),
  one_odd_chain = ar(75, 1, 0.2),
  shifted_and_long = sweep(ar(1200, 2, 0.8), 2, c(0, 4), "+"),
  unequal_spread = sweep(ar(150, 4, 0), 2, c(1, 1, 1, 5), "*"),
  cauchy = matrix(rcauchy(400), 100),
  ties = round(ar(151, 4, 0.7)),
  counts = matrix(rpois(600, 3), 150),
  binary = matrix(rbinom(400, 1, 0.3), 100),
  rarely_changing = matrix(2 + rbinom(400, 1, 0.02), 100),
  evenly_binary = matrix(sample(rep(0:1, 100)), 50),
  one_stuck_chain = cbind(ar(100, 2, 0.3), 0.25),
  constant = matrix(0.1, 50, 2),
  only_the_middle_differs = matrix(c(1, 1, 1, 1, 2, 1, 1, 1, 1), 9),
  length_4 = ar(4, 4, 0),
  length_7 = ar(7, 4, 0),
  length_12 = ar(12, 4, 0.5),
  length_15 = ar(15, 2, 0.9)
), "draws.json", function(x) {
  c(posterior::rhat(x), posterior::ess_bulk(x), posterior::ess_tail(x), posterior::mcse_mean(x))
})

normal_row <- function(y, draws, spread) dnorm(y, rnorm(draws, 0, spread), log = TRUE)
write_cases(list(
  typical = normal_row(0.5, 1000, 0.2),
  many_draws = normal_row(2, 4000, 0.3),
  outlier = normal_row(6, 500, 0.7),
  wild = normal_row(30, 300, 6),
  nearly_constant = normal_row(1, 200, 0.001),
  bounded_ratios = -log(runif(400)),
  far_from_zero = normal_row(1, 200, 1) - 2000,
  ties = round(normal_row(2, 300, 0.5), 1),
  tied_quartile = c(rep(-1, 95), -2 - runif(5)),
  constant_tail = c(rep(-3, 40), -runif(60)),
  constant = rep(-1.5, 50),
  draws_21 = normal_row(1, 21, 0.5),
  draws_20 = normal_row(1, 20, 0.5)
), "loglik.json", function(x) {
  smoothed <- loo::psis(-x, r_eff = 1)
  elpd <- matrixStats::logSumExp(weights(smoothed) + x)
  waic <- loo::waic(x)$pointwise
  cpo <- log(nrow(x)) - matrixStats::logSumExp(-x)
  c(elpd, loo::pareto_k_values(smoothed), waic[, "elpd_waic"], waic[, "p_waic"], cpo)
})
