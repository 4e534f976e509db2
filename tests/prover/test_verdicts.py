"""The methods of calculus, assumptions and evidence of `check_identity`."""

import pickle

import mpmath
import pytest
import sympy as sp
from sympy import Abs, Derivative, Integral, Limit, Piecewise, Rational, Sum, cos, exp, log, oo, pi, sin, sqrt

from benchmarks import further_claims, generated_claims
from benchmarks.identities import FALSE, TRUE, identity
from selinf_sym.precision.primitives import erfcx, gamma_p, gamma_q, log_ndtr, ndtr
from selinf_sym.prover.claim import Claim
from selinf_sym.prover.conditions.domain import charts
from selinf_sym.prover.ledger import Rejected
from selinf_sym.prover.methods.sympy_answers import _confirmed
from selinf_sym.prover.search import closed_form
from selinf_sym.prover.witness.search import WitnessSearch
from selinf_sym.symbolic import EmptyDomain, check_identity

x, y, t = sp.symbols("x y t", real=True)
a, s = sp.symbols("a s", positive=True)
n, k = sp.symbols("n k", integer=True, nonnegative=True)

METHODS = {
    "sum: binomial variance": "binomial theorem",
    "sum: beta-binomial mean": "recurrence",
    "sum: Poisson thinning": "hypergeometric series",
    "sum: Poisson tail": "induction",
    "sum: Basel": "telescoping",
    "sum: telescoping product": "induction",
    "integral: mean of Phi": "derivative, antiderivative, definition",
    "integral: Owen at 1": "differential equation, antiderivative",
    "integral: Hermite norm": "recurrence, antiderivative",
    "integral: Wallis": "antiderivative",
    "integral: gamma log moment": "antiderivative",
    "integral: absolute cosine": "antiderivative",
    "integral: root and logarithm": "antiderivative",
    "integral: shifted Gaussian": "antiderivative",
    "integral: Cauchy convolution": "antiderivative",
    "function: Machin": "logarithms",
    "function: Wronskian of K and I": "derivative",
    "function: Kummer's second formula": "differential equation",
    "function: exponential limit": "leading terms",
    "family: Chebyshev cosine": "recurrence",
    "family: beta recurrence": "algebra",
    "family: digamma reflection": "algebra",
    "family: digamma duplication": "algebra",
    "family: gamma triplication": "algebra",
    "family: Laguerre recurrence": "algebra",
    "family: Lambert inverse": "algebra",
    "family: Legendre's relation": "derivative",
    "Craig, squared": "derivative, antiderivative",
    "Bessel's K": "definition",
    "Poisson's integral": "differential equation, antiderivative",
    "harmonic integral": "derivative, definition",
    "median of a symmetric beta": "algebra",
    "dilogarithm's reflection": "derivative",
    "Catalan series": "hypergeometric series",
    "product of normals": "definition",
    "largest of n exponentials": "recurrence",
    "mean difference": "antiderivative",
    "Dirichlet's simplex": "antiderivative",
    "Wallis's product": "induction",
    "odd powers": "definition",
}


@pytest.mark.parametrize("name", METHODS)
def test_standard_results_are_proved_by_the_method_named(name):
    result = identity((TRUE | further_claims.TRUE)[name])
    assert (result.verdict, result.method) == ("proved", METHODS[name])


@pytest.mark.parametrize("name", FALSE)
def test_near_misses_are_refuted_within_their_assumptions(name):
    result = identity(FALSE[name])
    assert result == "refuted"
    assumed = FALSE[name][2:] and FALSE[name][2]
    assert all(c.subs(result.witness) for c in (assumed if isinstance(assumed, list | tuple) else [assumed]))


# These take seconds each, so only `python -m benchmarks.further_claims` runs them.
SLOW_TRAPS = {"differences of a power", "zeta near one", "orthogonal but for one", "degenerate recurrence"}
SLOW_TRAPS |= {"tiny bump", "gamma near zero", "singular point", "Dirichlet far", "Fourier mode"}


@pytest.mark.parametrize("name", sorted(further_claims.TRAPS.keys() - SLOW_TRAPS))
def test_a_claim_that_fails_only_in_an_odd_place_is_not_proved(name):
    assert identity(further_claims.TRAPS[name]) in ("refuted", "undecided")


def test_a_power_of_a_reciprocal_root_is_multiplied_out_but_not_that_of_a_reciprocal():
    w = sp.Symbol("w")
    one = sin(x) ** 2 + cos(x) ** 2
    assert check_identity((one / sqrt(w + 1)) ** s, (w + 1) ** (-s / 2)) == "proved"
    assert check_identity((one / (w + 1)) ** s, (w + 1) ** -s) == "refuted"


