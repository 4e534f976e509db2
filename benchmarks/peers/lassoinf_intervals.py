"""Time lassoinf's intervals, with no randomisation, for a lasso that is already solved."""

import json
import sys
import time
from importlib import import_module

import numpy as np

lassoinf = import_module("lassoinf")
job = json.load(sys.stdin)
gram, scores, kept = (np.array(job[name]) for name in ("gram", "scores", "coefficients"))
free = np.full(scores.size, np.inf)

start = time.perf_counter()
found = lassoinf.LassoInference(
    kept,
    gram @ kept - scores,
    gram,
    np.full(scores.size, job["penalty"]),
    -free,
    free,
    scores,
    gram,
    scalar_noise=0.0,
).summary_
seconds = time.perf_counter() - start
errors = np.sqrt(np.linalg.inv(gram[np.ix_(kept != 0, kept != 0)]).diagonal())
print(json.dumps({"seconds": seconds, "result": ((found.upper_conf - found.lower_conf) / errors).tolist()}))
