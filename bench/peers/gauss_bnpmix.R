# Gaussian DP mixture in BNPmix with the NIW prior of `--prior paper` (m0 = 0, k0 = 0.1, nu0 = d + 2, Psi0 = I),
# concentration fixed at 1, no density evaluation.  The first 20% of iterations are discarded; the
# CPU time is pro-rated to the kept ones.  ari is the mean over 50 evenly spaced kept draws.
# Usage: Rscript gauss_bnpmix.R CSV [MAR|SLI|ICS] [SEED] [ITERATIONS]
# Needs: BNPmix, r-cran-mclust, r-cran-posterior.
source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "common.R"))
suppressMessages(library(BNPmix))
d <- read_gaussian(arg(1, ""))
method <- arg(2, "MAR")
seed <- arg(3, 1)
iters <- arg(4, 1000)
p <- ncol(d$x)
set.seed(seed)
start <- cpu()
fit <- PYdensity(d$x,
  mcmc = list(niter = iters, nburn = iters %/% 5, method = method, model = "LS", hyper = FALSE, print_message = FALSE),
  prior = list(strength = 1, discount = 0, m0 = rep(0, p), k0 = .1, n0 = p + 2, Sigma0 = diag(p)),
  output = list(out_type = "CLUST"))
seconds <- cpu() - start
K <- apply(fit$clust, 1, function(z) length(unique(z)))
ari <- apply(fit$clust[round(seq(1, length(K), length.out = 50)), ], 1, mclust::adjustedRandIndex, d$label)
emit(peer = paste0("bnpmix-", method), n = nrow(d$x), seed = seed, iters = iters, cpu_s = seconds,
     iters_per_s = iters / seconds, ess_K = ess(K), ess_K_per_s = ess(K) / (.8 * seconds),
     K_mean = mean(K), K = shares(K), ari = mean(ari), ari_last = ari[50])
