"""The printed quadrature rules against the exact ones."""

from dataclasses import replace
from functools import lru_cache

import sympy as sp

from ...prover.algebra.contiguous import relate_hypergeometric
from ...prover.algebra.field import cancelled
from ...symbolic import RadialRule, angular_rule, radial_rule
from ..printed import Printed, load
from .tools import Agreement, check, listed, proof, read, same, symbol, symbols

m, k, nu, h, r, y, pm = symbols("m k nu h r y pm")
# The orders for which a formula in m is also proved to give an exact rule.
ORDERS = range(4)

_radial = lru_cache(maxsize=32)(radial_rule)
_angular = lru_cache(maxsize=32)(angular_rule)


def _case(item: Printed) -> tuple[RadialRule, dict[sp.Symbol, sp.Expr]]:
    """Return the rule that an item is about, and the substitution into its variable."""
    order, dimension = item.given.get("m", m), item.given.get("k", k)
    rule = _radial(order, dimension, h)
    return rule, {m: order, k: dimension, r: h * sp.sqrt(rule.variable)}


def _in_r(rule: RadialRule, expr: sp.Expr) -> sp.Expr:
    return expr.xreplace({rule.variable: r**2 / h**2})


def _signs(expr: sp.Basic) -> list[sp.Expr]:
    """Return the values that a list, or an expression with a plus-or-minus sign, stands for."""
    return (
        list(expr) if isinstance(expr, sp.Tuple) else list(dict.fromkeys(expr.subs(pm, s) for s in (-1, 1)))
    )


def _match(printed: list[sp.Expr], derived: list[sp.Expr]) -> bool:
    """Return whether two lists hold the same values in some order. The derived ones are distinct."""
    return len(printed) == len(derived) and all(any(same(a, b) for a in printed) for b in derived)


@check
def radial_polynomial(item: Printed) -> Agreement:
    rule, case = _case(item)
    agrees = same(read(item).subs(case), rule.polynomial)
    if not rule.size.is_Integer:
        agrees = agrees and all(radial_polynomial(replace(item, given={"m": n})).agrees for n in ORDERS)
    return Agreement(agrees, f"P = {_in_r(rule, rule.polynomial)}", proof(agrees, " for every k"))


@check
def polynomial_form(item: Printed) -> Agreement:
    rule, case = _case(item)
    derived = sp.expand(relate_hypergeometric(read(item, "F").subs(case)))
    agrees = same(read(item, "value").subs(case), derived)
    return Agreement(agrees, f"value = {_in_r(rule, derived)}", proof(agrees))


@check
def radial_nodes(item: Printed) -> Agreement:
    rule, case = _case(item)
    derived = [h**2 * rule.roots[place] for place in item.given.get("places", range(rule.size))]
    agrees = _match(_signs(read(item).subs(case)), derived)
    return Agreement(agrees, f"r**2 = {listed(derived)}", proof(agrees, " to roots of the node polynomial"))


@check
def borrowed_nodes(item: Printed) -> Agreement:
    rule = _radial(item.given["m"], read(item), h)
    squares = [
        read(source) / h**2 for name, source in load().items() if name.startswith(item.given["source"])
    ]
    roots = sum(bool(same(rule.polynomial.subs(rule.variable, square), 0)) for square in squares)
    true, borrowed = listed(map(float, rule.roots), ".4f"), listed(sorted(map(float, squares)), ".4f")
    return Agreement(
        roots == rule.size,
        f"r^2/h^2 is a root of `{rule.polynomial.as_content_primitive()[1]}`",
        f"{roots} of the {rule.size} are nodes for k = {read(item)}: r^2/h^2 is {true}, and not {borrowed}.",
    )


