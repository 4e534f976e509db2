"""Running numbered chunks, here or on an executor, with results in order and few tasks pending."""

from collections import deque
from collections.abc import Callable, Generator
from typing import Any, TypeVar

Result = TypeVar("Result")

# Enough to keep a cluster of some hundred workers busy.
MAX_PENDING = 512
# Each pending task holds a copy of the means and standard errors: at most this many means in all.
MAX_PENDING_ITEMS = 2**22
# A chunk takes milliseconds, and a task on a cluster should take a good part of a second.
MAX_CHUNKS_PER_TASK = 64


def run_chunks(
    work: Callable[[int], Result], chunks: int, p: int, executor: Any
) -> Generator[Result, None, None]:
    """Yield `work(0)`, ..., `work(chunks - 1)`, for a problem with p items.

    `executor` is None or has the `submit` of `concurrent.futures`. If a task fails, or the caller stops
    early, those that are pending are cancelled.
    """
    if executor is None:
        yield from map(work, range(chunks))
        return
    most = min(max(MAX_PENDING_ITEMS // p, 4), MAX_PENDING)
    step = min(max(chunks // most, 1), MAX_CHUNKS_PER_TASK)
    pending: deque[Any] = deque()
    try:
        for start in range(0, chunks, step):
            pending.append(executor.submit(_task, work, start, min(start + step, chunks)))
            if len(pending) == most:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def _task(work: Callable[[int], Result], start: int, stop: int) -> list[Result]:
    return [work(chunk) for chunk in range(start, stop)]
