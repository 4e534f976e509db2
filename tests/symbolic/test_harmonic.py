import mpmath
import pytest
import sympy as sp

from selinf_sym.symbolic import check_identity, harmonic_even, harmonic_marginal, harmonic_odd

p, r = sp.symbols("p r", positive=True)
n = sp.Symbol("n", integer=True, positive=True)


@pytest.mark.parametrize("dimension", [3, 4, 5, 8, 11])
def test_the_marginal_is_the_defining_expectation(dimension):
    # |theta| has the noncentral chi density.
    norm, order = mpmath.mpf(3) / 2, mpmath.mpf(dimension) / 2 - 1

    def integrand(t):
        density = (
            t * (t / norm) ** order * mpmath.exp(-(t**2 + norm**2) / 2) * mpmath.besseli(order, t * norm)
        )
        return t ** (2 - dimension) * density

    expected = float(mpmath.quad(integrand, [0, 3, 14]))
    assert float(harmonic_marginal(dimension, "3/2")) == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize("dimension", [3, 4, 7, 10, 31])
def test_finite_forms_equal_the_gamma_form(dimension):
    finite = harmonic_marginal(dimension, r)
    assert not finite.has(sp.lowergamma, sp.Sum)
    assert check_identity(finite, harmonic_marginal(p, r).subs(p, dimension))
    assert check_identity(finite, (harmonic_odd if dimension % 2 else harmonic_even)(p, r).subs(p, dimension))


def test_the_sums_equal_the_gamma_form_for_every_dimension():
    assert check_identity(harmonic_even(2 * n + 2, r), harmonic_marginal(2 * n + 2, r))
    assert check_identity(harmonic_odd(2 * n + 1, r), harmonic_marginal(2 * n + 1, r))


def test_a_norm_of_zero_gives_the_limit():
    for dimension in (3, 6):
        assert harmonic_marginal(dimension, 0) == sp.limit(harmonic_marginal(dimension, r), r, 0)


def test_a_float_norm_is_taken_exactly():
    expected = mpmath.gammainc(49, 0, 0.5, regularized=True)
    assert float(harmonic_marginal(100, 1.0)) == pytest.approx(float(expected), rel=1e-13, abs=0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: harmonic_marginal(2, r), "p must be at least 3"),
        (lambda: harmonic_marginal(4.5, r), "p must be an integer"),
        (lambda: harmonic_marginal(10**6, r), "past the limit of 2000"),
        (lambda: harmonic_marginal(-n, r), "cannot be"),
        (lambda: harmonic_marginal(4, -1), "r must be at least 0"),
        (lambda: harmonic_marginal(4, float("nan")), "r must be a finite number"),
        (lambda: harmonic_even(5, r), "p must be even"),
        (lambda: harmonic_odd(2 * n + 2, r), "p must be odd"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
