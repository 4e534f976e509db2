import itertools
import json
import math
from decimal import Context, Decimal

import mpmath
import numpy as np
import pytest
import sympy as sp

import selinf_sym as ss


def rows(kind, **options):
    return json.loads(ss.table(kind, **options).to_json())


def rounded(value, digits):
    return Decimal(mpmath.nstr(value, digits))


@pytest.mark.parametrize("digits", [3, 15, 60])
def test_every_digit_agrees_with_mpmath(digits):
    with mpmath.workdps(100):
        nodes, weights = mpmath.mp.gauss_quadrature(12, "jacobi", 0, mpmath.mpf(1.5))
        expected = [(rounded(x, digits), rounded(w, digits)) for x, w in zip(nodes, weights, strict=True)]
    table = rows("jacobi", n=12, beta="3/2", digits=digits)
    assert [(Decimal(row["node"]), Decimal(row["weight"])) for row in table] == expected


@pytest.mark.parametrize(
    ("h", "weight"),
    [("0.125", "0.12"), ("0.135", "0.14"), ("0.125" + "0" * 90 + "1", "0.13"), ("0.134" + "9" * 90, "0.13")],
)
def test_ties_and_near_ties(h, weight):
    # The one weight of this rule is h itself.
    assert rows("radial", m=0, k=1, h=h, digits=2)[0]["weight"] == weight


def test_a_tie_that_cannot_be_proved_gets_one_more_digit():
    # Past the exact rules' limit, these weights are h^k/k = 0.000025 and a little more.
    table = ss.table("radial", m=0, k=40_000, digits=1)
    assert table.columns["weight"] == ["0.000025"] and "one more digit" in table.notes[-1]
    assert rows("radial", m=0, k=4000, digits=1)[0]["weight"] == "0.0002"
    assert rows("gauss", n=1, weight="1/8", limits="0,1", digits=2)[0]["weight"] == "0.12"


def test_a_gauss_table_and_its_kinds():
    with mpmath.workdps(80):
        expected = [
            (rounded(x, 50), rounded(w, 50))
            for x, w in zip(*mpmath.gauss_quadrature(6, "laguerre"), strict=True)
        ]
    for source in {"weight": "exp(-x)", "limits": "0, oo"}, {"moments": math.factorial}:
        table = rows("gauss", n=6, digits=50, **source)
        assert [(Decimal(row["node"]), Decimal(row["weight"])) for row in table] == expected
    # The 15-point rule of QUADPACK, and its 7 Gauss points.
    first, second, *_ = table = rows("jacobi", n=7, rule="kronrod", digits=16)
    assert (len(table), first["node"], first["gauss_weight"]) == (15, "-0.9914553711208126", "0")
    assert (second["weight"], second["gauss_weight"]) == ("0.06309209262997855", "0.1294849661688697")
    assert [row["weight"] for row in rows("jacobi", n=3, rule="lobatto", exact=True)] == ["1/3", "4/3", "1/3"]


def test_a_limit_may_hold_a_comma():
    assert rows("gauss", n=1, weight="1", limits="min(1, 2),max(2, 3)", digits=2)[0]["node"] == "2.0"


def test_a_table_refuses_digits_that_only_converged():
    with pytest.raises(ss.PrecisionError, match="only certified digits"):
        ss.table("gauss", n=2, weight="airyai(x)", limits="0,oo")


@pytest.mark.parametrize(("h", "k"), [(3, 10_000), (10**9 + 7, 1000)])
def test_exact_values_past_the_length_that_python_writes(h, k):
    table = ss.table("radial", m=0, k=k, h=h, exact=True)
    assert sp.sympify(table.columns["weight"][0].text) == sp.Rational(h**k, k)
    assert table.to_latex() and repr(ss.symbolic.radial_rule(0, k, h))


def test_an_exact_table_is_refused_once_it_is_too_long(monkeypatch):
    monkeypatch.setattr("selinf_sym.tables.exact.MAX_CHARACTERS", 1000)
    with pytest.raises(ValueError, match="limit of 1000 characters"):
        ss.table("radial", m=4, k=3, exact=True)


def test_thousands_of_digits():
    with mpmath.workdps(5050):
        expected = rounded(mpmath.pi / 2, 5000)
    assert Decimal(rows("angular", m=0, nu=0, digits=5000)[0]["weight"]) == expected