def test_a_series_in_a_complex_symbol_needs_to_converge_on_the_whole_plane():
    w = sp.Symbol("w")
    assert check_identity(Sum(k * w**k / sp.factorial(k), (k, 0, oo)), w * exp(w)) == "proved"
    assert check_identity(Sum(w**k, (k, 0, oo)), 1 / (1 - w)) == "undecided"


def test_generated_integrals_and_sums_get_no_wrong_verdict():
    outcomes = [generated_claims.judged(*claim) for claim in generated_claims.claims(19, seed=3)]
    assert not any(generated_claims.is_wrong(*outcome) for outcome in outcomes)
    assert sum(verdict != "undecided" for verdict, _ in outcomes) >= 14


@pytest.mark.parametrize(
    ("total", "formula"),
    [
        (Integral(t**-2, (t, -1, 1)), -2),
        (Integral(t / (4 * t**2 - 1), (t, -1, 1)), 0),
        (Integral(t / (1 + t**2), (t, -oo, oo)), 0),
        (Integral(sin(t), (t, 0, oo)), 1),
        (Sum((-1) ** k, (k, 0, oo)), Rational(1, 2)),
        (Sum(s**k, (k, 0, oo)), 1 / (1 - s)),
    ],
)
def test_what_diverges_gets_no_verdict(total, formula):
    result = check_identity(total, formula)
    assert result == "undecided" and "No numerical value" in result.evidence


def test_a_closed_form_counts_only_if_it_holds_on_every_side():
    integral = Integral(cos(x * t) * exp(-(t**2)), (t, 0, oo))
    assert _confirmed(integral, sqrt(pi) / 2 * exp(-(x**2) / 4))
    with pytest.raises(Rejected):
        _confirmed(integral, sqrt(pi) / 2 * exp(-(x**2) / 2))
    with pytest.raises(Rejected):
        _confirmed(Integral(Abs(t - s), (t, 0, 100)), s**2 - 100 * s + 5000)


GAP = 3 * x - 71
EXCEPTIONS = {
    "an integral at one integer": (Integral(exp(sp.I * (n - 53) * t), (t, 0, 2 * pi)), 0),
    "a limit at one value": (Limit((GAP * s + 1) / (GAP * s + 2), s, oo), 1),
    "a limit whose formula hides it": (Limit(sp.atan(GAP**2 * s), s, oo), pi / 2),
    "a binomial coefficient past zero": (sp.binomial(530 - 3 * n, 2), sp.binomial(530 - 3 * n, 528 - 3 * n)),
    "a power of zero": (0 ** ((2 * n - 106) ** 2), 0),
}


@pytest.mark.parametrize("name", EXCEPTIONS)
def test_a_generic_formula_from_sympy_is_not_confirmed_where_it_may_have_exceptions(name):
    with pytest.raises(Rejected):
        _confirmed(*map(sp.S, EXCEPTIONS[name]))


@pytest.mark.parametrize(
    "claim",
    [
        EXCEPTIONS["a limit at one value"],
        (sp.sign(x - 37 * pi) ** 2, 1),
        (sp.Max(s, Rational(1, 10**40)), s),
        (sp.floor(s / 10**12), 0),
        (sp.floor(s / (s + exp(20)) + Rational(1, 2)), 0),
        (sp.KroneckerDelta(3 * n, 1236), 0),
    ],
)
def test_a_witness_is_sought_where_the_parts_of_a_claim_degenerate(claim):
    result = check_identity(*claim)
    assert result == "refuted" and (claim[0] - claim[1]).subs(result.witness).doit() != 0


@pytest.mark.parametrize(
    ("f", "low", "high"),
    [
        (s ** Rational(-7, 3) * exp(-3 * s - 2 / s), 0, oo),
        ((s + 2) * exp(-s - 1 / s) / s, 0, oo),
        (exp(-2 * sp.cosh(s)) * sp.cosh(s / 3), 0, oo),
        (s ** Rational(3, 2) * exp(s) / (exp(3 * s) - 1), 0, oo),
        (s ** Rational(1, 3) / (exp(2 * s) + 1), 0, oo),
        (sqrt(s) * log(s) ** 2 / (1 - s**2), 0, 1),
        (sp.erfc(s) * sp.erf(s), 0, oo),
        (sp.erf(s) ** 2, 1, 2),
        (exp(-1 / sin(s) ** 2) / sin(s) ** 2, pi / 6, pi / 3),
        (s**3 * (1 - s ** Rational(5, 2)) ** Rational(1, 3), 0, 1),
    ],
    ids=str,
)
def test_the_value_of_an_integral_agrees_with_quadrature(f, low, high):
    value = closed_form(Integral(f, (s, low, high)))
    assert not value.has(Integral)
    with mpmath.workdps(25):
        ends = [sp.N(low, 25), 6 if f.has(sp.cosh) else mpmath.inf if high is oo else sp.N(high, 25)]
        assert abs(mpmath.quad(sp.lambdify(s, f, "mpmath"), ends) / value.evalf(25) - 1) < 1e-15


