"""Properties and edge cases that hold for every method."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import selinf_sym as ss
from selinf_sym.inference import METHODS

every_method = pytest.mark.parametrize("method", list(METHODS))
few = settings(max_examples=6)
seeds = st.integers(0, 10**6)


def accepts(method, **options):
    try:
        ss.infer([1, 2, 4], method=method, **options)
    except ValueError:
        return False
    return True


def case(seed, method):
    """Return data, and options that the method accepts."""
    rng = np.random.default_rng(seed)
    p = rng.integers(3, 9)
    x, se = 2 * rng.normal(size=p), rng.uniform(0.5, 2, p) if accepts(method, se=[1, 2, 3]) else np.ones(p)
    factor = rng.uniform(0, 1, p) * (seed % 2 and accepts(method, se=1, control=0))
    options = {"method": method, "k": 2 if accepts(method, se=1, k=2) else 1}
    return x, np.diag(se**2) + np.outer(factor, factor), options


def numbers(result):
    return np.array([result.lower, result.estimate, result.upper])


def assert_close(actual, expected, method):
    # An NPMLE is fitted to a likelihood within 1e-6 of the best, which leaves its atoms that much play.
    assert (np.abs(actual - expected) <= (1e-4 if method == "npmle" else 1e-8) * (1 + np.abs(expected))).all()


@every_method
@few
@given(seeds, st.sampled_from([1e-120, 0.37, 1e120]))
def test_order_units_and_origin_do_not_matter(method, seed, unit):
    x, cov, options = case(seed, method)
    order = np.random.default_rng(seed).permutation(x.size)
    plain = ss.infer(x, cov=cov, **options)
    moved = ss.infer(unit * (x[order] + 10), cov=unit**2 * cov[np.ix_(order, order)], **options)
    assert order[moved.index].tolist() == plain.index.tolist()
    assert_close(numbers(moved) / unit - 10, numbers(plain), method)


@every_method
@few
@given(seeds)
def test_smallest_mirrors_largest(method, seed):
    x, cov, options = case(seed, method)
    mirrored = ss.infer(-x, cov=cov, select="smallest", **options)
    assert_close(-numbers(mirrored)[::-1], numbers(ss.infer(x, cov=cov, **options)), method)


# The hybrid's window changes with alpha, and near a tie its interval follows the window's end.
@pytest.mark.parametrize("method", [name for name in METHODS if name != "hybrid"])
@few
@given(seeds, st.floats(1e-6, 0.25))
def test_intervals_nest_in_alpha(method, seed, alpha):
    x, cov, options = case(2 * seed, method)
    wide, narrow = (ss.infer(x, cov=cov, alpha=a, **options) for a in (alpha, 2 * alpha))
    assert (wide.lower < narrow.lower).all() and (narrow.upper < wide.upper).all()


@pytest.mark.parametrize("method", [name for name in METHODS if name not in ("hybrid", "npmle")])
def test_one_item_needs_no_correction(method):
    result = ss.infer(3.0, 2.0, method=method)
    np.testing.assert_allclose(numbers(result), [result.naive_lower, [3], result.naive_upper], rtol=1e-12)


@every_method
@pytest.mark.parametrize(
    ("x", "se"),
    [
        ([-5, -7, -6.5, -30], [1, 1, 1, 1]),
        ([1000, 0.5, -0.3, 0], [1, 1, 1, 1]),
        ([-1000, 0.5, -0.3, 0], [1, 1, 1, 1]),
        ([1, 0.9, 30, 0.2], [0.01, 1, 100, 0.1]),
        ([1, 0.9, -30, 0.2], [0.01, 1, 100, 0.1]),
        ([3e-190, 1e-190, 0], [1e-190] * 3),
        ([3e190, 1e190, 0], [1e190] * 3),
        ([1e90, 1, 0], [1, 1, 1]),
    ],
)
def test_awkward_data(method, x, se):
    x, se = np.array(x, float), np.array(se if accepts(method, se=[1, 2, 3]) else [se[0]] * len(x), float)
    x.flags.writeable = se.flags.writeable = False
    result = ss.infer(x, se, method=method)
    assert result.index[0] == np.argmax(x) and np.isfinite(numbers(result)).all()
    assert result.lower <= result.estimate <= result.upper
    if x[0] == 1000:
        assert result.lower < 999 and result.upper > 1001


@pytest.mark.parametrize("method", [name for name in METHODS if name not in ("conditional", "hybrid")])
def test_all_values_equal(method):
    result = ss.infer([2, 2, 2, 2], 1, labels=list("dbac"), method=method)
    assert result.label[0] == "a" and result.lower < 2 < result.upper
    assert result.estimate == pytest.approx(2) and "a, b, c and d tie" in result.notes[0]


@pytest.mark.parametrize("control", [None, 0])
@pytest.mark.parametrize("method", ["adaptive", "simultaneous", "hybrid", "zoom"])
def test_no_p_by_p_matrix(method, control):
    rng = np.random.default_rng(0)
    x, se = rng.normal(size=20_000), rng.uniform(1, 2, 20_000)
    tracemalloc.start()
    ss.infer(x, se, method=method, control=control, estimator="naive")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100 * x.nbytes


def test_no_heavy_library_is_imported():
    script = (
        "import sys, selinf_sym as ss\n"
        "for method in ss.inference.METHODS: str(ss.infer([1, 2, 4], 1, method=method))\n"
        "print(*{'sympy', 'mpmath', 'pandas', 'matplotlib', 'rich', 'flint', 'scipy.stats'} & "
        "set(sys.modules))"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.strip() == b""
    )
