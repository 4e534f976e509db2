"""A derivation accepts what is proved, refuses what is not, and holds its functions to their proofs."""

import math
import pickle
import re
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp

import selinf_sym as ss
from selinf_sym.derive.derivation import StepFailed
from selinf_sym.precision.primitives import approximation, erfcx, expm1, switch

x, y, t = sp.symbols("x y t", real=True)
r, s = sp.symbols("r s", positive=True)


@pytest.fixture
def page():
    return ss.Derivation("A test")


def test_a_false_step_stops_a_derivation_and_leaves_no_trace(page):
    page.check("Double the angle.", sp.sin(2 * x), 2 * sp.sin(x) * sp.cos(x))
    shown = page._repr_markdown_()
    with pytest.raises(StepFailed, match=r"Take the root.*refuted"):
        page.check("Take the root.", sp.sqrt(x**2), x)
    with pytest.raises(StepFailed, match="refuted"):
        page.emit("f", x, x, equals=abs(x))
    assert page._repr_markdown_() == shown and not page.formulas
    page.check("Take the root.", sp.sqrt(x**2), x, assume=x > 1)


def test_a_failed_step_says_what_to_do(page):
    from sympy import stats

    a = sp.Symbol("a")
    square = stats.Expectation(stats.Normal("Z", x, r) ** 2)
    for lhs, rhs, words in [
        (sp.Integral(sp.exp(-a * t), (t, 0, sp.oo)), 1 / a, "agree at .* a may be complex"),
        (sp.Integral(sp.exp(-x * t), (t, 0, sp.oo)), 1 / x, "was found at .* State in assume="),
        (x / 10, 0.1 * x, "binary value"),
        (abs(x), x, "at x = -.*assume="),
    ]:
        with pytest.raises(StepFailed, match=words):
            page.check("A step.", lhs, rhs)
    page.check("An expectation.", square, x**2 + r**2)
    page.check("An equation.", sp.Eq(sp.cosh(x) ** 2, 1 + sp.sinh(x) ** 2))
    with pytest.raises(TypeError, match="as the two sides"):
        page.check("A slip.", sp.cosh(x) ** 2 == 1 + sp.sinh(x) ** 2)


def test_a_defined_function_keeps_its_floats_exact(page):
    tenth = page.define("A tenth.", "g", t, 0.1 * t)
    page.check("No rounding.", tenth(3 * x), 3 * sp.Rational(0.1) * x)


@pytest.mark.parametrize(
    ("expr", "equals"),
    [
        (sp.Derivative(y * x, x), 3 * x**2),
        (sp.Subs(y * x, x, 2), sp.Integer(8)),
        (y + sp.Integral(y, (x, 0, 1)), x**2 + sp.Rational(1, 3)),
        (y + sp.Sum(y * x, (x, 0, 2)), x**2 + 9),
        (sp.Integral(r, (t, 0, x)), x**3 / 3 + x**4),
        (s, 2 * x),
    ],
    ids=str,
)
def test_a_named_step_follows_the_variable_of_an_operation(page, expr, equals):
    where = {y: x**2, r: t**2 + x * y, s: sp.Derivative(y, x)}
    f = page.emit("f", x, expr, where=where, equals=equals)
    assert f(3) == pytest.approx(float(equals.subs(x, 3)), rel=1e-13)


def test_a_defined_derivative_of_a_piecewise_proves_nothing_false(page):
    # The true values are 1/2 at 0, and 1 inside (0, 1).
    removable = sp.Piecewise((1, sp.Eq(t, 0)), ((sp.exp(t) - 1) / t, True))
    jump = sp.Integral(sp.Piecewise((1, y < t), (0, True)), (y, 0, 1))
    for expr, point in (removable, 0), (jump, x):
        slope = page.define("A slope.", "g", t, sp.Derivative(expr, t))
        with pytest.raises(StepFailed):
            page.check("It is flat.", slope(point), 0)
    slope = page.define("A slope.", "g", t, sp.Derivative(sp.Piecewise((t**2, t < 0), (t**3, True)), t))
    assert page.emit("f", r, 12 * r**2, equals=slope(2 * r))(2) == 48


