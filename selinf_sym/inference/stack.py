"""The errors of many contests of one size, as one batch with a row for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._validate import Floats, Indices
from ..data.noise import ROUNDING, Noise


@dataclass(frozen=True, eq=False)
class Stack(Noise):
    """Errors whose arrays have a leading axis. The `rows` have one `form`, and no covariance."""

    rows: Sequence[Noise] = ()

    @classmethod
    def of(cls, rows: Sequence[Noise]) -> "Stack":
        def stacked(name: str) -> Any:
            return None if getattr(rows[0], name) is None else np.array([getattr(row, name) for row in rows])

        arrays = {name: stacked(name) for name in ("se", "arms", "shared", "uncentred")}
        return cls(**arrays, df=rows[0].df, law=rows[0].law, rows=rows)

    @staticmethod
    def form(noise: Noise) -> Any:
        """Return what the errors in one stack have in common. Those with a covariance stand alone."""
        if noise.cov is not None:
            return id(noise)
        return noise.se.size, noise.independent, noise.arms is None, noise.nearly_normal

    @property
    def independent(self) -> bool:
        return self.rows[0].independent

    @property
    def own(self) -> Floats:
        return self.se if self.arms is None else self.arms[:, :-1]

    @cached_property
    def equal(self) -> bool:
        return bool(np.all(np.ptp(self.se, axis=1) <= ROUNDING * self.se[:, 0]))

    def assumptions(self, *args: Any, **options: Any) -> str:
        return self.rows[0].assumptions(*args, **options)

    def slopes(self, index: Any) -> Floats:
        return self._by_row("slopes", index)

    def z_scores(self, x: Floats) -> Floats:
        return x / self.se if self.normal else self._by_row("z_scores", x)

    def limits(self, y: Floats, index: Indices, below: Any, above: Any) -> tuple[Floats, Floats]:
        if self.normal:
            se = np.take_along_axis(self.se, index, -1)
            return y - below * se, y + above * se
        return tuple(self._by_row("limits", y, index, below, above).swapaxes(0, 1))

    def _by_row(self, name: str, *arrays: Any) -> Floats:
        parts = zip(self.rows, *np.broadcast_arrays(*arrays), strict=True)
        return np.array([getattr(row, name)(*arguments) for row, *arguments in parts])