@pytest.mark.parametrize("f", [1 / (exp(s) - 1), s * exp(2 * s) / (exp(s) + 1), exp(1 / s - s)], ids=str)
def test_a_divergent_integral_defines_no_function(f):
    assert closed_form(Integral(f, (s, 0, oo))).has(Integral)


def test_an_inner_integral_keeps_its_own_variable_when_evaluated():
    result = check_identity(Integral(exp(-t * y), (y, 0, 1), (t, 0, 1)), 0)
    assert (result.verdict, result.method) == ("refuted", "two evaluations")
    assert abs(result.difference - (mpmath.e1(1) + mpmath.euler)) < 1e-5


def test_a_difference_that_only_one_method_finds_is_reported_but_refutes_nothing():
    result = check_identity(Integral(exp(sin(t * y)), (y, 0, 1), (t, 0, 1)), 1)
    assert result == "undecided" and "finds lhs - rhs to be 0.298852, but no second" in result.evidence


F = sp.Function("f")
# Each with its value, and the one that a captured variable or a careless derivative would give.
BINDERS = {
    "a value with the integral's variable": (
        sp.Subs(Integral(y * t, (t, 0, 1)), y, t),
        t / 2,
        Rational(1, 3),
    ),
    "a value with the sum's variable": (sp.Subs(Sum(y * k, (k, 0, 2)), y, k), 3 * k, 5),
    "a value with the limit's variable": (sp.Subs(Limit(y * t / (t + 1), t, oo), y, 1 / t), 1 / t, 0),
    "an outer end with the inner variable": (Integral(t * y, (y, 0, 1), (t, 0, y)), y**2 / 4, y**2 / 12),
    "a partial derivative": (
        sp.Subs(Derivative(F(x, y), x), y, x),
        sp.Subs(Derivative(F(t, x), t), t, x),
        Derivative(F(x, x), x),
    ),
    "a jump that moves": (
        Derivative(Integral(Piecewise((F(t), t < x), (0, True)), (t, -oo, oo)), x),
        F(x),
        0,
    ),
}


@pytest.mark.parametrize("name", BINDERS)
def test_a_bound_variable_keeps_its_meaning(name):
    expr, right, wrong = BINDERS[name]
    assert check_identity(expr, right) == "proved"
    assert check_identity(expr, wrong) == ("undecided" if expr.has(F) else "refuted")


@pytest.mark.parametrize("slope", [0, 1])
def test_a_derivative_at_a_kink_gets_no_verdict(slope):
    assert check_identity(sp.Subs(Derivative(Abs(x), x), x, 0), slope) == "undecided"
    assert check_identity(sp.Subs(Derivative(Abs(x), x), x, 2), slope) == ("refuted", "proved")[slope]


def test_a_fold_onto_a_quarter_turn_needs_a_periodic_integrand():
    angle = sp.Symbol("angle", positive=True)
    assert closed_form(Integral(log(angle) * sin(angle), (angle, 0, 2 * pi))).has(Integral)


def test_a_peak_that_quadrature_misses_refutes_nothing():
    mixture = Integral(sqrt(exp(-2 * t**2) + exp(-2 * (t - 1000) ** 2)), (t, -oo, oo))
    search = WitnessSearch(Claim(mixture, 2 * sqrt(pi), "==", sp.true), closed_form)
    assert list(search.stages()) and not search.refutation


def test_a_derivative_is_not_taken_inside_where_that_is_wrong():
    at_a_point = Piecewise((x, sp.Ne(x, 0)), (0, True))
    assert check_identity(Derivative(at_a_point, x), 1) == "proved"
    # The integral is x, but the derivative of its integrand vanishes at x = 0.
    slope = Derivative(Integral(x**3 * exp(-(x**2) * t), (t, 0, oo)), x)
    assert check_identity(slope, 0, assume=sp.Eq(x, 0)) == "undecided"