def test_a_named_step_is_no_variable(page):
    with pytest.raises(ValueError, match="both a step of where and the variable"):
        page.emit("f", x, sp.Derivative(y * x, y), where={y: x}, equals=2 * x)


def test_inequalities_are_steps(page):
    page.check("A tangent.", sp.exp(x) >= 1 + x)
    page.check("A square.", y < x, assume=[x > 0, x < 1], where={y: x**2})
    page.check("Two at once.", (sp.tanh(x) < 1) & (sp.exp(x) > x))
    page.check("A sign.", "r > 0", symbols=r)
    assert r"e^{x} \geq x + 1" in page._repr_markdown_()
    with pytest.raises(StepFailed, match="refuted"):
        page.check("A square.", x**2 < x, assume=x > 0)
    with pytest.raises(StepFailed, match="refuted"):
        page.check("A sign.", "r < 0", symbols=r)
    with pytest.raises(TypeError, match="already False"):
        page.check("A sign.", r < 0)


def test_an_emitted_function_has_the_value_of_its_definition(page):
    density = page.define("The density.", "varphi", t, sp.exp(-(t**2) / 2) / sp.sqrt(2 * sp.pi))
    tail = page.define("The tail.", "Q", x, sp.Integral(density(t), (t, x, sp.oo)))
    # Q(t) must not confuse its argument with its own variable of integration.
    hazard = page.emit("hazard", t, sp.sqrt(2 / sp.pi) / erfcx(t / sp.sqrt(2)), equals=density(t) / tail(t))
    with mpmath.workdps(40):
        true = mpmath.npdf(50) / mpmath.ncdf(-50)
        assert abs(hazard(50, digits=30) / true - 1) < 1e-29
    assert pickle.loads(pickle.dumps(hazard))(50.0) == pytest.approx(float(true), rel=1e-13)


def test_a_defined_derivative_stays_partial(page):
    slope = page.define("", "D", (x, y), sp.Derivative(x * y**2, x))
    page.check("", slope(x, 1 - x), (1 - x) ** 2)


def test_a_true_zero_is_returned(page):
    assert page.emit("f", x, sp.sin(x + 1) - sp.sin(1 - x), equals=2 * sp.cos(1) * sp.sin(x))(0) == 0


def branches(error):
    """Formulas for exp(x) - 1, each of which holds `error` in one place only."""
    plain, half = sp.exp(x) - 1, 2 * sp.exp(x / 2) * sp.sinh(x / 2)
    yield sp.Piecewise((half + error, x > 10**6), (plain, True)), {}
    yield sp.Piecewise((half, x > 1), (plain + error, True)), {}
    yield sp.Piecewise((error, sp.Eq(x, 0)), (plain, True)), {}
    yield switch((expm1(x), x < 1), (half + error, x < 10**9), (plain, True)), {}
    yield y - 1, {y: switch((sp.exp(x), x < 1), (half + 1 + error, True))}
    # Rounding may choose the second form just below 1, where it is wrong.
    yield switch((plain, x < 1), (plain + error * (abs(x - 1) - (x - 1)), True)), {}
    yield approximation(plain, 0, plain + error), {}


@pytest.mark.parametrize("place", range(7))
def test_every_branch_is_proved(page, place):
    right, wrong = (list(branches(error))[place] for error in (0, sp.Rational(1, 10**20)))
    f = page.emit("f", x, right[0], where=right[1], equals=sp.exp(x) - 1)
    assert f(0.5) == pytest.approx(math.expm1(0.5), rel=1e-13)
    with pytest.raises(StepFailed):
        page.emit("f", x, wrong[0], where=wrong[1], equals=sp.exp(x) - 1)


@pytest.mark.parametrize(
    "form",
    [
        lambda value: sp.Piecewise((value, sp.Eq(x, 0)), (sp.sin(x) / x, True)),
        lambda value: sp.Piecewise((sp.sin(x) / x, x > 0), (sp.sin(-x) / -x, x < 0), (value, True)),
        lambda value: sp.Piecewise((sp.sin(x) / x, abs(x) > 0), (value, True)),
    ],
)
def test_a_branch_where_the_definition_is_zero_over_zero_is_held_to_the_limit(page, form):
    assert page.emit("sinc", x, form(1), equals=sp.sin(x) / x)(0) == 1
    with pytest.raises(StepFailed):
        page.emit("sinc", x, form(5), equals=sp.sin(x) / x)


