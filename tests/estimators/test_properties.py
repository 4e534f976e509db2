"""What all the estimators have in common."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from selinf_sym import estimators
from selinf_sym.estimators.horseshoe import _rule
from selinf_sym.kernels import (
    cohen_sackrowitz,
    conjugate,
    horseshoe,
    mixture,
    normal_mixture,
    spherical,
    truncated_score,
)

ESTIMATORS = {
    "james_stein": estimators.james_stein,
    "cohen_sackrowitz": lambda x, se: estimators.cohen_sackrowitz(x, np.max(se))[..., None],
    "truncated": lambda x, se: estimators.truncated_mle(x, np.min(np.abs(x), axis=-1, keepdims=True), se),
    "horseshoe": lambda x, se: estimators.horseshoe_posterior(x, se=se).mean,
    "spherical": lambda x, se: estimators.spherical_bayes(x, lambda r: -np.log1p(r**2), se),
    "normal": lambda x, se: estimators.normal_posterior(x, se).mean,
    "normal median": lambda x, se: estimators.normal_posterior(x, se).quantile(0.5),
    "npmle": lambda x, se: estimators.fit_npmle(x, se).posterior_mean(x, se),
}
FOLLOW_SHIFTS = {"cohen_sackrowitz", "normal", "normal median", "npmle"}
X, SE = np.array([-1.5, 0.25, 0.75, 2.0, 4.5]), np.array([1.0, 0.5, 2.0, 1.0, 1.5])

items = st.lists(st.tuples(st.integers(-1000, 1000), st.integers(10, 300)), min_size=3, max_size=12)


@pytest.mark.parametrize("name", ESTIMATORS)
@given(items=items, scale=st.sampled_from([1e-200, 0.003, 7, 1e200]), shift=st.floats(-50, 50))
def test_equivariance(name, items, scale, shift):
    x, se = np.transpose(items) / 100
    estimate = ESTIMATORS[name]
    shift *= name in FOLLOW_SHIFTS
    sign = 1 if name == "cohen_sackrowitz" else -1
    moved = estimate(sign * scale * (x[::-1] + shift), scale * se[::-1])[::-1]
    np.testing.assert_allclose(sign * moved / scale - shift, estimate(x, se), rtol=0, atol=1e-9)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_batch_equals_its_rows_and_input_is_untouched(name):
    x = np.random.default_rng(0).normal(0, 2, (2, 3, 5))
    x.flags.writeable = False
    found = ESTIMATORS[name](x, SE)
    for row in np.ndindex(2, 3):
        np.testing.assert_allclose(found[row], ESTIMATORS[name](x[row], SE), rtol=0, atol=1e-12)
    assert ESTIMATORS[name](np.empty((0, 5)), SE).shape[0] == 0


@pytest.mark.parametrize("name", ESTIMATORS)
@pytest.mark.parametrize(
    ("x", "se"), [([1, np.nan, 2], 1), ([1, np.inf, 2], 1), (X, 0), (X, np.inf), (X, -1)]
)
def test_bad_values_are_refused(name, x, se):
    with pytest.raises(ValueError, match="must be"):
        ESTIMATORS[name](x, se)


@pytest.mark.parametrize(
    ("x", "se", "message"),
    [
        ([], 1, "at least 1"),
        (3, 1, "sequence"),
        (X, [1, 2], "does not fit"),
        (np.zeros(10**7 + 1, bool), 1, "limit"),
    ],
)
def test_bad_shapes_are_refused(x, se, message):
    with pytest.raises(ValueError, match=message):
        estimators.fit_npmle(x, se)


@pytest.mark.parametrize(
    ("name", "kernel"),
    [
        ("james_stein", conjugate.james_stein),
        ("cohen_sackrowitz", cohen_sackrowitz.step),
        ("truncated", truncated_score.mean_gap),
        ("horseshoe", horseshoe.tilt),
        ("horseshoe", horseshoe.node),
        ("spherical", spherical.bessel),
        ("normal", normal_mixture.given_tau),
        ("normal", conjugate.precision),
        ("normal median", conjugate.component),
        ("npmle", mixture.likelihood),
        ("npmle", mixture.odds),
    ],
)
def test_a_disturbed_kernel_changes_the_estimate(monkeypatch, name, kernel):
    # A cached rule would hide the kernel that made it.
    monkeypatch.setattr("selinf_sym.estimators.horseshoe._rule", _rule.__wrapped__)
    before, formula = ESTIMATORS[name](X, SE), kernel.formula
    monkeypatch.setattr(kernel, "formula", lambda ar, *args: formula(ar, *args[:-1], args[-1] * 101 / 100))
    assert np.abs(ESTIMATORS[name](X, SE) - before).max() > 1e-5


def test_float_calls_import_nothing_heavy():
    script = """
import sys, selinf_sym as ss
x = [2.0, 3.0, 7.0]
ss.james_stein(x), ss.cohen_sackrowitz(x), ss.truncated_mle(x, 2), ss.horseshoe_posterior(x), ss.fit_npmle(x)
ss.normal_posterior(x).quantile(0.1), ss.spherical_bayes(x, lambda r: -r)
print(*{"sympy", "mpmath", "pandas", "scipy.stats"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
