"""The three-term recurrence of a weight: from its moments, and changed for each kind of rule.

The numbers are FLINT's balls or its fractions. The polynomials are monic, with
p_(k+1) = (x - alpha_k) p_k - beta_k p_(k-1), and beta_0 is the mass.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from flint import arb, arb_poly, fmpq, fmpq_poly

from ...kernels import any_weight as kernels


class TooWide(ArithmeticError):
    """The balls are too wide to go on. More bits may help."""


class NotPositive(ArithmeticError):
    """The first argument is the k of a beta_k that is not positive."""


class Recurrence(NamedTuple):
    """As many coefficients as the moments determine, so there may be one beta more than alphas."""

    alpha: list[Any]
    beta: list[Any]

    def polynomials(self, n: int) -> tuple[Any, Any]:
        """Return p_n and p_(n-1)."""
        p, q = self._polynomial([1]), self._polynomial([])
        for alpha, beta in zip(self.alpha[:n], self.beta[:n], strict=True):
            p, q = kernels.three_term.formula(None, p.left_shift(1), p, q, alpha, beta), p
        return p, q

    def ratio(self, n: int, x: Any) -> Any:
        """Return p_(n-1)/p_n at a point outside the nodes."""
        ratio = 0 * x
        for alpha, beta in zip(self.alpha[:n], self.beta[:n], strict=True):
            ratio = 1 / kernels.three_term.formula(None, x, 1, ratio, alpha, beta)
        return ratio

    def _polynomial(self, coefficients: Sequence[int]) -> Any:
        return _polynomial(self.beta[0], coefficients)


def _polynomial(like: arb | fmpq, coefficients: Sequence[Any]) -> Any:
    return (arb_poly if isinstance(like, arb) else fmpq_poly)(list(coefficients))


def from_moments(moments: Sequence[Any]) -> Recurrence:
    """Run Chebyshev's algorithm. Row k holds the integrals of p_k x^k, p_k x^(k+1), ..., as a polynomial."""
    alphas, betas = [], []
    row, before = _polynomial(moments[0], moments), _polynomial(moments[0], [1])
    for k, left in enumerate(range(len(moments), 0, -2)):
        if not row[0] > 0:
            raise NotPositive(k) if row[0] <= 0 else TooWide(k)
        alpha, beta = kernels.coefficients.formula(None, row[0], row[1], before[0], before[1])
        betas.append(beta)
        if left > 1:
            alphas.append(alpha)
            shifted = row.right_shift(2), row.right_shift(1), before.right_shift(2)
            row, before = kernels.three_term.formula(None, *shifted, alpha, beta).truncate(left - 2), row
    return Recurrence(alphas, betas)


def with_ends(recurrence: Recurrence, n: int, ends: Sequence[arb]) -> Recurrence:
    """Return the n steps of the Gauss, Radau or Lobatto rule that has these nodes."""
    alphas, betas = recurrence.alpha[:n], recurrence.beta[:n]
    ratios = [recurrence.ratio(n - 1, end) for end in ends]
    if len(ends) == 1:
        alphas.append(kernels.radau.formula(None, *ends, *ratios, betas[-1]))
    elif ends:
        alpha, beta = kernels.lobatto.formula(None, *ends, *ratios)
        if not beta > 0:
            raise NotPositive(n - 1) if beta <= 0 else TooWide(n - 1)
        alphas, betas = [*alphas, alpha], [*betas, beta]
    return Recurrence(alphas, betas)


def kronrod(recurrence: Recurrence, n: int) -> Recurrence:
    """Return the 2n + 1 steps of the Kronrod rule, or raise NotPositive if it has none.

    The last n steps, taken alone, have the Gauss nodes as their own (Laurie, 1997). The weight fixes half of
    them, and so the first n moments of their measure. Those moments and its nodes give the rest.
    """
    alphas, betas = recurrence
    one = betas[0] * 0 + 1
    known = Recurrence([*alphas[n + 1 :], 0 * one], [one, *betas[n + 2 :]])
    size = len(known.beta)
    # The moments are the series in 1/x of a continued fraction, whose numerator lacks the first step.
    numerator = Recurrence(known.alpha[1:], [*known.beta[1:], one]).polynomials(size - 1)[0]
    first = numerator.left_shift(n) // known.polynomials(size)[0]
    nodes = recurrence.polynomials(n)[0]
    series = (first * nodes).right_shift(n).left_shift(2 * n) // nodes
    last = from_moments(series.coeffs()[::-1])
    return Recurrence(alphas[: n + 1] + last.alpha, betas[: n + 2] + last.beta[1:])