def test_a_branch_outside_the_domain_needs_no_proof_and_is_never_reached(page):
    f = page.emit("f", x, sp.Piecewise((x, x > 1), (7, True)), equals=abs(x), assume=x > 2)
    with pytest.raises(ValueError, match="proved only for x > 2, got x = 0"):
        f(0)


def test_a_branch_is_not_chosen_under_an_integral_sign(page):
    step = sp.Piecewise((1, x > 0), (0, True))
    with pytest.raises(StepFailed):
        page.emit("f", x, (x + 1) * step, equals=sp.Integral(step, (x, -1, x)))


def test_each_output_is_proved(page):
    with pytest.raises(StepFailed, match="output 2 of f"):
        page.emit("f", x, (2 * x, 3 * x), equals=(sp.Derivative(x**2, x), sp.Derivative(x**3, x)))


def test_a_closed_form_is_used_only_where_it_was_proved(page):
    area = sp.Integral(abs(x) * t, (t, 0, 1))
    page.check("", area, x / 2, assume=x > 0)
    with pytest.raises(StepFailed):
        page.check("", area, x / 2)
    page.check("", area, 1, assume=sp.Eq(x, 2))
    with pytest.raises(StepFailed):
        page.check("", sp.Derivative(area, x), 0, assume=sp.Eq(x, 2))


def test_an_argument_may_stand_for_an_expression(page):
    options = {"equals": sp.Derivative(sp.tanh(t), t), "given": {y: sp.tanh(t)}}
    assert page.emit("slope", y, 1 - y**2, **options)(0.5) == 0.75
    with pytest.raises(StepFailed):
        page.emit("slope", y, 1 + y**2, **options)


def test_a_citation_is_shown_and_carries_no_tick(page):
    assert page.emit("floor", r, 1 - 1 / r, cited="(4.18)")(2) == 0.5
    assert "(4.18)" in page._repr_markdown_() and "✓" not in page._repr_markdown_()


@pytest.mark.parametrize("cited", [False, True])
def test_the_bound_of_an_approximation_holds_on_the_branch_that_uses_it(page, cited):
    def emit(edge):
        series = approximation(x, sp.Rational(17, 10**17), sp.sin(x))
        form = switch((series, abs(x) < edge), (sp.sin(x), True))
        return page.emit("f", x, form, equals=sp.sin(x), cited_bounds={series: "Taylor"} if cited else None)

    assert emit(sp.Rational(1, 10**5))(1e-6) == pytest.approx(math.sin(1e-6), rel=1e-13, abs=0)
    assert ("not proved" in page._repr_markdown_()) == cited
    with pytest.raises(StepFailed, match=r"error bound.*refuted"):
        emit(sp.Rational(101, 10**7))


def test_a_citation_does_not_excuse_a_false_bound(page):
    with pytest.raises(StepFailed, match="error bound"):
        page.emit("f", x, approximation(x, 0, sp.sin(x)), cited="(1)")


