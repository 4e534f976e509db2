"""The functions that have a meaning, one row each. Any other is refused by name, or leaves a claim undecided.

tests/expressions/test_table.py holds every row's definition, derivative and cuts against its values.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial

import sympy as sp
from sympy import cos, exp, gamma, log, pi, polygamma, sin, sqrt
from sympy.codegen import cfunctions

from ..precision import primitives
from ..precision.balls.cuts import CUTS
from . import definitions as d
from .binders import mapped, piecewise
from .definitions import HALF, same
from .numbers import LongExponent

Form = Callable[..., sp.Expr]
Parts = Callable[..., list[sp.Expr]]


def _none(*_: sp.Basic) -> list[sp.Expr]:
    return []


@dataclass(frozen=True)
class Row:
    """What one function means. Each entry is a function of its arguments.

    Attributes
    ----------
    operation : str
        The operation of an `Arithmetic` that gives its value. Without one, its `definition` does.
    derivative
        That in the last argument, or a tuple of those in the last few. By default it is the definition's.
    definition
        The function in terms of other rows. Beside an operation, it need hold only where it is finite.
    cuts
        What must keep off the real numbers up to 0, or stay among those below 0, for it to be analytic.
        By default they are those of the operation, or else it is analytic where its definition is.
    poles, divisors
        For the same, what must not be 0, -1, -2, ..., and what must not be 0.
    jumps
        It may jump where one of these is 0.
    branches
        The function of real arguments, as a Piecewise of analytic ones.
    domain
        It has a value only where all of these are positive.
    exceptional
        Groups of parameters. Where all of a group are among 0, -1, -2, ..., the value is not the limit of
        those nearby, and identities fail. A proof has to exclude that.
    degree : bool
        A proof has to show that the first argument is 0, 1, 2, ..., as SymPy's own rewriting assumes.
    backwards : bool
        The degree may be negative too, since the recurrence and that rewriting hold there.
    shorthand : bool
        Proofs replace it by its definition.
    """

    operation: str | None = None
    derivative: Callable[..., sp.Expr | tuple[sp.Expr | None, ...]] | None = None
    _: KW_ONLY
    definition: Form | None = None
    cuts: Parts | None = None
    poles: Parts = _none
    divisors: Parts = _none
    jumps: Parts = _none
    branches: Form | None = None
    domain: Parts = _none
    exceptional: Callable[..., list[tuple[sp.Expr, ...]]] | None = None
    degree: bool = False
    backwards: bool = False
    shorthand: bool = False

    def __post_init__(self) -> None:
        if self.cuts is None and self.operation in CUTS:
            object.__setattr__(self, "cuts", partial(CUTS[self.operation], sp))


class nearby(sp.Function):
    """Its argument, evaluated on a whole neighbourhood: a result that is enclosed holds uniformly there."""


class NoDerivative(sp.Function):
    """Stands where a derivative may not exist. Its arguments tell one such unknown from another."""


class Datum(sp.Function):
    """An entry of an array of data: the number of the array, and then the indices."""

    is_real = True


def _polynomial(
    definition: Form, derivative: Form, odd_or_even: bool = False, backwards: bool = False
) -> Row:
    """SymPy writes P(n, -x) as (-1)^n P(n, x), which is wrong at a negative degree."""
    domain = (lambda n, *_: [n + 1]) if odd_or_even else _none
    return Row(
        None, derivative, definition=definition, cuts=_none, domain=domain, degree=True, backwards=backwards
    )


def _bessel(name: str, kind: type, before: int, after: int) -> Row:
    return Row(name, lambda v, z: (before * kind(v - 1, z) + after * kind(v + 1, z)) / 2)


def _elliptic(name: str, kind: type) -> Row:
    """These derivatives are long, and are SymPy's own."""
    return Row(name, lambda *zs: tuple(kind(*zs, evaluate=False).fdiff(i + 1) for i in range(len(zs))))


def _primitive(kind: type[primitives.Primitive], name: str | None) -> Row:
    return Row(name, definition=lambda *zs: kind(*zs).definition(), shorthand=True)


def _last(*arguments: sp.Expr) -> list[sp.Expr]:
    return [arguments[-1]]


