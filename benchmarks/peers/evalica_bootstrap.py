"""evalica's Bradley-Terry strengths with 1000 bootstrap draws, for the votes on standard input."""

import json
import math
import sys
import time

import evalica

first, second, outcome = json.load(sys.stdin)
winners = [{1: evalica.Winner.X, 0: evalica.Winner.Y, 0.5: evalica.Winner.Draw}[it] for it in outcome]
start = time.perf_counter()
found = evalica.bootstrap(
    evalica.bradley_terry,
    first,
    second,
    winners,
    n_resamples=1000,
    bootstrap_method="percentile",
    random_state=0,
)
seconds = time.perf_counter() - start
print(json.dumps({"seconds": seconds, "result": [math.log(it) for it in found.result.scores.sort_index()]}))