@pytest.mark.parametrize(
    ("kind", "parameters"),
    [
        ("radial", {"m": "0..3", "k": "2,5", "h": "3/2"}),
        ("angular", {"m": "0..2", "nu": "1,2"}),
        ("jacobi", {"n": 3, "alpha": "1/2", "beta": 2}),
        ("ball", {"m": 0, "k": "1..3"}),
        ("radial", {"m": 1, "k": 3, "h": "sqrt(2)"}),
        ("jacobi", {"n": 2, "alpha": "pi"}),
        ("jacobi", {"n": 2, "beta": "1/2", "rule": "kronrod"}),
        ("gauss", {"n": "1..2", "weight": "exp(-x^2/2)", "limits": "0,oo"}),
        ("gauss", {"n": 2, "moments": "1,1/2,1/3", "limits": "0,1", "rule": "radau", "end": "right"}),
    ],
)
def test_exact_cells_are_expressions_with_the_certified_values(kind, parameters):
    exact, numeric = rows(kind, exact=True, **parameters), rows(kind, digits=12, **parameters)
    for formulas, numbers in zip(exact, numeric, strict=True):
        for name in formulas.keys() - {*parameters, "i", "j"}:
            if numbers[name] is not None:
                value = sp.sympify(formulas[name])
                value = value.xreplace({root: root.eval_approx(30) for root in value.atoms(sp.CRootOf)})
                assert Decimal(str(value.evalf(25))).normalize(Context(12)) == Decimal(numbers[name])


def test_a_symbolic_dimension():
    (row,) = rows("radial", m=0, k="k", exact=True)
    k = sp.Symbol("k")
    assert sp.sympify(row["weight"]) == 1 / k
    assert sp.cancel(sp.sympify(row["node"]) ** 2) == k / (k + 2)


def test_ball_weights_add_up_to_the_volume():
    frame = ss.table("ball", m=1, k="2,3").to_frame()
    np.testing.assert_allclose(frame.groupby("k")["weight"].sum(), [math.pi, 4 * math.pi / 3], rtol=1e-14)
    assert frame["x3"].isna().tolist() == (frame["k"] == 2).tolist()


def test_rows_follow_the_parameters():
    table = rows("radial", m=range(2), k="3, 2", h=["0.1"], digits=3)
    assert [(row["m"], row["k"], row["j"]) for row in table] == [
        (0, 3, 1), (0, 2, 1), (1, 3, 1), (1, 3, 2), (1, 2, 1), (1, 2, 2),
    ]  # fmt: skip
    assert table[0]["h"] == "0.1"


def test_radii():
    table = ss.table("radius", p="3,50", k=[3, 5])
    assert table.columns["radius"][0] == "2.7954835"  # the root of the 95% point of chi-square(3)
    assert table.columns["radius"][2:] == ["5.0364436"]
    assert "k > p" in table.notes[-1]


def test_the_cubature_beside_another_method():
    table = rows("radius", p=3, k=2, method="proved,cubature", m="7..8")
    assert [(row["method"], row["m"]) for row in table] == [
        ("proved", None),
        ("cubature", 7),
        ("cubature", 8),
    ]


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("cube", {}, "kind must be"),
        ("radial", {"m": 1}, "needs k"),
        ("radial", {"m": 1, "k": 2, "nu": 1}, "has no nu"),
        ("radial", {"m": "1.5", "k": 2}, "m must be an integer"),
        ("radial", {"m": "3..1", "k": 2}, "write 1..3"),
        ("radial", {"m": [], "k": 2}, "no values"),
        ("radial", {"m": itertools.count(), "k": 2}, "limit"),
        ("radial", {"m": "0..200", "k": "1..200"}, "limit of 10000 cases"),
        ("radial", {"m": "0..5000", "k": 2}, "limit"),
        ("radial", {"m": "0..150", "k": 2, "exact": True}, "limit"),
        ("radial", {"m": 1, "k": 2, "h": "nan"}, "h must be a finite number"),
        ("radial", {"m": 1, "k": 2, "digits": 5, "exact": True}, "not both"),
        ("radial", {"m": 1, "k": 2, "digits": 0}, "digits must be at least 1"),
        ("gauss", {"n": 2}, "needs either weight"),
        ("gauss", {"n": 2, "weight": "x"}, "limits must be"),
        ("gauss", {"n": 2, "weight": "x", "limits": "0,1,2"}, "limits"),
        ("gauss", {"n": 2, "weight": "x", "limits": "0,1", "rule": "simpson"}, "gauss, radau"),
        ("gauss", {"n": "2,501", "weight": "x", "limits": "0,1"}, "limit of 500"),
        ("radial", {"m": 0, "k": 10_000, "h": "1e1000", "exact": True}, "shorter h"),
        ("ball", {"m": 1, "k": 10**9}, "limit"),
        ("radius", {"p": 3, "k": 2, "digits": 12}, "at most 8"),
        ("radius", {"p": 3, "k": 2, "exact": True}, "no exact form"),
        ("radius", {"p": 3, "k": 5}, "k"),
    ],
)
def test_bad_requests(kind, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ss.table(kind, **options)
