"""The rules are proved, and the forms built from them are right wherever they claim a bound."""

import pickle

import flint
import mpmath
import numpy as np
import pytest
import sympy as sp

import selinf_sym as ss
from benchmarks.formulas import CLASSICS
from selinf_sym.precision import Bounded, Kernel, primitives
from selinf_sym.precision.float64.remainders import SERIES
from selinf_sym.precision.stable import rules

x, y, h, r, p, a, b = sp.symbols("x y h r p a b", real=True)


class Symbolic:
    """SymPy as an arithmetic. It notes what must be positive for each step to be real."""

    pi, ratio = sp.pi, sp.Rational

    def __init__(self):
        self.positive = []

    def __getattr__(self, name):
        def function(*args):
            if name in ("log", "sqrt", "power", "log1p"):
                self.positive.append(args[0] + int(name == "log1p"))
            return (sp.Pow if name == "power" else getattr(primitives, name, None) or getattr(sp, name))(
                *args
            )

        return function

    def remainder(self, series, terms, u):
        assert terms == 0
        return SERIES[series].function(self, u)


def beta_integral(a, b, low, high):
    """The regularised function from the integral up to a point, which is B(a, b) at 1."""
    up_to = [{0: 0, 1: sp.beta(a, b)}.get(u, sp.betainc(a, b, 0, u)) for u in (low, high)]
    return (up_to[1] - up_to[0]) / sp.beta(a, b)


def cases():
    for rule in (*rules.ON_SIGHT, *rules.LIMITS):
        args = (a, b, x)[4 - rule.rewrite.__code__.co_argcount :]
        yield rule, args, args
    for rule in (*rules.ADDITIONS, *rules.SHIFTS):
        yield rule, (h, r), (h + r,)
    for rule in rules.POWER_SHIFTS:
        exponent = next((n for n in (-1, sp.S.Half) if rule.when(float(n)) and not rule.when(3.0)), p)
        yield rule, (h, r, exponent), (h + r, exponent)


@pytest.mark.parametrize(
    ("rule", "args", "argument"), list(cases()), ids=lambda case: getattr(case, "function", "")
)
def test_rule_is_proved_on_its_domain(rule, args, argument):
    ar = Symbolic()
    right = rule.rewrite(ar, *args)
    left = getattr(Symbolic(), rule.function)(*argument)
    domain = [u > 0 for u in (*ar.positive, *rule.domain(*args)) if not sp.S(u).is_positive]
    if rule.function == "erfinv":
        # erf is one to one on the real line.
        left, right = sp.erf(left), sp.erf(right)
    difference = primitives.spell_out(left - right).replace(sp.betainc_regularized, beta_integral)
    if rule.function not in ("acos", "acosh", "atan", "beta_p", "beta_q"):
        assert ss.check_identity(difference, 0, assume=domain or None) == "proved"
        return
    # These domains are intervals in the last argument: the sides have one slope there, and meet once.
    u = args[-1]
    inside = next(
        v for v in (0, 1, -1, sp.S.Half, 5 * sp.S.One / 4) if all(c.subs(u, v) != sp.false for c in domain)
    )
    assert ss.check_identity(difference.diff(u), 0, assume=domain or None) == "proved"
    assert (
        ss.check_identity(difference.subs(u, inside), 0, assume=[c for c in domain if not c.has(u)] or None)
        == "proved"
    )


@pytest.mark.parametrize("name", SERIES)
@pytest.mark.parametrize("terms", [0, 1, 4])
def test_remainder_is_within_its_bound_up_to_its_reach(name, terms):
    series, rng = SERIES[name], np.random.default_rng(0)
    points = series.reach * np.r_[1, 1.01, rng.random(10), 10 ** rng.uniform(-12, 0, 6)]
    points = points if series.asymptotic else np.r_[points, -points]
    moved = points * (1 + rng.choice([0, 1e-9, -1e-5], points.size))
    value, bound = Kernel(lambda ar, u: ar.remainder(name, terms, u)).bounded(
        Bounded(points, abs(moved - points))
    )
    powers = (sp.S(series.coefficient(j)) * x ** (series.first + series.step * j) for j in range(terms))
    definition = primitives.spell_out(series.function(Symbolic(), x)) - sp.Add(*powers)
    with mpmath.workdps(200):
        truth = sp.lambdify(x, definition, "mpmath")
        errors = [float(abs(truth(mpmath.mpf(u)) - v)) for u, v in zip(moved, value, strict=True)]
    assert (errors <= bound).all() and np.isinf(bound[1])
    exact = (moved == points) & (abs(points) < series.reach / 2)
    assert (bound[exact] < 1e-14 * abs(value[exact])).all()


