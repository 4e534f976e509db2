"""`table`: check the request, then run a rule or the radius through a grid of parameters."""

from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from .. import _validate
from ..quadrature.parameters import real
from ..render import Formula, Number, Table, progress_bar
from .certified import LONGER_NOTE, certified_columns
from .grid import cases, whole
from .rules import FAMILIES, Rules, rule_columns

KINDS = (*FAMILIES, "radius")
DEFAULT_DIGITS = 15
# A ball rule with this many values takes up to 11 s and 1 GB to compute and write.
MAX_VALUES = 2 * 10**6
MAX_DIGITS_IN_ALL = 10**8
# What an exact value counts for against that limit: about its length in the largest rule.
EXACT_DIGITS = 5000
_LEAST = {"m": 0, "k": 1, "nu": 0, "n": 1}


@_validate.public
def table(
    kind: str,
    *,
    digits: int | None = None,
    exact: bool = False,
    progress: bool | None = False,
    **parameters: Any,
) -> Table:
    """Return a table of quadrature rules or of radii.

    Parameters
    ----------
    kind : {"radial", "angular", "jacobi", "gauss", "ball", "radius"}
    digits : int, optional
        Significant digits, each value correctly rounded with a proved tie going to the even digit. Rules have
        15 by default. Radii have at most 8, and fewer where their accuracy leaves the last in doubt.
    exact : bool
        Give a rule's values as algebraic numbers. k, nu and h may then be symbols, such as ``k="k"``.
    progress : bool or None
        Show a progress bar on standard error; None shows it only on a terminal.
    **parameters
        For radial and ball: m, k, h=1. For angular: m, nu. For jacobi: n, alpha=0, beta=0. For radius:
        p, k, and the options of `radius`. Each is a value, an iterable, or a string such as "0..3,8" or
        "3/2". The table runs through all their combinations. For gauss: n, and either weight and limits or
        moments, as for `gauss_rule`. Jacobi and gauss tables take that function's kind as `rule`, and `end`.

    Returns
    -------
    Table
        It displays itself and has ``to_frame``, ``to_csv``, ``to_json``, ``to_latex``,
        ``to_c`` and ``to_fortran``.

    Examples
    --------
    >>> print(table("jacobi", n=2, digits=20).to_csv(), end="")
    n,alpha,beta,i,node,weight
    2,0,0,1,-0.57735026918962576451,1.0000000000000000000
    2,0,0,2,0.57735026918962576451,1.0000000000000000000
    """
    if _validate.choice("kind", kind, KINDS) == "radius":
        if exact:
            raise ValueError("a radius has no exact form: ask for digits instead.")
        # Rules need not wait for SciPy, which the radii load.
        from .radii import DEFAULTS, PARAMETERS, radius_table

        return radius_table(_complete(kind, PARAMETERS, DEFAULTS, parameters), digits, progress)
    if exact and digits is not None:
        raise ValueError("ask for digits or for exact values, not both.")
    if not exact:
        digits = _validate.integer(
            "digits", DEFAULT_DIGITS if digits is None else digits, 1, _validate.MAX_DIGITS
        )
    family = FAMILIES[kind]
    names, defaults = family.parameters + family.options, {**family.defaults, **dict.fromkeys(family.options)}
    given = _complete(kind, names, defaults, parameters)
    options = {name: value for name in family.options if (value := given.pop(name)) is not None}
    return _rule_table(Rules(kind, options), cases(given), digits, progress)


def _complete(
    kind: str, names: tuple[str, ...], defaults: Mapping[str, Any], parameters: dict[str, Any]
) -> dict[str, Any]:
    """Return all of a kind's parameters in their order."""
    given = {**defaults, **{name: value for name, value in parameters.items() if value is not None}}
    if foreign := [name for name in given if name not in names]:
        raise TypeError(f"a {kind} table takes {', '.join(names)}; it has no {foreign[0]}.")
    if missing := [name for name in names if name not in given]:
        raise TypeError(f"a {kind} table needs {' and '.join(missing)}.")
    return {name: given[name] for name in names}


def _parameter(name: str, value: Any, symbols: bool) -> Any:
    if symbols and name in ("k", "nu", "h") and str(value) == name:
        from .exact import symbol

        return symbol(name)
    return whole(name, value, _LEAST[name]) if name in _LEAST else real(name, value)


def _parameter_cell(given: Any, value: Any) -> Any:
    """Show a parameter exactly: as a decimal if it was given as one, or else as a fraction."""
    if not isinstance(value, int | Fraction):
        from .exact import ExactWriter

        return ExactWriter().cell(value)
    if value.denominator == 1 and abs(value.numerator) < 10**15:
        return int(value)
    if isinstance(given, str | float | Decimal) and not set(str(given)) & set("/(*^"):
        return Number(f"{Decimal(given):g}")
    return Formula(str(value), str(value))


def _check_size(kind: str, grid: list[dict[str, Any]], rows: int, digits: int | None) -> None:
    dimension = max(case["k"] for case in grid) if kind == "ball" else 1
    columns = dimension + 1 + (kind == "radial")
    limit = min(MAX_VALUES, MAX_DIGITS_IN_ALL // (digits or EXACT_DIGITS))
    if rows * columns > limit:
        accuracy = f"values of {digits} digits" if digits else "exact values"
        raise ValueError(
            f"this table is past the limit of {limit} {accuracy}: ask for fewer or smaller rules."
        )


def _rule_table(rules: Rules, grid: list[dict[str, Any]], digits: int | None, progress: bool | None) -> Table:
    kind, longer = rules.kind, False
    symbols = digits is None and kind != "ball"
    checked = [{name: _parameter(name, value, symbols) for name, value in case.items()} for case in grid]
    sizes = [rules.size(case) for case in checked]
    _check_size(kind, checked, sum(sizes), digits)
    if digits is None:
        from .. import symbolic
        from .exact import ExactWriter

        writer = ExactWriter()
    blocks: dict[int, dict[str, Any]] = {}
    with progress_bar(rules.title, sum(size**2 for size in sizes), progress) as advance:
        # The largest rule goes first, so that one past its own limit is refused at once.
        for at in sorted(range(len(grid)), key=sizes.__getitem__, reverse=True):
            case, size = checked[at], sizes[at]
            fixed = {name: [_parameter_cell(grid[at][name], value)] * size for name, value in case.items()}
            if digits:
                values, extra = certified_columns(rules, case, digits)
                longer |= extra
            else:
                values = writer.columns(rule_columns(kind, rules.make(symbolic, case)))
            blocks[at] = {**fixed, "j" if kind == "radial" else "i": range(1, size + 1), **values}
            advance(size**2)
    # Ball rules of several dimensions leave some coordinates blank.
    columns = {
        name: [cell for at, size in enumerate(sizes) for cell in blocks[at].get(name) or [None] * size]
        for name in max(blocks.values(), key=len)
    }
    if digits is None:
        return Table(columns, f"{rules.title}, exact", [*rules.notes(), *writer.notes()])
    return Table(
        columns,
        f"{rules.title}, correctly rounded to {digits} significant digits",
        rules.notes() + [LONGER_NOTE] * longer,
    )
