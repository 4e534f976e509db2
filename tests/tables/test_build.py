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
        ("ball", {"m": 1, "k": 10**9}, "limit"),
        ("radius", {"p": 3, "k": 2, "digits": 12}, "at most 8"),
        ("radius", {"p": 3, "k": 2, "exact": True}, "no exact form"),
        ("radius", {"p": 3, "k": 5}, "k"),
    ],
)
def test_bad_requests(kind, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ss.table(kind, **options)