def test_substitutions_that_sympy_takes_for_equal_are_told_apart():
    f = log(1 + a * x + s * y)
    slopes = [sp.Subs(Derivative(f, variable), (x, y), (0, 0)) for variable in (x, y)]
    assert check_identity(slopes[0], a) and check_identity(slopes[1], s)


@pytest.mark.parametrize(
    ("lhs", "rhs", "assume", "wider"),
    [
        (Abs(x - 1), 1 - x, x <= 1, x < 2),
        (log(1 - x**2), log(1 - x) + log(1 + x), Abs(x) < 1, None),
        (sp.Max(x, y), y, [x > 0, x < y], [x > 0, x < 2 * y]),
        (sqrt((2 - x**2) ** 2), 2 - x**2, x**2 < 2, (x**2 < 2) | (x > 30)),
        (sp.binomial(n, 3), 0, (n < 1) | sp.Eq(n, 2), n < 4),
        (Abs(sin(x)), sin(x), sin(x) > 0, cos(x) > 0),
    ],
)
def test_an_assumption_narrows_the_claim(lhs, rhs, assume, wider):
    assert check_identity(lhs, rhs, assume=assume) == "proved"
    assert wider is None or check_identity(lhs, rhs, assume=wider) == "refuted"


def test_charts_reach_closed_ends():
    assert {chart[x] for chart in charts((x >= -1) & (x <= 2))} >= {-1, 2}


def test_bad_assumptions_and_time_limits_are_refused():
    with pytest.raises(EmptyDomain, match="no value of the symbols"):
        check_identity(x, 1, assume=[x < 0, x > 1])
    for bad in "x + 1", x, [x == 1], sp.Q.positive(x):
        with pytest.raises(TypeError, match="assume must be a SymPy relation"):
            check_identity(x, 1, assume=bad)
    for bad in 0, -1, float("nan"):
        with pytest.raises(ValueError, match="timeout must be positive"):
            check_identity(x, 1, timeout=bad)


def test_the_primitives_are_understood():
    assert check_identity(erfcx(x / sqrt(2)), 2 * exp(x**2 / 2) * ndtr(-x))
    assert check_identity(gamma_p(a, s) + gamma_q(a, s), 1)
    assert check_identity(Derivative(log_ndtr(x), x), sqrt(2 / pi) / erfcx(-x / sqrt(2)))
    assert check_identity(ndtr(x), ndtr(-x)) == "refuted"


def test_a_function_class_of_the_callers_is_unknown_unless_it_has_a_definition():
    class growth(sp.Function):
        def fdiff(self, argindex=1):
            return 3 * self

    claim = Derivative(growth(x) ** 2, x), 4 * growth(x) ** 2
    assert check_identity(*claim) == "undecided"
    growth.definition = lambda self: exp(2 * self.args[0])
    assert check_identity(*claim) == "proved"


def test_the_evidence_gives_a_certificate_that_a_reader_can_check():
    result = check_identity(Sum(sp.binomial(n, k) ** 2, (k, 0, n)), sp.binomial(2 * n, n))
    names = {"n": n, "k": k}
    lines = result.evidence.splitlines()
    left = sp.parse_expr(lines[0].split(" obeys ")[1].split(" = ")[0], names)
    certificate = sp.parse_expr(lines[1].split("G = ")[1].rstrip("."), names)
    left = left.replace(sp.Function("y"), lambda m: sp.binomial(m, k) ** 2)
    point = {n: 7, k: 3}
    assert left.subs(point) == (certificate.subs(k, k + 1) - certificate).subs(point) != 0
    assert pickle.loads(pickle.dumps(result)).evidence == result.evidence


def test_an_undecided_result_says_how_well_the_sides_agree():
    result = check_identity(sp.floor(sp.log(s + 3) ** 2 / 10**4 / sp.atan(s + 1) + Rational(1, 2)), 0)
    assert (result.verdict, result.method) == ("undecided", "none")
    assert "The sides agree at " in result.evidence and "digits or more" in result.evidence


def test_cancellation_does_not_spoil_the_count_of_digits():
    evidence = check_identity(
        (x - Rational(199, 100)) ** 20, sp.expand((x - Rational(199, 100)) ** 20)
    ).evidence
    assert int(evidence.split(" digits")[0].split()[-1]) >= 15


def test_a_limit_is_refuted_by_two_evaluations():
    result = check_identity(Limit((1 + x / s) ** s, s, oo), exp(-x))
    assert (result.verdict, result.method) == ("refuted", "two evaluations")
