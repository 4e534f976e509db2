"""What the checks share: reading a transcription, evaluating it, and stating a finding."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from sympy.core.function import AppliedUndef

from ..._validate import Floats
from ...symbolic import check_identity
from ..printed import Printed

ALPHA = 0.05
# Two numerical values agree if they are this close, relatively. The quadratures are good to 1e-9 or better.
TOLERANCE = 1e-7


class Agreement(NamedTuple):
    """Whether a transcription agrees (None if that cannot be told), what is right, and why."""

    agrees: bool | None
    derived: str
    evidence: str


class Unreadable(Exception):
    """A transcription has no value as it stands. The message says why."""


Check = Callable[[Printed], Agreement]
CHECKS: dict[str, Check] = {}


def check(function: Check) -> Check:
    """Make a function available to the transcriptions under its name."""
    CHECKS[function.__name__] = function
    return function


def phi(z: sp.Expr) -> sp.Expr:
    """Return the normal density."""
    return sp.exp(-(z**2) / 2) / sp.sqrt(2 * sp.pi)


def Phi(z: sp.Expr) -> sp.Expr:
    """Return the normal distribution function."""
    return (1 + sp.erf(z / sp.sqrt(2))) / 2


def symbol(name: str) -> sp.Symbol:
    """Return the symbol that a letter stands for: an index, a signed quantity, or else a positive one."""
    if name in ("g", "j", "m", "n"):
        return sp.Symbol(name, integer=True, nonnegative=True)
    signed = name in ("e", "pm", "skewness", "t", "theta", "x", "x_i", "y", "N", "J", "dQ")
    return sp.Symbol(name, real=True) if signed else sp.Symbol(name, positive=True)


def symbols(names: str) -> list[sp.Symbol]:
    """Return the symbols for several letters."""
    return list(map(symbol, names.split()))


_SYMPY = (
    "Abs Float Function Integer Integral Min Sum binomial cos exp factorial factorial2 gamma log oo pi rf"
)
_NAMES = {name: getattr(sp, name) for name in [*_SYMPY.split(), "sin", "sqrt"]} | {
    "Symbol": symbol,
    "phi": phi,
    "Phi": Phi,
    "F21": lambda a, b, c, z: sp.hyper([a, b], [c], z),
}


@lru_cache(maxsize=512)
def _parse(text: str) -> sp.Basic:
    parsed = sp.parse_expr(text, global_dict=dict(_NAMES))
    return sp.Tuple(*parsed) if isinstance(parsed, tuple) else parsed


def read(item: Printed, name: str = "", functions: Iterable[str] = ()) -> Any:
    """Return a part of a transcription, by default the last, with the parts that it names written in."""
    parts = {symbol(key): _parse(text) for key, text in item.printed.items()}
    expr = parts.pop(symbol(name or [*item.printed][-1]))
    for _ in parts:
        expr = expr.xreplace(parts)
    for call in expr.atoms(AppliedUndef):
        if call.name not in functions:
            raise Unreadable(f"{call.name} with {len(call.args)} arguments is no known function")
    return expr


def numeric(expr: sp.Basic, names: Iterable[str], **functions: Callable[..., Any]) -> Callable[..., Any]:
    """Return an expression as a SciPy function of the named letters. Nothing of the library's takes part."""
    from scipy.special import hyp2f1

    arguments = [symbol(name) for name in names]
    if unknown := expr.free_symbols - set(arguments):
        raise Unreadable(f"{', '.join(sorted(map(str, unknown)))} has no value there")
    expr = expr.replace(sp.hyper, lambda ap, bq, z: sp.Function("F21")(*ap, *bq, z))
    return sp.lambdify(arguments, expr, [{"F21": hyp2f1, **functions}, "scipy"], docstring_limit=0)


def value(expr: sp.Basic, **point: Any) -> Any:
    """Return an expression's value at a point, which may give functions too."""
    functions = {name: point.pop(name) for name in list(point) if callable(point[name])}
    try:
        with np.errstate(all="ignore", divide="raise"):
            result = numeric(expr, point, **functions)(*point.values())
    except (FloatingPointError, ZeroDivisionError):
        raise Unreadable("it divides by zero") from None
    if not np.isfinite(result).all():
        raise Unreadable("it is not finite")
    return result


def close(printed: Any, derived: Any) -> bool:
    """Return whether two numerical results agree."""
    return bool(np.allclose(printed, derived, rtol=TOLERANCE, atol=0))


def same(printed: sp.Expr, derived: sp.Expr, assume: Any = None) -> bool | None:
    """Return whether two expressions are equal, or None if that is undecided."""
    # With no time limit, a verdict cannot depend on how busy the machine is.
    verdict = check_identity(printed, derived, assume=assume, timeout=None).verdict
    return {"proved": True, "refuted": False}.get(verdict)


def proof(agrees: bool | None, scope: str = "") -> str:
    """Return a sentence on the outcome of `same`."""
    return {
        True: f"It is proved equal{scope}.",
        False: "It is proved to differ.",
        None: "Equality is undecided.",
    }[agrees]


def claimed(item: Printed, **quantities: Any) -> bool:
    """Return whether an item's claim is true in every case computed."""
    return bool(np.all(value(read(item, "claim"), alpha=ALPHA, **quantities)))


def listed(values: Iterable[Any], spec: str = "") -> str:
    """Return values separated by commas."""
    return ", ".join(format(value, spec) for value in values)


def legendre(low: float, high: float, n: int = 48) -> tuple[Floats, Floats]:
    """Return NumPy's Gauss-Legendre rule on an interval, for evidence that is independent of the library."""
    x, w = np.polynomial.legendre.leggauss(n)
    return low + (high - low) * (x + 1) / 2, w * (high - low) / 2
