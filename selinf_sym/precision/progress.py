"""A progress bar that appears only once a call has proved long."""

import time
from collections.abc import Callable
from contextlib import ExitStack

SHOW_AFTER_SECONDS = 2


class Progress(ExitStack):
    """Counts finished elements up to `total`. The bar shows on a terminal, and goes when the block ends."""

    def __init__(self, total: int) -> None:
        super().__init__()
        self._total, self._done, self._begun = total, 0.0, time.monotonic()
        self._advance: Callable[[float], None] | None = None

    def advance(self, steps: float) -> None:
        self._done += steps
        if self._advance is not None:
            self._advance(steps)
        elif self._done < self._total and time.monotonic() - self._begun > SHOW_AFTER_SECONDS:
            from ..render import progress_bar

            self._advance = self.enter_context(progress_bar("Evaluating", self._total))
            self._advance(self._done)
