"""The work that one element may take, in seconds of its own thread's processor time."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

SECONDS = 4.0

_DEADLINE = ContextVar("deadline", default=math.inf)


class OverBudget(ArithmeticError):
    """The work has taken, or is about to take, more than its budget."""


@contextmanager
def budget() -> Iterator[None]:
    """Start the clock. Outside such a block there is no limit."""
    token = _DEADLINE.set(time.thread_time() + SECONDS)
    try:
        yield
    finally:
        _DEADLINE.reset(token)


def afford(seconds: float = 0) -> None:
    """Raise OverBudget unless that much time is left. A call into FLINT cannot be stopped once it runs."""
    if time.thread_time() + seconds > _DEADLINE.get():
        raise OverBudget
