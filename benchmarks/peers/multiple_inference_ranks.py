"""Time multiple-inference on a few ranks, and scale that to all of them. Its set-up is counted once."""

import json
import sys
import time
from importlib import import_module

import numpy as np

rank_condition = import_module("multiple_inference.rank_condition")
job = json.load(sys.stdin)
x = np.array(job["x"])
order = np.argsort(-x)

start = time.perf_counter()
model = rank_condition.RankCondition(x, np.eye(x.size))
ready = time.perf_counter()
limits = [
    model.get_marginal_distribution(int(order[rank - 1]), beta=job["beta"]).ppf(
        [job["tail"], 0.5, 1 - job["tail"]]
    )
    for rank in job["ranks"]
]
seconds = ready - start + (time.perf_counter() - ready) * x.size / len(limits)
print(json.dumps({"seconds": seconds, "result": np.transpose(limits).tolist()}))
