"""The errors of many contests of one size, as one batch with a row for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._validate import Floats, Indices
from ..data import Estimates
from ..data.noise import ROUNDING, Noise


@dataclass(frozen=True, eq=False)
class Stack(Noise):
    """Errors whose arrays have a leading axis. A `law` numbers the items of all the `rows` in turn."""

    rows: Sequence[Noise] = ()

    @classmethod
    def of(cls, members: Sequence[Estimates], data: Estimates) -> "Stack":
        """Return the errors of contests of one `form`, which were split from `data`."""
        rows, law = [member.noise for member in members], data.noise.law

        def stacked(name: str) -> Any:
            return None if getattr(rows[0], name) is None else np.array([getattr(row, name) for row in rows])

        if law is not None:
            assert data.groups is not None
            order = np.argsort(data.index)
            kept = order[
                data.index.searchsorted(np.concatenate([each.index for each in members]), sorter=order)
            ]
            controls = data.groups.controls
            law = (
                law.subset(kept) if controls is None else law.against(controls[data.groups.codes[kept]], kept)
            )
        arrays = {name: stacked(name) for name in ("se", "arms", "shared", "uncentred")}
        return cls(**arrays, df=data.noise.df, law=law, rows=rows)

    @staticmethod
    def form(noise: Noise, data: Estimates) -> Any:
        """Return what the errors of the contests in one stack have in common. Some must stand alone."""
        if noise.cov is not None or not (noise.normal or (data.noise.independent and not data.versus_mean)):
            return id(noise)
        return noise.se.size, noise.independent, noise.arms is None, noise.nearly_normal and noise.steady_z

    @property
    def independent(self) -> bool:
        return self.rows[0].independent

    @property
    def own(self) -> Floats:
        return self.se if self.arms is None else self.arms[:, :-1]

    @cached_property
    def equal(self) -> bool:
        return bool(np.all(np.ptp(self.se, axis=1) <= ROUNDING * self.se[:, 0]))

    @property
    def nearly_normal(self) -> bool:
        return self.rows[0].nearly_normal

    @property
    def steady_z(self) -> float:
        return self.rows[0].steady_z

    def slopes(self, index: Any) -> Floats:
        return np.array([row.slopes(items) for row, items in zip(self.rows, index, strict=True)])

    def z_scores(self, x: Floats) -> Floats:
        return self._flat.z_scores(x.ravel()).reshape(x.shape)

    def limits(self, y: Floats, index: Indices, below: Any, above: Any) -> tuple[Floats, Floats]:
        return self._flat.limits(
            y, index + np.arange(0, self.se.size, self.se.shape[1])[:, None], below, above
        )

    @cached_property
    def _flat(self) -> Noise:
        return Noise(self.se.ravel(), law=self.law)
