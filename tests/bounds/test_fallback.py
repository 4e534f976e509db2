"""The final answers are judged by the kernels' bounds, and recomputed where those are too wide."""

from functools import partial

import pytest

from selinf_sym import PrecisionError, coverage, coverage_bound, radius
from selinf_sym.bounds import law
from selinf_sym.kernels import coverage_closed, coverage_means, coverage_threshold
from selinf_sym.numerics import judging


def spoil(monkeypatch, kernel):
    """Multiply a kernel's first argument by a 1 that float64 gets wrong in the fifth digit."""
    formula = kernel.formula

    def spoiled(ar, *args):
        return formula(ar, args[0] * ((ar.ratio(1, 3) + 2**38 - 2**38) * 3), *args[1:])

    named = {
        2: lambda ar, a, b: spoiled(ar, a, b),
        3: lambda ar, a, b, c: spoiled(ar, a, b, c),
        4: lambda ar, a, b, c, d: spoiled(ar, a, b, c, d),
    }
    monkeypatch.setattr(kernel, "formula", named[len(kernel.names)])


@pytest.mark.parametrize(
    ("kernel", "call", "promised"),
    [
        (coverage_threshold.log_top, partial(radius, 10, 3), 1e-9),
        (coverage_threshold.log_signed_rest, partial(coverage_bound, 60, 3, 4, "tied"), 1e-9),
        (coverage_closed.cube_tails, partial(radius, 10, 3, [0.05, 0.8], "cube"), 1e-9),
        (coverage_closed.cube_tails, partial(coverage_bound, 10, 1, 3, df=4), 1e-9),
        (coverage_means.mills, partial(coverage, [0, 0.5, 1, 1, 3], 3, 2.5), 1e-7),
    ],
)
def test_a_kernel_that_loses_digits_is_caught_and_replaced(monkeypatch, kernel, call, promised):
    right = call()
    spoil(monkeypatch, kernel)
    assert call() == pytest.approx(right, abs=promised)
    with monkeypatch.context() as without_fallback:
        without_fallback.setattr(law, "refined", judging.bounded)
        with pytest.raises(PrecisionError, match="cannot be given"):
            call()
    monkeypatch.setattr(law, "bounded", judging.plain)
    assert call() != pytest.approx(right, abs=promised)


@pytest.mark.parametrize(
    "call",
    [
        partial(coverage_bound, 10**9, 10**4, 462.9, select="absolute"),
        partial(radius, 3, 3, 1e-10, "cubature", m=24),
    ],
)
def test_input_on_which_the_fallback_is_needed(monkeypatch, call):
    assert call() == pytest.approx(float(call(digits=11)), abs=1e-9)
    monkeypatch.setattr(law, "refined", judging.bounded)
    with pytest.raises(PrecisionError, match="cannot be given"):
        call()