@pytest.mark.parametrize(("expr", "sampler"), CLASSICS, ids=[str(expr) for expr, _ in CLASSICS])
def test_a_classic_stays_in_float64(expr, sampler):
    symbols = sorted(expr.free_symbols, key=str)
    f, points = ss.checked(symbols, expr), sampler(np.random.default_rng(3), 200)
    report = f.explain(*points)
    assert report.fell_back.mean() > 0.9 and (report.bits == 53).all()
    assert all(f"def {name}(" in f.source for name in report.served_by)
    with mpmath.workdps(400):
        truth = sp.lambdify(symbols, expr, "mpmath")
        for row in range(3):
            error = abs(truth(*(mpmath.mpf(column[row]) for column in points)) - report.value[row])
            assert error <= report.error_bound[row] <= 1e-13 * abs(report.value[row])


def test_a_normal_quantile_far_in_the_tail_stays_in_float64():
    report = ss.checked(x, sp.sqrt(2) * sp.erfinv(2 * x - 1)).explain([1e-8, 1e-200])
    assert (report.bits == 53).all()
    with mpmath.workdps(40):
        for z, chance in zip(report.value, (1e-8, 1e-200), strict=True):
            assert abs(mpmath.ncdf(z) - chance) / mpmath.npdf(z) < 1e-13 * abs(z)


def test_forms_are_derived_only_when_needed_and_never_depend_on_earlier_calls():
    f = ss.checked(x, sp.log(1 + sp.exp(x)))
    f([0.5, 3.0])
    assert "form1" not in f.source
    points = [-40.0, 900.0, -300.0, 1.0]
    one_by_one = [f(point) for point in points]
    fresh = pickle.loads(pickle.dumps(f))
    assert fresh(points[::-1]).tolist() == one_by_one[::-1] and fresh.source == f.source


@pytest.mark.parametrize(
    ("expr", "point", "message"),
    [
        ((1 - sp.cos(x)) / x**2, 0.0, "divides by zero"),
        ((sp.exp(x) - 1) / sp.sin(x), 0.0, "divides by zero"),
        ((x**2 - 1) / (x - 1), 1.0, "divides by zero"),
        (sp.log(x + 1) - sp.log(x), -0.5, "not real"),
        (x * sp.log(x + 1) - sp.log(x), -1e9, "not real"),
        (sp.sqrt(x + 1) - sp.sqrt(x), -1e9, "not real"),
    ],
    ids=str,
)
def test_a_form_gives_no_value_where_the_formula_has_none(expr, point, message):
    with pytest.raises(ss.PrecisionError, match=message):
        ss.checked(x, expr)(point)


def test_a_form_keeps_to_its_branch_of_a_piecewise():
    f = ss.checked(x, sp.Piecewise((sp.S.Half, sp.Eq(x, 0)), (sp.exp(x) - 1, x < 0), (1 - sp.cos(x), True)))
    report = f.explain([-1e-10, 0, 1e-10])
    assert report.value == pytest.approx([-1e-10 + 5e-21, 0.5, 5e-21], rel=1e-13, abs=0)
    assert (report.bits == 53).all()


def test_a_form_also_serves_where_no_precision_would():
    with flint.ctx.workprec(200):
        truth = ((flint.arb(300) / flint.arb(2).sqrt()).erfc() / 2).log()
    lower, upper = ss.checked(x, sp.log((1 - sp.erf(x / sp.sqrt(2))) / 2)).enclose(300)
    assert lower < truth < upper and upper - lower < 1e-15 * -lower
