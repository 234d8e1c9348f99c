"""scikit-learn's variational DP mixture on standardised data: 10 components, otherwise the defaults.

Usage: python3 gauss_sklearn.py CSV [SEED] [MAX_ITER]
Needs (Debian): python3-sklearn, python3-pandas.  CPU time covers fit_predict (k-means start included).
"""

import json
import os
import sys
import time
import warnings

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
import numpy as np
import pandas as pd
import sklearn
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import BayesianGaussianMixture

warnings.simplefilter("ignore")
seed, max_iter = [int(a) for a in sys.argv[2:]] + [1, 100][len(sys.argv) - 2 :]
d = pd.read_csv(sys.argv[1])
x = d.drop(columns=["group", "label"], errors="ignore").values
x = (x - x.mean(0)) / x.std(0, ddof=1)
m = BayesianGaussianMixture(n_components=10, max_iter=max_iter, random_state=seed)
start = time.process_time()
z = m.fit_predict(x)
cpu = time.process_time() - start
print(
    json.dumps(
        {
            "peer": "sklearn-" + sklearn.__version__,
            "n": len(x),
            "seed": seed,
            "cpu_s": round(cpu, 3),
            "iters": m.n_iter_,
            "converged": bool(m.converged_),
            "K": len(np.unique(z)),
            "K_over_1pct": int((m.weights_ > 0.01).sum()),
            "ari": round(adjusted_rand_score(d["label"], z), 4),
        }
    )
)
