"""Chapter 3's statements on coverage, against the exact coverage and the library's radii."""

import math
from functools import cache
from typing import Any

import numpy as np
import sympy as sp
from scipy.special import ndtr

from ...bounds import coverage, coverage_bound, radius
from ...symbolic import angular_rule, radial_rule
from ..printed import Printed, load
from .tools import (
    ALPHA,
    Agreement,
    Phi,
    check,
    claimed,
    close,
    legendre,
    listed,
    numeric,
    phi,
    proof,
    read,
    same,
    symbols,
    value,
)

# The tables whose h_app is tried, each with the number of means far ahead of the others, which are tied.
LEADERS = {"table-3.1": 1, "table-3.5": 2, "table-3.8": 3, "table-3.10": 0}
METHODS = {"h_exact": "tied", "h_app": "cubature", "h_crude": "cube", "h_naive": "naive"}


@check
def two_populations(item: Printed) -> Agreement:
    z, gap, h = symbols("t x h")
    integrand = phi(z) * (Phi(z - gap) + Phi(z + gap))
    # The coverage integrates this over [-h, h]: it starts at 0, and its slope is the sum at both ends.
    agrees = same(read(item).subs(h, 0), 0) and same(
        read(item).diff(h), integrand.subs(z, h) + integrand.subs(z, -h)
    )
    gaps, usual = (0, 1, 5), radius(1, 1, method="naive")
    exact = [coverage([0, gap], 1, usual) for gap in gaps]
    return Agreement(
        agrees,
        "coverage = erf(h/sqrt(2))",
        f"{proof(agrees, ' for all means')} For means {listed(gaps)} apart, `coverage` gives "
        f"{listed(exact, '.4f')}.",
    )


def _largest_within(count: sp.Expr, h: sp.Expr) -> sp.Expr:
    """Return the probability that the largest of `count` standard normal values lies in [-h, h]."""
    (z,) = symbols("t")
    return sp.Integral(count * phi(z) * Phi(z) ** (count - 1), (z, -h, h))


@check
def one_selected(item: Printed) -> Agreement:
    agrees = same(read(item), _largest_within(*symbols("p h")))
    p, h = 10, 2.0
    printed, true = value(read(item), p=p, h=h), coverage(np.zeros(p), 1, h)
    return Agreement(
        close(printed, true) and agrees,
        "coverage(zeros(p), 1, h)",
        f"It must be the integral of the density of the largest error. {proof(agrees, ' for every p and h')} "
        f"For p = {p} and h = {h:g} it is {printed:.6f}, and `coverage` at equal means gives {true:.6f}.",
    )


@check
def inscribed_cube(item: Printed) -> Agreement:
    size, selected, half = symbols("p k a")
    cube = _largest_within(sp.S.One, half) ** (selected - 1) * _largest_within(size - selected + 1, half)
    formula = read(item).subs(symbols("h")[0], half * sp.sqrt(selected))
    agrees = same(formula, cube, size >= selected)
    p, k, h = 10, 3, 4.0
    printed, true = value(read(item), p=p, k=k, h=h), coverage_bound(p, k, h, "cube")
    exact = [coverage([np.inf] * j + [0] * (p - j), k, h) for j in range(k)]
    return Agreement(
        close(printed, true) and bool(printed <= min(exact)) and agrees,
        'coverage_bound(p, k, h, "cube")',
        "It must be the cube's coverage with k - 1 means far ahead and the rest equal. "
        f"{proof(agrees, ' for every p, k and h')} "
        f"For p = {p}, k = {k} and h = {h:g} it is {printed:.6f}, and `coverage_bound` gives {true:.6f}. "
        "With 0 to "
        f"{k - 1} means far ahead the coverage is {listed(exact, '.4f')}.",
    )


@cache
def _coverages(p: int, k: int, m: int, h: float, leaders: int) -> dict[str, Any]:
    return {
        "coverage": coverage([np.inf] * leaders + [0] * (p - leaders), k, h),
        "equal_means": coverage([0] * p, k, h),
        "cubature": coverage_bound(p, k, h, "cubature", m=m),
    }


@check
def lower_bound(item: Printed) -> Agreement:
    tables, failures = load(), []
    names = [name for name in ("equal_means", "cubature") if name in item.printed["claim"]]
    for table, leaders in LEADERS.items():
        case, h = tables[table].given, float(tables[table].printed["h_app"])
        found = _coverages(**case, h=h, leaders=leaders)
        if not claimed(item, **found):
            others = "".join(f" ({name.replace('_', ' ')} {found[name]:.4f})" for name in names)
            failures.append(
                f"{found['coverage']:.4f}{others} at ({case['p']}, {case['k']}, {h:g}, {leaders})"
            )
    evidence = (
        f"With j means far ahead and the rest equal, the coverage at (p, k, h, j) is {'; '.join(failures)}."
    )
    return Agreement(
        not failures,
        "equal means are not always the worst case; radius(p, k) is valid for all means",
        evidence if failures else f"It is true in the {len(LEADERS)} cases tried.",
    )


