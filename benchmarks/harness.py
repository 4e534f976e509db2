"""What a benchmark declares, and how it is measured."""

import gc
import sys
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

MAX_REPEATS = 200
REPEAT_FOR_SECONDS = 1.0


class NotRun(Exception):
    """A peer could not be installed or started. The message says why."""


@dataclass(frozen=True)
class Measurement:
    """The best time, the result, and the peak of allocated memory where it can be seen."""

    seconds: float
    result: Any
    peak_bytes: int | None = None


@dataclass(frozen=True)
class Comparison:
    """One row of the speed table: a job, done by this library and by a peer.

    `ours` and `theirs` do the job. One that runs in another process times itself and returns a Measurement.
    `error` takes either result to its error against an independent reference. `target` is the least
    ratio wanted of the peer's time to ours.
    """

    job: str
    peer: str
    target: float
    ours: Callable[[], Any]
    theirs: Callable[[], Any]
    error: Callable[[Any], float]


@dataclass(frozen=True)
class Timing:
    """One public call on one size of input, with no peer."""

    call: str
    size: str
    run: Callable[[], Any]


def clear_caches() -> None:
    """Empty every functools cache in the library, and SymPy's."""
    for name, module in list(sys.modules.items()):
        if name.startswith("selinf_sym"):
            for member in vars(module).values():
                if callable(getattr(type(member), "cache_clear", None)):
                    member.cache_clear()
    if "sympy" in sys.modules:
        sys.modules["sympy"].core.cache.clear_cache()


def measure(run: Callable[[], Any]) -> Measurement:
    """Return the best of a second's worth of runs, each with empty caches, and the memory of one more."""
    times: list[float] = []
    gc.collect()
    while len(times) < 2 or (len(times) < MAX_REPEATS and sum(times) < REPEAT_FOR_SECONDS):
        clear_caches()
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
        if isinstance(result, Measurement):
            return result
    clear_caches()
    tracemalloc.start()
    try:
        run()
        return Measurement(min(times), result, tracemalloc.get_traced_memory()[1])
    finally:
        tracemalloc.stop()
