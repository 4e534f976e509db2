"""A kernel's stable forms, derived one by one as calls need them."""

import itertools
from collections.abc import Iterator
from typing import Any

from .._contexts import flint_precision
from .arithmetic import Formula

# The values at a probe only guide the search for a form.
PROBE_BITS = 192


class StableForms:
    """The stable forms of a formula, each derived when an element first gets that far, and their `source`."""

    def __init__(self, *request: Any) -> None:
        self._request = request
        self._found: list[Formula] = []
        self._more: Iterator[tuple[Formula, str]] | None = None
        self._complete = False
        self.source = ""

    def __reduce__(self) -> tuple[Any, ...]:
        return StableForms, self._request

    def __iter__(self) -> Iterator[Formula]:
        for number in itertools.count():
            if number == len(self._found) and not self._complete:
                self._derive(number)
            if number == len(self._found):
                return
            yield self._found[number]

    def _derive(self, number: int) -> None:
        from .stable import derive_forms

        # Setting FLINT's precision takes a lock, so only one thread at a time derives a form.
        with flint_precision(PROBE_BITS):
            if number < len(self._found):
                return
            # An interrupt ends a generator, so the next call starts a new one.
            more, self._more = (
                self._more or itertools.islice(derive_forms(*self._request), number, None),
                None,
            )
            if (found := next(more, None)) is None:
                self._complete = True
            else:
                self._found.append(found[0])
                self._more, self.source = more, f"{self.source}\n\n{found[1]}"
