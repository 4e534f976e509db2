"""The nodes and weights of a Gauss-Jacobi rule, written once.

The exact rules are made of these expressions, and `verify` compares those with the printed forms. The numeric
rules run kernels that derivations/jacobi.py emits from the same expressions or proves equal to them.

The weight is u^(b-1) (1-u)^(a-1) on [0, 1], and P is the Jacobi polynomial P_n^(a-1, b-1)(2u - 1).
"""

from typing import Any

import sympy as sp


def rising(x: int | sp.Expr, count: int | sp.Expr) -> sp.Expr:
    """Return the rising factorial, where it can be as a number times factors with integer coefficients."""
    x, count = sp.S(x), sp.S(count)
    if x.is_Rational or not count.is_Integer:
        return sp.rf(x, count)
    # SymPy would multiply the number into a lone factor.
    return sp.Mul(*(part for i in range(count) for part in (x + i).as_content_primitive()), evaluate=False)


def term(n: Any, j: Any, a: Any, b: Any, u: Any) -> sp.Expr:
    """Return the term of P in u^j (DLMF 18.5.7). Its roots are the nodes."""
    number = sp.S.NegativeOne ** (n - j) / sp.factorial(j) / sp.factorial(n - j)
    return sp.Mul(number, rising(b + j, n - j), rising(n + a + b - 1, j), u**j)


def share(n: Any, a: Any, b: Any, area: sp.Expr, slope: sp.Expr) -> sp.Expr:
    """Return a node's weight over the sum of all: (3.34) in Bolotskikh (2016).

    `area` and `slope` are u (1 - u) and dP/du there, or else 1 - x^2 and dP/dx for x = 2u - 1.
    """
    below = sp.Mul(sp.factorial(n), rising(a + b, n - 1), area, slope**2)
    return sp.Mul(rising(a, n), rising(b, n), 1 / below)


def mass(a: sp.Expr, b: sp.Expr) -> sp.Expr:
    """Return the sum of the weights on [-1, 1]. At a = b = (nu + 1)/2 the weights are the b of (3.14)."""
    return 2 ** (a + b - 1) * sp.gamma(a) * sp.gamma(b) / sp.gamma(a + b)


def radius(u: sp.Expr, h: sp.Expr) -> sp.Expr:
    """Return the node r of the radial rule, from the node u for a = 1 and b = k/2."""
    return h * sp.sqrt(u)


def radial_mass(k: sp.Expr, h: sp.Expr) -> sp.Expr:
    """Return the sum of the radial weights. At h = sqrt(2) they are the c of (3.16)."""
    return h**k / k
