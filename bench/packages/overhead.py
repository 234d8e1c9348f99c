"""Times a fit and its table of clusters through the Python package.

Usage: python overhead.py CSV COLUMNS GROUP DRAWS
"""

import sys
import time

import pandas as pd
import stickbreak

path, columns, group, draws = sys.argv[1:]
data, sweeps = pd.read_csv(path, float_precision="round_trip"), int(draws)
start = time.perf_counter()
stickbreak.fit(data, values=columns, group=group or None, warmup=sweeps, draws=sweeps, quiet=True).clusters()
print(time.perf_counter() - start)
