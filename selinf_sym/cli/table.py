"""`selinf-sym table`."""

from typing import Annotated, Any

import typer

from .output import CaptionOption, Destination, FormatOption, LabelOption, OutputOption, StandaloneOption


def _values(name: str, help: str) -> Any:
    return typer.Option(f"--{name}", metavar="VALUES", help=help)


def table(
    kind: Annotated[str, typer.Argument(help="gauss, jacobi, radial, angular, ball or radius.")],
    m: Annotated[
        str | None, _values("m", "Order of a radial, angular or ball rule, or of the cubature.")
    ] = None,
    k: Annotated[str | None, _values("k", "Dimension: the number of selected items.")] = None,
    h: Annotated[str | None, _values("h", "Radius of a radial or ball rule. [default: 1]")] = None,
    nu: Annotated[str | None, _values("nu", "Power of the sine in an angular rule.")] = None,
    n: Annotated[str | None, _values("n", "Number of nodes of a Gauss or Jacobi rule.")] = None,
    alpha: Annotated[
        str | None,
        _values("alpha", "Jacobi: the power of 1 - x [default: 0]. Radius: 1 - coverage [default: 0.05]."),
    ] = None,
    beta: Annotated[str | None, _values("beta", "Jacobi: the power of 1 + x. [default: 0]")] = None,
    weight: Annotated[
        str | None, typer.Option(metavar="FORMULA", help='Gauss: the weight, in x, such as "exp(-x**2/2)".')
    ] = None,
    limits: Annotated[
        str | None, typer.Option(metavar="A,B", help="Gauss: the ends of the range, such as 0,oo or -pi,pi.")
    ] = None,
    moments: Annotated[
        str | None,
        typer.Option(metavar="LIST", help="Gauss: exact moments in place of a weight: 1,1/2,1/3,1/4."),
    ] = None,
    rule: Annotated[
        str | None,
        typer.Option(
            "--rule",
            "--kind",
            metavar="NAME",
            help="Gauss, Jacobi: gauss, radau, lobatto or kronrod. [default: gauss]",
        ),
    ] = None,
    end: Annotated[
        str | None,
        typer.Option(metavar="SIDE", help="The end that a Radau rule has as a node: left or right."),
    ] = None,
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
    caption: CaptionOption = None,
    label: LabelOption = None,
) -> None:
    """Write a table of quadrature rules or of radii.

    VALUES is a value, a list or a range, such as 3/2, 10,50 or 0..3. The table runs through all combinations.

    \b
    selinf-sym table radial --m 0..3 --k 2 --exact
    selinf-sym table angular --m 1 --nu 1..6 --digits 50
    selinf-sym table jacobi --n 20 --alpha 0 --beta 3/2 -o rule.csv
    selinf-sym table gauss --weight "exp(-x**2/2)" --limits 0,oo --n 20 --digits 50
    selinf-sym table jacobi --n 7 --rule kronrod --digits 17 -o kronrod.h
    selinf-sym table ball --m 1 --k 3
    selinf-sym table radius --p 10,50 --k 2,5
    """
    destination = Destination(format, output, standalone, caption, label)

    from .. import tables

    gauss = {"weight": weight, "limits": limits, "moments": moments, "rule": rule, "end": end}
    sizes = {"m": m, "k": k, "h": h, "nu": nu, "n": n, "alpha": alpha, "beta": beta}
    radius = {"p": p, "method": method, "select": select, "df": df}
    destination.write(
        tables.table(kind, digits=digits, exact=exact, progress=None, **sizes, **gauss, **radius)
    )