@check
def radial_weight(item: Printed) -> Agreement:
    rule, case = _case(item)
    printed = read(item).subs(case)
    if rule.size.is_Integer:
        # A weight matters only at the nodes, so ask whether the printed one makes the rule exact.
        share = relate_hypergeometric(printed) * rule.share / rule.c_function
        agrees = replace(rule, share=share).is_exact(rule.degree)
        ratio = None if agrees else cancelled(share / rule.share)
        outcome = "exact" if agrees else "not exact"
        evidence = f"The rule with it is proved {outcome} through degree {rule.degree} in r^2."
        evidence += f" It is {ratio} times the true coefficient." if ratio and ratio.is_Rational else ""
        return Agreement(agrees, f"c = {_in_r(rule, rule.c_function)}", evidence)
    equal = same(printed, rule.c_function)
    exact = all(radial_weight(replace(item, given={"m": order})).agrees for order in ORDERS)
    evidence = (
        proof(equal, " for every m and k")
        + exact * f" For m <= {ORDERS[-1]} the rule with it is proved exact."
    )
    return Agreement(equal and exact, f"c = {_in_r(rule, rule.c_function)}", evidence)


@check
def radial_scale(item: Printed) -> Agreement:
    rule, _ = _case(item)
    agrees = same(read(item).subs(symbol("c"), rule.c_function), rule.weight_function)
    derived = sp.powsimp(rule.weight_function / rule.c_function * symbol("c"))
    return Agreement(agrees, f"weight = {derived}", proof(agrees, " for every m and k"))


@check
def angular_polynomial(item: Printed) -> Agreement:
    rule = _angular(m, nu)
    derived = rule.polynomial.diff(rule.variable, item.given["derivative"])
    agrees = same(read(item).subs(y, rule.variable), derived)
    return Agreement(agrees, f"{[*item.printed][-1]} = {derived}", proof(agrees, " for every m and nu"))


@check
def angular_weight(item: Printed) -> Agreement:
    rule = _angular(m, nu)
    printed = read(item).subs({y: rule.variable, symbol("dQ"): rule.polynomial.diff(rule.variable)})
    agrees = same(printed, rule.weight_function)
    exact = all(case.is_exact(case.degree) for case in (_angular(order, nu) for order in ORDERS))
    evidence = (
        proof(agrees, " for every m and nu") + exact * f" For m <= {ORDERS[-1]} the rule is proved exact."
    )
    return Agreement(agrees and exact, f"b = {rule.weight_function}", evidence)


@check
def angular_row(item: Printed) -> Agreement:
    rule = _angular(item.given["m"], item.given["nu"])
    # The table lists the pairs of nodes from the outside in.
    pairs = {i + 1: (rule.nodes[-1 - i], rule.weights[i]) for i in range(rule.size // 2)}
    faults = (
        [] if same(read(item, "Q").subs(y, rule.variable), rule.polynomial) else ["Q is another polynomial"]
    )
    for i, (node, weight) in pairs.items():
        if not _match(_signs(read(item, f"y{i}")), [-node, node]):
            faults.append(f"y{i} is not that pair of nodes")
        if not same(printed := read(item, f"b{i}"), weight):
            owners = [
                f", which is the weight of y{j}" for j, (_, other) in pairs.items() if same(printed, other)
            ]
            faults.append(f"b{i} should be {float(weight):.5f} and is {float(printed):.5f}{''.join(owners)}")
    derived = "".join(f"; y{i} = pm*({node}); b{i} = {weight}" for i, (node, weight) in pairs.items())
    evidence = (
        "; ".join(faults) + "." if faults else "The polynomial, the nodes and the weights are proved equal."
    )
    return Agreement(not faults, f"Q = {rule.polynomial}{derived}", evidence)


@check
def angular_labels(item: Printed) -> Agreement:
    derived, faults = [], []
    for order in 0, 1:
        rows = [row for row in load().values() if row.check == "angular_row" and row.given["m"] == order]
        derived.append(f"m{order} = {listed(row.given['nu'] for row in rows)}")
        for row, label in zip(rows, read(item, f"m{order}"), strict=True):
            rule = _angular(order, int(label))
            if not same(read(row, "Q").subs(y, rule.variable), rule.polynomial):
                faults.append(
                    f"Row {row.given['nu']} for m = {order} does not have the polynomial of nu = {label}."
                )
    return Agreement(
        not faults, "; ".join(derived), " ".join(faults) or "Each row has the polynomial of its label."
    )
