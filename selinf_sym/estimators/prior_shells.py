"""Find where a prior may have a shell that is too thin for any grid, from the steps of its own formula.

A shell at the radius c is written with something like r - c, log(r) - log(c) or r > c. That changes its sign
at c however thin the shell is, and a change of sign is seen on any grid.
"""

from collections.abc import Callable

import numpy as np

from .._validate import Floats

_SIGNED = {np.add, np.subtract, np.less, np.less_equal, np.greater, np.greater_equal}
# A change of sign is narrowed down to neighbouring floats, by this many rounds of this many parts.
ROUNDS, PARTS = 7, 256
# A formula with more changes than this is taken to oscillate.
MAX_CHANGES = 200


def _signs_change(log_prior: Callable[[Floats], Floats], r: Floats) -> np.ndarray:
    """Tell for each two neighbours in a row of radii whether a sum or a comparison differs between them."""
    changes = np.zeros(r.size - 1, bool)

    class Watched(np.ndarray):
        def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: object, **options: object) -> object:
            if isinstance(out := options.get("out"), tuple):
                options["out"] = tuple(map(np.asarray, out))
            plain = (np.asarray(x) if isinstance(x, Watched) else x for x in inputs)
            result = getattr(ufunc, method)(*plain, **options)
            if not isinstance(result, np.ndarray):
                return result
            if ufunc in _SIGNED and r.size in result.shape:
                signs = np.moveaxis(result > 0, result.shape.index(r.size), 0).reshape(r.size, -1)
                changes[:] |= (signs[1:] != signs[:-1]).any(axis=1)
            return result.view(Watched)

    log_prior(r.ravel().view(Watched))
    return np.append(changes, False).reshape(r.shape)[:, :-1]


def turning_radii(log_prior: Callable[[Floats], Floats], radii: Floats) -> Floats:
    """Return the floats on both sides of each place among ascending radii where a step changes its sign."""
    rows = radii[None]
    for _ in range(ROUNDS):
        changes = _signs_change(log_prior, rows)
        if not 0 < changes.sum() <= MAX_CHANGES:
            return np.empty(0)
        ends = rows[:, :-1][changes], rows[:, 1:][changes]
        rows = np.linspace(*ends, PARTS, axis=1)
    return np.unique(ends)
