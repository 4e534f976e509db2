import itertools
import math
import tracemalloc

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import roots_jacobi

import selinf_sym as ss
from selinf_sym.quadrature import ball


def moment(powers, h):
    """The integral of a monomial over the ball, by Dirichlet's formula."""
    if any(power % 2 for power in powers):
        return 0
    total = sum(powers) + len(powers)
    gammas = mpmath.fprod(mpmath.gamma(mpmath.mpf(power + 1) / 2) for power in powers)
    return gammas / mpmath.gamma(mpmath.mpf(total) / 2 + 1) * mpmath.mpf(h) ** total


@given(st.integers(0, 2), st.integers(1, 5), st.data())
def test_degree_is_4m_plus_3(m, k, data):
    axes = data.draw(st.lists(st.integers(0, k - 1), max_size=2 * m + 1))
    rule = ss.ball_rule(m, k, 1.5)
    powers = 2 * np.bincount(axes, minlength=k)
    value = rule.integrate(lambda z: (z**powers).prod(axis=1))
    assert value == pytest.approx(float(moment(powers.tolist(), 1.5)), rel=2e-14)
    powers[data.draw(st.integers(0, k - 1))] += 1
    assert abs(rule.integrate(lambda z: (z**powers).prod(axis=1))) < 1e-14 * value
    beyond = rule.integrate(lambda z: (z**2).sum(axis=1) ** (2 * m + 2))
    assert abs(beyond / (moment([0] * k, 1.5) * 1.5 ** (4 * m + 4) * k / (4 * m + 4 + k)) - 1) > 1e-6


def test_points_are_those_of_the_dissertation_in_order():
    m, h = 1, 2.0
    s, c = roots_jacobi(m + 1, 0, 1)
    radii = zip(h * np.sqrt((1 + s) / 2), c / 2 * (h / math.sqrt(2)) ** 4, strict=True)
    third, second = (list(zip(*roots_jacobi(2 * m + 2, a, a), strict=True)) for a in (0.5, 0))
    expected = []
    for (r, w), (y3, b3), (y2, b2), g in itertools.product(radii, third, second, range(1, 4 * m + 5)):
        phi, s2, s3 = 2 * math.pi * g / (4 * m + 4), math.sqrt(1 - y2**2), math.sqrt(1 - y3**2)
        point = [math.sin(phi) * s2 * s3, math.cos(phi) * s2 * s3, y2 * s3, y3]
        expected.append([*(r * x for x in point), w * b3 * b2 * math.pi / (2 * m + 2)])
    np.testing.assert_allclose(
        np.column_stack(tuple(ss.ball_rule(m, 4, h))), expected, rtol=1e-13, atol=1e-15
    )


@pytest.mark.parametrize("chunk", [1, 40, 10**6])
@pytest.mark.parametrize(("m", "k"), [(0, 1), (3, 1), (2, 2), (1, 5)])
def test_chunks_and_factors_give_the_same_points(monkeypatch, chunk, m, k):
    monkeypatch.setattr(ball, "CHUNK", chunk)
    rule = ss.ball_rule(m, k, 3)
    (r, c), (directions, b) = rule.radial, rule.directions
    assert rule.nodes.shape == (rule.size, k)
    for z, w in map(np.concatenate, zip(*rule.chunks(), strict=True)), rule:
        np.testing.assert_allclose(z, np.kron(r[:, None], directions), rtol=1e-15)
        np.testing.assert_allclose(w, np.kron(c, b), rtol=2e-15)


@pytest.mark.parametrize(("m", "k"), [(2, 1), (20, 2), (1, 4)])
def test_certified_and_float_rules_agree_zeros_included(m, k):
    z, w = ss.ball_rule(m, k, "0.7")
    proved = ss.ball_rule(m, k, "0.7", digits=40)
    np.testing.assert_allclose(z, np.array(proved.nodes, float), rtol=2e-15)
    np.testing.assert_allclose(w, np.array(proved.weights, float), rtol=1e-14)
    assert (z == 0).sum() == (k > 1) * len(w) // (m + 1) and not np.signbit(z[z == 0]).any()
    assert len(proved.directions.nodes) == len(w) // (m + 1)
    with mpmath.workdps(60):
        assert abs(proved.integrate(lambda z: z[0] ** 6) / moment([6] + [0] * (k - 1), "0.7") - 1) < 1e-45


def test_changing_a_factor_leaves_the_rule_alone():
    rule = ss.ball_rule(1, 2)
    rule.radial.nodes[:] = rule.directions.nodes[:] = 0
    assert (rule.nodes == ss.ball_rule(1, 2).nodes).all()


def test_a_rule_too_large_to_hold_integrates_in_little_memory():
    rule = ss.ball_rule(8, 6)
    with pytest.raises(ValueError, match=r"34012224 points are past the limit of 20000000.*integrate"):
        _ = rule.nodes
    tracemalloc.start()
    try:
        value = rule.integrate(lambda z: z[:, 2] ** 2)
        assert tracemalloc.get_traced_memory()[1] < 1e7
    finally:
        tracemalloc.stop()
    assert value == pytest.approx(float(moment([0, 0, 2, 0, 0, 0], 1)), rel=1e-14)


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ((8, 8), "past the limit of 10000000000"),
        ((1, 10**30), "past the limit"),
        ((8, 6, 1, 20), "past the limit of 1666666 for this k at 20 digits"),
        ((1.5, 2), "m must be an integer"),
        ((1, 0), "k must be at least 1"),
        ((1, 2, -1), "h must be positive"),
        ((1, 2, math.nan), "h must be a finite number"),
    ],
)
def test_bad_input(args, words):
    with pytest.raises(ValueError, match=words):
        ss.ball_rule(*args)
