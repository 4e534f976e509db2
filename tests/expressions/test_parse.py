import pytest
import sympy as sp

from selinf_sym.expressions.parse import real_formula

x = sp.Symbol("x")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" exp(-x^2/2)\n", sp.exp(-(x**2) / 2)),
        ("0.1*x**-1.5 + 1e-3", x ** sp.Rational(-3, 2) / 10 + sp.Rational(1, 1000)),
        ("e^-Abs(x) / sqrt(2*pi)", sp.exp(-abs(x)) / sp.sqrt(2 * sp.pi)),
        ("max(x, 1 - x) * gamma(1/2)", sp.Max(x, 1 - x) * sp.sqrt(sp.pi)),
        ("x**9999 * (1 - x)**1e6", x**9999 * (1 - x) ** 10**6),
    ],
)
def test_formulas(text, expected):
    assert real_formula("weight", text, x) == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        *[
            (text, "cannot hold")
            for text in ("x.real", "[x][0]", "y", "'x'", "1j", "True", "x < 1", "lambda: 1")
        ],
        *[
            (text, "cannot hold")
            for text in ("exp(x, 2)", "exp(*x)", "x // 2", "max(*x, x)", "log(x, base=2)")
        ],
        *[
            (text, "not a formula")
            for text in ("2x", "", "exp(x", "x; x", "x\0", "(" * 500 + "x" + ")" * 500)
        ],
        *[(text, "past the limit") for text in ("9**9**9", "(2*x)**1e9", "gamma(1e9)", "exp(1e9*log(2))")],
        *[
            (text, "past the limit")
            for text in ("1e999999", "-" * 100 + "x", "x+" * 2000 + "x", "sqrt(2)**1e9")
        ],
        *[
            (text, "not a real number")
            for text in ("1/0", "sqrt(-1)", "log(0)", "exp(exp(exp(9)))", "asin(2)")
        ],
    ],
)
def test_anything_else_is_refused(text, words):
    with pytest.raises(ValueError, match=words):
        real_formula("weight", text, x)


def test_text_is_never_run(tmp_path):
    with pytest.raises(ValueError, match="cannot hold"):
        real_formula("weight", f"exp(open({str(tmp_path / 'made')!r}, 'w').write('1'))", x)
    assert not list(tmp_path.iterdir())
