"""`selinf-sym table`."""

from typing import Annotated, Any

import typer

from .output import Destination, FormatOption, OutputOption, StandaloneOption


def _values(name: str, help: str) -> Any:
    return typer.Option(f"--{name}", metavar="VALUES", help=help)


def table(
    kind: Annotated[str, typer.Argument(help="radial, angular, jacobi, ball or radius.")],
    m: Annotated[
        str | None, _values("m", "Order of a radial, angular or ball rule, or of the cubature.")
    ] = None,
    k: Annotated[str | None, _values("k", "Dimension: the number of selected items.")] = None,
    h: Annotated[str | None, _values("h", "Radius of a radial or ball rule. [default: 1]")] = None,
    nu: Annotated[str | None, _values("nu", "Power of the sine in an angular rule.")] = None,
    n: Annotated[str | None, _values("n", "Number of nodes of a Jacobi rule.")] = None,
    alpha: Annotated[
        str | None,
        _values("alpha", "Jacobi: the power of 1 - x [default: 0]. Radius: 1 - coverage [default: 0.05]."),
    ] = None,
    beta: Annotated[str | None, _values("beta", "Jacobi: the power of 1 + x. [default: 0]")] = None,
    p: Annotated[str | None, _values("p", "Radius: the number of items.")] = None,
    method: Annotated[
        str | None,
        _values(
            "method",
            "Radius: proved, matching, any_selection or cube; for study, attained, tied, cubature or naive. "
            "[default: proved]",
        ),
    ] = None,
    select: Annotated[
        str | None, _values("select", "Radius: largest, smallest or absolute. [default: largest]")
    ] = None,
    df: Annotated[str | None, _values("df", "Radius: degrees of freedom of an estimated variance.")] = None,
    digits: Annotated[
        int | None, typer.Option(help="Significant digits, correctly rounded. [default: 15; for radii, 8]")
    ] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Write a rule as algebraic numbers.")] = False,
    format: FormatOption = None,
    output: OutputOption = None,
    standalone: StandaloneOption = False,
) -> None:
    """Write a table of quadrature rules or of radii.

    VALUES is a value, a list or a range, such as 3/2, 10,50 or 0..3. The table runs through all combinations.

    \b
    selinf-sym table radial --m 0..3 --k 2 --exact
    selinf-sym table angular --m 1 --nu 1..6 --digits 50
    selinf-sym table jacobi --n 20 --alpha 0 --beta 3/2 -o rule.csv
    selinf-sym table ball --m 1 --k 3
    selinf-sym table radius --p 10,50 --k 2,5
    """
    destination = Destination(format, output, standalone)

    from .. import tables

    rule = {"m": m, "k": k, "h": h, "nu": nu, "n": n, "alpha": alpha, "beta": beta}
    radius = {"p": p, "method": method, "select": select, "df": df}
    destination.write(tables.table(kind, digits=digits, exact=exact, progress=None, **rule, **radius))