def _beta_cuts(a: sp.Expr, b: sp.Expr, *ends: sp.Expr) -> list[sp.Expr]:
    return [cut for end in ends if end not in (0, 1) for cut in (end, 1 - end)]


_PRIMITIVES = "log1p expm1 erfcx ndtr log_ndtr gamma_p gamma_q beta_p beta_q lowerbeta ive midpoint"

ROWS: dict[type, Row] = {
    # Parts and order.
    sp.Abs: Row("abs", branches=lambda z: piecewise((z, d.at_most(0, z)), (-z, True))),
    sp.Max: Row("maximum", branches=partial(d.extreme, 1)),
    sp.Min: Row("minimum", branches=partial(d.extreme, -1)),
    sp.sign: Row(
        definition=lambda z: piecewise((0, same(z, 0)), (z / sp.Abs(z, evaluate=False), True)),
        branches=lambda z: d.step(z, -1, 0),
    ),
    sp.Heaviside: Row(
        definition=lambda z, middle: d.step(z, 0, middle), branches=lambda z, h: d.step(z, 0, h)
    ),
    sp.KroneckerDelta: Row(definition=lambda i, j, *_: piecewise((1, same(i, j)), (0, True)), shorthand=True),
    sp.re: Row("re"),
    sp.im: Row("im"),
    sp.conjugate: Row("conjugate"),
    sp.floor: Row("floor", lambda z: sp.S.Zero, jumps=lambda z: [z - d.floor(z)]),
    sp.ceiling: Row(definition=lambda z: -d.floor(-z)),
    sp.frac: Row(definition=lambda z: z - d.floor(z)),
    sp.Mod: Row(definition=lambda a, b: a - b * d.floor(a / b)),
    sp.atan2: Row(
        definition=d.atan2,
        derivative=lambda y, x: (x / (x**2 + y**2), -y / (x**2 + y**2)),
        jumps=lambda y, x: [x + sqrt(x**2 + y**2)],
    ),
    sp.arg: Row(
        definition=lambda z: sp.atan2(sp.im(z, evaluate=False), sp.re(z, evaluate=False), evaluate=False)
    ),
    # Elementary functions.
    sp.exp: Row("exp", exp),
    sp.log: Row("log", lambda z: 1 / z),
    sp.sin: Row("sin", cos),
    sp.cos: Row("cos", lambda z: -sin(z)),
    sp.tan: Row("tan", lambda z: 1 + sp.tan(z) ** 2, divisors=lambda z: [cos(z)]),
    sp.cot: Row(
        definition=lambda z: 1 / sp.tan(z),
        derivative=lambda z: -1 - sp.cot(z) ** 2,
        cuts=_none,
        divisors=lambda z: [sin(z)],
    ),
    sp.sec: Row(definition=lambda z: 1 / cos(z)),
    sp.csc: Row(definition=lambda z: 1 / sin(z)),
    sp.sinh: Row("sinh", sp.cosh),
    sp.cosh: Row("cosh", sp.sinh),
    sp.tanh: Row("tanh", lambda z: 1 - sp.tanh(z) ** 2, divisors=lambda z: [sp.cosh(z)]),
    sp.coth: Row(definition=lambda z: 1 / sp.tanh(z)),
    sp.sech: Row(definition=lambda z: 1 / sp.cosh(z)),
    sp.csch: Row(definition=lambda z: 1 / sp.sinh(z)),
    sp.asin: Row("asin", lambda z: 1 / sqrt(1 - z**2)),
    sp.acos: Row("acos", lambda z: -1 / sqrt(1 - z**2)),
    sp.atan: Row("atan", lambda z: 1 / (1 + z**2)),
    sp.asinh: Row("asinh", lambda z: 1 / sqrt(1 + z**2)),
    sp.acosh: Row("acosh", lambda z: 1 / (sqrt(z - 1) * sqrt(z + 1))),
    sp.atanh: Row("atanh", lambda z: 1 / (1 - z**2)),
    sp.acot: Row(
        definition=lambda z: piecewise((pi / 2, same(z, 0)), (sp.atan(1 / z), True)),
        derivative=lambda z: -1 / (1 + z**2),
        cuts=lambda z: [z**2, 1 + z**2],
        jumps=_last,
    ),
    sp.asec: Row(definition=lambda z: sp.acos(1 / z)),
    sp.acsc: Row(definition=lambda z: sp.asin(1 / z)),
    sp.acoth: Row(definition=lambda z: sp.atanh(1 / z)),
    sp.asech: Row(definition=lambda z: sp.acosh(1 / z)),
    sp.acsch: Row(definition=lambda z: sp.asinh(1 / z)),
    sp.sinc: Row(
        definition=lambda z: piecewise((1, same(z, 0)), (sin(z) / z, True)),
        derivative=lambda z: (cos(z) - sin(z) / z) / z,
        cuts=_none,
    ),
    sp.LambertW: Row("lambertw", lambda z, *k: ((w := sp.LambertW(z, *k)) / (z * (1 + w)), *[None] * len(k))),
    # Error functions and exponential integrals.
    sp.erf: Row("erf", lambda z: 2 * exp(-(z**2)) / sqrt(pi)),
    sp.erfc: Row("erfc", definition=lambda z: 1 - sp.erf(z)),
    sp.erfi: Row("erfi", lambda z: 2 * exp(z**2) / sqrt(pi), definition=lambda z: -sp.I * sp.erf(sp.I * z)),
    sp.erf2: Row(definition=lambda a, b: sp.erf(b) - sp.erf(a)),
    sp.erfinv: Row("erfinv", lambda z: sqrt(pi) * exp(sp.erfinv(z) ** 2) / 2, domain=lambda z: [1 - z**2]),
    sp.erfcinv: Row(
        "erfcinv", lambda z: -sqrt(pi) * exp(sp.erfcinv(z) ** 2) / 2, domain=lambda z: [z * (2 - z)]
    ),
    sp.fresnels: Row("fresnels", lambda z: sin(pi * z**2 / 2)),
    sp.fresnelc: Row("fresnelc", lambda z: cos(pi * z**2 / 2)),
    sp.Ei: Row("ei", lambda z: exp(z) / z),
    sp.Si: Row("si", sp.sinc),
    sp.Ci: Row("ci", lambda z: cos(z) / z),
    sp.Shi: Row("shi", lambda z: sp.sinc(sp.I * z)),
    sp.Chi: Row("chi", lambda z: sp.cosh(z) / z),
    sp.li: Row("li", lambda z: 1 / log(z)),
    sp.Li: Row(definition=lambda z: sp.li(z) - sp.li(2)),
    sp.expint: Row("expint", lambda a, z: -sp.expint(a - 1, z)),
    # Gamma and beta functions.
    sp.gamma: Row("gamma", lambda z: gamma(z) * polygamma(0, z), poles=_last),
    sp.loggamma: Row("loggamma", lambda z: polygamma(0, z), poles=_last),
    sp.polygamma: Row("polygamma", lambda n, z: polygamma(n + 1, z), poles=_last),
    sp.digamma: Row(definition=lambda z: polygamma(0, z), shorthand=True),
    sp.trigamma: Row(definition=lambda z: polygamma(1, z), shorthand=True),
    sp.factorial: Row(definition=lambda n: gamma(n + 1, evaluate=False)),
    sp.factorial2: Row(definition=d.double_factorial, cuts=_none, poles=lambda n: [n / 2 + 1]),
    sp.catalan: Row(definition=lambda n: d.binomial(2 * n, n) / (n + 1), domain=lambda n: [2 * n + 1]),
    sp.beta: Row(
        "beta", definition=lambda a, b: gamma(a) * gamma(b) / gamma(a + b), poles=lambda a, b: [a, b]
    ),
    sp.binomial: Row(
        "binomial",
        definition=lambda n, k: gamma(n + 1) / gamma(k + 1) / gamma(n - k + 1),
        poles=lambda n, k: [] if k.is_integer else [n + 1],
    ),
    sp.rf: Row(
        "rf",
        definition=lambda x, n: gamma(x + n) / gamma(x),
        poles=lambda x, n: [] if n.is_integer and n.is_nonnegative else [x + n],
    ),
    sp.ff: Row(definition=lambda x, n: sp.rf(x - n + 1, n, evaluate=False)),
    sp.lowergamma: Row("lowergamma", lambda a, z: exp(-z) * z ** (a - 1), poles=lambda a, z: [a]),
    sp.uppergamma: Row("uppergamma", lambda a, z: -exp(-z) * z ** (a - 1)),
    sp.betainc: Row(
        None, d.beta_slopes, definition=d.incomplete_beta, cuts=_beta_cuts, poles=lambda a, b, *_: [a, b]
    ),
    sp.betainc_regularized: Row(
        definition=d.beta_share,
        derivative=lambda a, b, *ends: tuple(s / sp.beta(a, b) for s in d.beta_slopes(a, b, *ends)),
        cuts=_beta_cuts,
        poles=lambda a, b, *_: [a, b, a + b],
    ),
    # Zeta functions and sequences.
    sp.zeta: Row(
        "zeta",
        lambda s, *a: -s * sp.zeta(s + 1, *a) if a else (),
        poles=lambda s, *a: [*a],
        divisors=lambda s, *a: [s - 1],
    ),
    sp.dirichlet_eta: Row(
        definition=lambda s: piecewise((log(2), same(s, 1)), ((1 - 2 ** (1 - s)) * sp.zeta(s), True)),
        cuts=_none,
    ),
    sp.polylog: Row("polylog", lambda s, z: sp.polylog(s - 1, z) / z),
    sp.harmonic: Row(
        definition=d.harmonic,
        derivative=lambda n, *m: (m[0] * sp.zeta(m[0] + 1, n + 1), None) if m else sp.zeta(2, n + 1),
        cuts=lambda n, m=1: [] if sp.S(m).is_integer else [n + 1],
        poles=lambda n, m=1: [n + 1],
    ),
    sp.bernoulli: Row(
        definition=lambda n, x=sp.S.One: piecewise((1, same(n, 0)), (d.bernoulli(n, x), True)),
        derivative=lambda n, *x: n * sp.bernoulli(n - 1, *x) if x else (),
        cuts=_none,
        degree=True,
    ),
    sp.fibonacci: Row(definition=lambda n: (sp.GoldenRatio**n - cos(pi * n) / sp.GoldenRatio**n) / sqrt(5)),
    sp.lucas: Row(definition=lambda n: sp.GoldenRatio**n + cos(pi * n) / sp.GoldenRatio**n),
    # Hypergeometric functions and orthogonal polynomials.
    sp.hyper: Row(
        "hyper",
        d.hyper_slope,
        poles=lambda upper, lower, z: [*lower],
        exceptional=lambda upper, lower, z: [(a, b) for a in upper for b in lower],
    ),
    sp.jacobi: _polynomial(
        lambda n, a, b, x: d.binomial(n + a, n) * d.jacobi_series(n, a, b, x),
        lambda n, a, b, x: (n + a + b + 1) / 2 * sp.jacobi(n - 1, a + 1, b + 1, x),
        odd_or_even=True,
    ),
    sp.gegenbauer: _polynomial(
        lambda n, a, x: d.binomial(n + 2 * a - 1, n) * d.jacobi_series(n, a - HALF, a - HALF, x),
        lambda n, a, x: 2 * a * sp.gegenbauer(n - 1, a + 1, x),
        odd_or_even=True,
    ),
    sp.legendre: _polynomial(
        lambda n, x: d.jacobi_series(n, 0, 0, x),
        lambda n, x: n * (x * sp.legendre(n, x) - sp.legendre(n - 1, x)) / (x**2 - 1),
        odd_or_even=True,
    ),
    sp.hermite: _polynomial(d.hermite, lambda n, x: 2 * n * sp.hermite(n - 1, x), odd_or_even=True),
    sp.hermite_prob: _polynomial(
        lambda n, x: d.hermite(n, x / sqrt(2)) / 2 ** (n / 2),
        lambda n, x: n * sp.hermite_prob(n - 1, x),
        odd_or_even=True,
    ),
    sp.chebyshevt: _polynomial(
        partial(d.chebyshev, second_kind=False), lambda n, x: n * sp.chebyshevu(n - 1, x), backwards=True
    ),
    sp.chebyshevu: _polynomial(
        partial(d.chebyshev, second_kind=True),
        lambda n, x: ((n + 1) * sp.chebyshevt(n + 1, x) - x * sp.chebyshevu(n, x)) / (x**2 - 1),
        backwards=True,
    ),
    sp.laguerre: _polynomial(
        lambda n, x: sp.hyper([-n], [1], x), lambda n, x: -sp.assoc_laguerre(n - 1, 1, x)
    ),
    sp.assoc_laguerre: _polynomial(
        lambda n, a, x: d.binomial(n + a, n) * sp.hyper([-n], [a + 1], x),
        lambda n, a, x: -sp.assoc_laguerre(n - 1, a + 1, x),
    ),
    # Bessel, Airy and elliptic functions.
    sp.besselj: _bessel("besselj", sp.besselj, 1, -1),
    sp.bessely: _bessel("bessely", sp.bessely, 1, -1),
    sp.besseli: _bessel("besseli", sp.besseli, 1, 1),
    sp.besselk: _bessel("besselk", sp.besselk, -1, -1),
    sp.hankel1: Row(definition=lambda v, z: sp.besselj(v, z) + sp.I * sp.bessely(v, z)),
    sp.hankel2: Row(definition=lambda v, z: sp.besselj(v, z) - sp.I * sp.bessely(v, z)),
    sp.jn: Row(definition=partial(d.spherical, sp.besselj)),
    sp.yn: Row(definition=partial(d.spherical, sp.bessely)),
    sp.airyai: Row("airyai", sp.airyaiprime),
    sp.airybi: Row("airybi", sp.airybiprime),
    sp.airyaiprime: Row("airyaiprime", lambda z: z * sp.airyai(z)),
    sp.airybiprime: Row("airybiprime", lambda z: z * sp.airybi(z)),
    sp.elliptic_k: _elliptic("elliptic_k", sp.elliptic_k),
    sp.elliptic_e: _elliptic("elliptic_e", sp.elliptic_e),
    sp.elliptic_f: _elliptic("elliptic_f", sp.elliptic_f),
    sp.elliptic_pi: _elliptic("elliptic_pi", sp.elliptic_pi),
    # Other names for the same things.
    **{(kind := getattr(primitives, name)): _primitive(kind, name) for name in _PRIMITIVES.split()},
    primitives.approximation: _primitive(primitives.approximation, None),
    cfunctions.log1p: _primitive(primitives.log1p, "log1p"),
    cfunctions.expm1: _primitive(primitives.expm1, "expm1"),
    sp.UnevaluatedExpr: Row(definition=lambda z: z, shorthand=True),
    LongExponent: Row(definition=lambda z: z),
    nearby: Row(None, lambda z: sp.S.One, definition=d.around),
    NoDerivative: Row(),
    Datum: Row("datum"),
    type(sp.GoldenRatio): Row(definition=lambda: (1 + sqrt(5)) / 2, shorthand=True),
    type(sp.Catalan): Row(definition=lambda: (polygamma(1, HALF / 2, evaluate=False) - pi**2) / 8),
    sp.ITE: Row(definition=lambda test, yes, no: (test & yes) | (~test & no)),
}


