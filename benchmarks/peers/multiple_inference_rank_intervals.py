"""Time multiple-inference's simultaneous rank intervals."""

import json
import sys
import time
from importlib import import_module

import numpy as np

confidence_set = import_module("multiple_inference.confidence_set")
job = json.load(sys.stdin)

start = time.perf_counter()
model = confidence_set.SimultaneousRanking(np.array(job["x"]), np.diag(np.square(job["se"])))
limits = model.fit().conf_int(0.05)
print(json.dumps({"seconds": time.perf_counter() - start, "result": np.transpose(limits).tolist()}))
