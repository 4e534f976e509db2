"""Which methods apply to a problem, and the laws behind each."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .. import _validate
from .closed import Chi, Cube, Largest
from .inversion import Inverted
from .law import LengthLaw
from .threshold import TopSum
from .variance import Studentised

GUARANTEED = ("proved", "matching", "any_selection", "cube")
METHODS = (*GUARANTEED, "attained", "tied", "cubature", "naive")

MAX_P = 10**9
MAX_K = 10**4
# `attained` solves k problems, and takes seconds here.
MAX_K_ATTAINED = 1000
# Beyond this the estimate of the variance moves no radius by 1e-10.
KNOWN_VARIANCE_DF = 1e17


def valid_methods(select: str = "largest", equal_se: bool = True) -> tuple[str, ...]:
    """Return the methods whose assumptions hold for this selection and these standard errors.

    Only those in `GUARANTEED` promise their coverage. All assume independent errors.

    >>> valid_methods("absolute")
    ('proved', 'any_selection', 'naive')
    """
    signed = _validate.choice("select", select, _validate.SELECTIONS) != "absolute"
    return METHODS if signed and equal_se else ("proved", "any_selection", "naive")


@dataclass(frozen=True)
class TopK:
    """The selection of k out of p, and the degrees of freedom of the variance if it is estimated."""

    p: int
    k: int
    df: float | None

    @classmethod
    def checked(cls, p: Any, k: float, df: Any) -> "TopK":
        """Return the contest for a caller's arguments."""
        p, k = _validate.integer("p", p, 1, MAX_P), _validate.integer("k", k, 1, MAX_K)
        if k > p:
            raise ValueError(f"k must be at most p, got k = {k} and p = {p}.")
        if df is not None:
            df = _validate.scalar("df", _validate.floats("df", df))
            if df < 1:
                raise ValueError(f"df must be at least 1, or None for a known variance; got {df}.")
        return cls(p, k, df if df is not None and df < KNOWN_VARIANCE_DF else None)

    def proofs(self, methods: tuple[str, ...]) -> tuple[str, ...]:
        """Return those of the valid `methods` that can give the smallest proved radius."""
        signed = "matching" in methods
        if self.k >= self.p - signed:
            return ("naive",)
        if not signed:
            return ("any_selection",)
        return ("cube",) if self.k == 1 else ("matching", "cube")

    def laws(self, method: str) -> Iterator[LengthLaw]:
        """Yield the laws of which a method takes the worst. Only `attained` has more than one."""
        p, k = self.p, self.k
        if method == "cube" or (k == 1 and method in ("tied", "attained")):
            yield self.studentised(Cube(p, k))
        elif method == "naive" or k == p:
            yield self.studentised(Chi(k))
        elif method == "any_selection" and k == 1:
            yield self.studentised(Largest(p))
        elif method == "attained":
            if k > MAX_K_ATTAINED:
                raise ValueError(f"k = {k} is past the limit of {MAX_K_ATTAINED} for the method 'attained'.")
            for leaders in range(k):
                yield self.studentised(Inverted(TopSum(p, k, leaders=leaders)))
        else:
            two_sided = {"tied": 0, "matching": k, "any_selection": p}[method]
            yield self.studentised(Inverted(TopSum(p, k, two_sided)))

    def studentised(self, law: LengthLaw, limit: float = 1) -> LengthLaw:
        """Return `law` in units of the estimated standard error, if it is estimated."""
        return law if self.df is None else Studentised(law, self.df, limit)