@check
def ball_weights(item: Printed) -> Agreement:
    a, b, c, h, k = symbols("a b c h k")
    m = 1
    # The weights are products, so their sum is the product of the sums.
    sums = {a: 2 * sp.pi, b: sum(angular_rule(m, 1).weights), c: sum(radial_rule(m, 3).c), k: 3}
    total, volume = sp.expand(read(item).subs(sums)), 4 * sp.pi * h**3 / 3
    return Agreement(
        same(total, volume),
        "weight = (h/sqrt(2))**k*a*b*c",
        f"For k = 3 and m = {m} the weights sum to `{total}`. The ball's volume is `{volume}`.",
    )


@check
def equal_means(item: Printed) -> Agreement:
    p, h = 3, 2.34
    # By symmetry, twice the half disc on which the cosine is the smaller.
    (r, across), (angle, around) = legendre(0, h), legendre(math.pi / 4, 5 * math.pi / 4)
    disc = (across * r * np.exp(-(r**2) / 2)) @ ndtr(np.outer(r, np.cos(angle))) ** (p - 2) @ around / math.pi
    printed, true = value(read(item, "coverage"), p=p, k=2, h=h, disc=disc), math.comb(p, 2) * disc
    return Agreement(
        close(printed, true),
        "coverage = binomial(p, 2)/sqrt(2*pi)*Integral(r*phi(r)*Phi(r*Min(cos(t), sin(t)))**(p - 2), (t, 0, "
        "2*pi), (r, 0, h))",
        f"For p = {p} and h = {h}, the radius in the text, it is {printed:.4f}. "
        f"Quadrature gives {true:.4f}, and "
        f"`coverage` {coverage(np.zeros(p), 2, h):.4f}.",
    )


def _first_order(item: Printed) -> sp.Expr:
    """Return a printed cubature for m = 0 and k = 2 as a function of p and h."""
    h, k, node, weight = symbols("h k r_1 c_1")
    rule = radial_rule(0, 2, h)
    return read(item).subs({k: 2, node: rule.nodes[0], weight: rule.c[0]}).doit()


@check
def first_cubature(item: Printed) -> Agreement:
    p, h = 3, 2.0
    printed, true = value(_first_order(item), p=p, h=h), coverage_bound(p, 2, h, "cubature", m=0)
    ratio = printed / value(_first_order(load()["3.47"]), p=p, h=h)
    return Agreement(
        close(printed, true),
        "coverage = binomial(p, 2)*h**2*sqrt(pi)/(4*sqrt(2))*phi(h/sqrt(2))"
        "*Sum(Phi(h/sqrt(2)*Min(sin(pi*g/2), cos(pi*g/2)))**(p - 2), (g, 1, 4))",
        f"For p = {p} and h = {h:g} it is {printed:.4f}"
        + (item.id != "3.47") * f", which is {ratio:.3g} times (3.47)"
        + f". The cubature, which takes the smaller of the sine and the cosine, is {true:.4f}.",
    )


@check
def first_radius(item: Printed) -> Agreement:
    p, grid = 3, np.linspace(0, 6, 601)[1:]
    printed = numeric(_first_order(load()["3.52"]), "ph")(p, grid)
    peaks = [np.max(coverage_bound(size, 2, grid, "cubature", m=0)) for size in (3, 10)]
    derived = "the cubature for m = 0 need not reach 1 - alpha, and guarantees nothing"
    corrected = f"Corrected, (3.52) peaks at {peaks[0]:.2f} for p = 3 and at {peaks[1]:.3f} for p = 10."
    if not (first := np.argmax(printed >= 1 - ALPHA)):
        return Agreement(False, derived, f"For p = {p}, (3.52) has no root. {corrected}")
    root = np.interp(1 - ALPHA, printed[: first + 1], grid[: first + 1])
    covered = coverage([np.inf] + [0] * (p - 1), 2, root)
    evidence = f"For p = {p} the first root is {root:.3f}, which covers "
    evidence += f"with probability {covered:.2f} if one mean is far ahead."
    return Agreement(claimed(item, coverage=covered), derived, f"{evidence} {corrected}")


@check
def table_radii(item: Printed) -> Agreement:
    p, k, m = (item.given[name] for name in "pkm")
    true = {
        name: float(radius(p, k, ALPHA, METHODS[name], m=m if name == "h_app" else None))
        for name in item.printed
    }
    step = 0.01 if k == 2 else 0.05
    # h_app is the first point of a grid to reach 1 - alpha. The others have two decimals, rounded either way.
    faults = [
        f"{name} is printed as {text}, and is {true[name]:.3f}."
        for name, text in item.printed.items()
        if not (
            0 <= float(text) - true[name] < step if name == "h_app" else abs(float(text) - true[name]) < 0.01
        )
    ]
    methods = listed(METHODS[name] for name in true)
    evidence = f"They are `radius` with the methods {methods}, to 0.01; h_app is rounded up to {step}."
    return Agreement(
        not faults,
        "; ".join(f"{name} = {h:.4f}" for name, h in true.items()),
        " ".join(faults) or evidence,
    )
