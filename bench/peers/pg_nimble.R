# DP mixture of projected Gammas in NIMBLE (closed-form kernel), the paper's priors.
# crp: dCRP with 15 slots; stick: stick-breaking truncated at 10.  NIMBLE's default samplers.
# Usage: Rscript pg_nimble.R CSV [crp|stick] [FIRST_SEED] [CPU_SECONDS] [CHAINS]
# Prints one line per chain (compiling once).  Needs: nimble, posterior.
source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "common.R"))
suppressMessages(library(nimble))
nimbleOptions(verbose = FALSE, MCMCprogressBar = FALSE)
theta <- read.csv(arg(1, ""))$theta
form <- arg(2, "crp")
first <- arg(3, 1)
budget <- arg(4, 50)
chains <- arg(5, 1)
n <- length(theta)
L <- if (form == "crp") 15 else 10

dPG <- nimbleFunction(run = function(x = double(0), a1 = double(0), a2 = double(0), b = double(0),
                                     log = integer(0, default = 0)) {
  returnType(double(0))
  co <- cos(x)
  si <- sin(x)
  lp <- lgamma(a1 + a2) - lgamma(a1) - lgamma(a2) + a2 * log(b) +
    (a1 - 1) * log(co) + (a2 - 1) * log(si) - (a1 + a2) * log(co + b * si)
  if (log) return(lp) else return(exp(lp))
})
rPG <- nimbleFunction(run = function(n = integer(0), a1 = double(0), a2 = double(0), b = double(0)) {
  returnType(double(0))
  return(atan(rgamma(1, a2, rate = b) / rgamma(1, a1, rate = 1)))
})
crp <- form == "crp"
code <- nimbleCode({
  for (i in 1:n) theta[i] ~ dPG(a1[z[i]], a2[z[i]], b[z[i]])
  for (h in 1:L) {
    a1[h] ~ dgamma(1, 0.05)
    a2[h] ~ dgamma(1, 0.05)
    b[h] ~ dgamma(1, 0.05)
  }
  M ~ dgamma(2, 8)
  if (crp) {
    z[1:n] ~ dCRP(M, size = n)
  } else {
    for (i in 1:n) z[i] ~ dcat(w[1:L])
    # e = -log(1 - v) ~ Exp(M) is v ~ Beta(1, M) without an infinite density when v rounds to 1.
    for (h in 1:(L - 1)) {
      e[h] ~ dexp(M)
      v[h] <- 1 - exp(-e[h])
    }
    w[1:L] <- stick_breaking(v[1:(L - 1)])
  }
})
inits <- function() pg_inits(theta, L)[c("z", "a1", "a2", "b", "M", if (!crp) "e")]

start <- cpu()
invisible(capture.output(suppressMessages({
  model <- nimbleModel(code, list(n = n, L = L), list(theta = theta), inits())
  conf <- configureMCMC(model, monitors = c("M", "z", "a1", "a2", "b", if (!crp) "w"))
  built <- compileNimble(model, mcmc = buildMCMC(conf))
})))
setup <- cpu() - start
message("samplers: ", toString(unique(sapply(conf$getSamplers(), `[[`, "name"))))

for (seed in first + seq_len(chains) - 1) {
  set.seed(seed)
  built$model$setInits(inits())
  built$model$calculate()
  built$mcmc$run(1)
  step <- function() {
    built$mcmc$run(500, reset = FALSE, resetMV = TRUE)
    as.matrix(built$mcmc$mvSamples)
  }
  run_for(.2 * budget, step)
  kept <- run_for(.8 * budget, step)
  draws <- do.call(rbind, lapply(kept$out, function(s) {
    get <- function(name) s[, startsWith(colnames(s), paste0(name, "["))]
    counts <- t(apply(get("z"), 1, tabulate, L))
    # The CRP has no weights: draw Dirichlet(counts, M) and drop the unoccupied remainder (about M/n).
    g <- matrix(rgamma(length(counts), counts), nrow(s))
    w <- if (crp) g / (rowSums(g) + rgamma(nrow(s), s[, "M"])) else get("w")
    cbind(s[, "M"], counts, w, get("a1"), get("a2"), get("b"))
  }))
  report_pg(paste0("nimble-", form), seed, draws, kept$cpu, setup)
}
