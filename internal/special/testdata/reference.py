"""Prints reference.json. From internal/special, with mpmath installed:

    python3 testdata/reference.py > testdata/reference.json

Each row is a function's arguments and then its value, computed with 50 digits.
"""
import json
import math

import mpmath as mp

mp.mp.dps = 50


def beta_lower(a, b, logit):
    """The log of the lower tail, by quadrature of the density of the logit."""
    def log_density(t):
        return -a * mp.log1p(mp.exp(-t)) - b * mp.log1p(mp.exp(t))
    peak = min(logit, mp.log(a / b))
    top = log_density(peak)
    z = 1 / (1 + mp.exp(-peak))
    width = 1 / (1 + abs(a - (a + b) * z) + mp.sqrt((a + b) * z * (1 - z)))
    right = [peak + width * 2**k for k in range(-1, 60) if peak + width * 2**k < logit]
    cuts = [peak] + right + ([logit] if logit > peak else [])
    step = width / 2
    while log_density(cuts[0]) > top - 80:
        cuts.insert(0, peak - step)
        step *= 2
    with mp.workdps(35):
        area = mp.quad(lambda t: mp.exp(log_density(t) - top), cuts, method="gauss-legendre")
    return top + mp.log(area) - log_beta(a, b)


def log_beta(a, b):
    return mp.loggamma(a) + mp.loggamma(b) - mp.loggamma(a + b)


def beta_tail(a, b, logit):
    if logit > mp.log((a + 1) / (b + 1)):
        return beta_lower(b, a, -logit)
    return beta_lower(a, b, logit)


def psi(t):
    return mp.npdf(t) + t * mp.ncdf(t)


positive = [1e-150, 1e-12, 1e-4, 0.1, 0.49, 0.5, 0.51, 0.9, 1 - 1e-9, 1, 1 + 1e-9, 1.3, 1.49, 1.5, 1.8, 2,
            2 + 1e-7, 2.5, 2.51, 3, 4.4, 6.5, 8.25, 9.999, 10, 10.5, 19.99, 20, 33, 171.7, 1e3, 1e6, 1e12, 1e20]
real = [-1e6, -1e3, -100, -38, -30.1, -29.9, -15, -8, -5, -4.01, -3.99, -2, -0.5, 0, 0.3, 2, 5, 8.29, 8.31, 20, 1e6]
shapes = [1e-4, 0.3, 1, 7.5, 120, 3e4, 1e9]
betas = [(a, b, math.log((a + 1) / (b + 1)) + z * math.sqrt(1 / (a + 1) + 1 / (b + 1)))
         for a in shapes for b in shapes if a <= b for z in (-600, -6, -0.01, 0.02, 1.5, 40)]
functions = {
    "Lgamma": (mp.loggamma, zip(positive + [5e-324])),
    "Digamma": (mp.digamma, zip(positive)),
    "Trigamma": (lambda x: mp.polygamma(1, x), zip(positive)),
    "LogRising": (lambda x, n: mp.loggamma(x + n) - mp.loggamma(x),
                  [(0.5, 3), (12, 1), (40, -35), (40, -15), (1e3, 0.5), (1e12, 1e5), (1e15, -3)]),
    "LogI0Scaled": (lambda x: mp.log(mp.besseli(0, x)) - x, zip([0] + positive)),
    "BesselRatio": (lambda x: mp.besseli(1, x) / mp.besseli(0, x), zip([0] + positive)),
    "LogNormalCDF": (lambda x: mp.log(mp.ncdf(x)) if x < 0 else mp.log1p(-mp.ncdf(-x)), zip(real)),
    "LogPsi": (lambda t: mp.log(psi(t)), zip(real)),
    "PsiSlope": (lambda t: mp.ncdf(t) / psi(t), zip(real)),
    "LogBetaTail": (beta_tail, betas),
}
blocks = []
for name, (f, cases) in functions.items():
    rows = [json.dumps([*args, float(f(*map(mp.mpf, args)))]) for args in cases]
    blocks.append(f'"{name}": [\n' + ",\n".join(rows) + "\n]")
print("{\n" + ",\n".join(blocks) + "\n}")