@pytest.mark.parametrize(
    ("facts", "assume", "inside", "outside"),
    [
        ({"real": True}, None, [-1, 2 + 0j], [1j, [0, 1 + 1e-300j]]),
        ({"nonnegative": True}, None, [0, 2], [-1e-300]),
        ({"positive": True}, None, [2, "0.1", "1e-300"], [0, -1e-300, "-1e-400", [1, -1], 1j]),
        ({"nonzero": True}, None, [-1, "1e-300"], [0]),
        ({"integer": True, "positive": True}, None, [1, 3.0, 10**30], [0, 1.5, "2.00000000000000000001"]),
        ({"odd": True}, None, [-3, 2**60 + 1], [2, 2**60, 0.5]),
        ({"even": True, "negative": True}, None, [-2], [0, -1, 2]),
        ({"real": True}, lambda v: v > 2, ["2.00000000000000000001"], [2, Fraction(1, 3)]),
        ({"real": True}, lambda v: 3 * v <= 1, [Fraction(1, 3), [0, -1]], [0.34, [[0, 1]]]),
        ({"real": True}, lambda v: (v < 0) | (v > 1), [-1, 2], [0.5]),
    ],
)
def test_a_call_outside_the_proof_is_refused(page, facts, assume, inside, outside):
    v = sp.Symbol("v", **facts)
    f = page.emit("f", v, 2 * v + 7, equals=sp.Derivative(v**2 + 7 * v, v), assume=assume and assume(v))
    for value in inside:
        assert f(value) == pytest.approx(2 * np.array(value).astype(complex) + 7)
    for value in outside:
        for call in (f, f.explain, f.enclose, lambda value: f(v=value, digits=20)):
            with pytest.raises(ValueError, match="f is proved only for"):
                call(value)
    with pytest.raises(ValueError, match="finite"):
        f(np.nan)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"equals": None}, ValueError, "equals=.*cited="),
        ({"cited": "(1)"}, ValueError, "not both"),
        ({"equals": None, "cited": " "}, ValueError, "must name a source"),
        ({"equals": (x, x)}, ValueError, "one definition for each"),
        ({"equals": sp.Symbol("x")}, ValueError, "other assumptions"),
        ({"equals": "x"}, TypeError, "SymPy"),
        ({"expr": "__import__('os')"}, TypeError, "SymPy"),
        ({"expr": y}, ValueError, "depends on y"),
        ({"expr": y, "where": {y: x}, "equals": y}, ValueError, "both sides alike"),
        ({"expr": y, "where": {y: t, t: y}}, ValueError, "itself"),
        ({"where": {x: 1}}, ValueError, "both an argument and a step"),
        ({"given": {y: 1}}, ValueError, "given names y"),
        ({"assume": y > 0}, ValueError, "assume depends on y"),
        ({"assume": x}, TypeError, "relation"),
        ({"args": (x, x)}, TypeError, "distinct"),
        ({"args": (x, sp.Symbol("n", prime=True))}, ValueError, "cannot test"),
        ({"cited_bounds": {x: "a book"}}, ValueError, "no approximation"),
        ({"rtol": 2}, ValueError, "rtol"),
        *(({"name": name}, ValueError, "identifier") for name in ("a b", "f\n", "_f", "class", "Number", "")),
    ],
)
def test_bad_input_names_its_cause(page, change, error, message):
    with pytest.raises(error, match=message):
        page.emit(**{"name": "f", "args": x, "expr": x, "equals": x, **change})
    assert not page.formulas


def test_a_deep_formula_is_refused(page):
    deep = x
    for _ in range(2000):
        deep = sp.sin(deep, evaluate=False)
    with pytest.raises(ValueError, match="nested"):
        page.emit("f", x, deep, equals=x)


def test_a_cell_that_runs_again_adds_nothing(page):
    for scale in (1, 2):
        page.say("Some words.")
        page.check("A step.", sp.Derivative(x**2, x), 2 * x)
        page.emit("f", x, scale * x, equals=sp.Integral(scale, (t, 0, x)))
    assert len(page.steps) == 4 and page.formulas["f"].outputs == [2 * x]


def test_steps_show_as_they_are_proved(monkeypatch):
    shown = []
    monkeypatch.setattr("IPython.display.display", shown.append)
    page = ss.Derivation("A test", show=True)
    page.check("A step.", sp.Derivative(x**2, x), 2 * x)
    assert [step._repr_markdown_() for step in shown] == [
        "### A test",
        "✓ A step.\n\n" + r"$$\frac{d}{d x} x^{2} = 2 x$$",
    ]


def test_html_on_a_page_stays_text():
    tag = "<img src=x onerror=alert(1)>"
    page, odd = ss.Derivation(tag), sp.Symbol(f"a$$ {tag}", real=True)
    page.say(f"{tag} and $x<b$ and ${tag}$", odd)
    page.emit("f", odd, odd + 1, cited=tag, doc=tag, assume=odd < 1)
    assert not re.search("<[^ ]", page._repr_markdown_())