def defined(call: sp.Basic) -> sp.Basic:
    """Return the definition of a function that has one, and any other node itself."""
    row = ROWS.get(type(call))
    return row.definition(*call.args) if row and row.definition else call


def lowered(node: sp.Basic) -> sp.Basic:
    """Return the definition of a function that has no operation, on its domain, and any other node itself."""
    row = ROWS.get(type(node))
    if row is None or row.operation or row.definition is None:
        return node
    return piecewise((defined(node), sp.And(*(d.below(0, z) for z in row.domain(*node.args)))))


def spelled_out(expr: sp.Basic) -> sp.Basic:
    """Replace every shorthand, such as `ndtr`, by its definition."""
    return mapped(expr, lambda node: defined(node) if isinstance(node, _SHORTHANDS) else node)


def with_conditions(expr: sp.Basic, is_real: Callable[[sp.Expr], bool]) -> sp.Basic:
    """Write absolute values, signs and extremes of real arguments as Piecewise."""

    def branched(node: sp.Basic) -> sp.Basic:
        row = ROWS.get(type(node))
        return row.branches(*node.args) if row and row.branches and all(map(is_real, node.args)) else node

    return mapped(expr, branched) if expr.has(*KINKS) else expr


_SHORTHANDS = tuple(kind for kind, row in ROWS.items() if row.shorthand)
KINKS = tuple(kind for kind, row in ROWS.items() if row.branches)
