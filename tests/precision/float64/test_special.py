"""Measure the accuracy that the bounds assume of NumPy and SciPy, and the slopes that carry errors."""

import os

import flint
import numpy as np
import pytest

from selinf_sym.precision import Bounded, Kernel
from selinf_sym.precision.float64.elementary import ELEMENTARY
from selinf_sym.precision.float64.special import COMPLEX_MODELS, REAL_MODELS

# Raise this to measure a new release of SciPy thoroughly.
POINTS = int(os.environ.get("SELINF_SYM_MEASURED_POINTS", 240))


def spread(rng, low, high):
    return 10 ** rng.uniform(low, high, POINTS)


def mixed(rng, *samples):
    return np.choose(rng.integers(len(samples), size=POINTS), samples)


def reals(rng):
    near = [1 + rng.choice([-1, 1], POINTS) * spread(rng, -15, 0), rng.uniform(0, 40, POINTS)]
    sizes = mixed(rng, spread(rng, -200, 200), spread(rng, -3, 3), rng.uniform(0, 4, POINTS), *near)
    return (rng.choice([-1, 1], POINTS) * sizes,)


def complexes(rng):
    turn = np.exp(1j * rng.uniform(-np.pi, np.pi, POINTS))
    near = rng.choice([1, -1, 1j, -1j], POINTS) + turn * spread(rng, -12, 0)
    flat = rng.choice([1, 1j], POINTS) * (rng.normal(0, 5, POINTS) + 1j * turn.imag * spread(rng, -12, 0))
    return (mixed(rng, turn * spread(rng, -20, 8), turn * spread(rng, -1, 1.5), near, flat),)


def gamma_arguments(rng):
    a = mixed(rng, spread(rng, -3, 2.5), spread(rng, 1, 7), np.ceil(spread(rng, 0, 3)) / 2)
    near = np.abs(a + 6 * np.sqrt(a) * rng.normal(size=POINTS))
    return a, mixed(rng, near, np.minimum(a * rng.uniform(0.3, 2, POINTS), a + 3000), spread(rng, -8, 3))


def beta_arguments(rng):
    a, b = (
        mixed(
            rng,
            spread(rng, -2, 3),
            spread(rng, 1, 7),
            np.ceil(spread(rng, 0, 3)) / 2,
            np.ceil(spread(rng, 0, 4)),
        )
        for _ in range(2)
    )
    mean = a / (a + b)
    near = mean + np.sqrt(mean * (1 - mean) / (a + b + 1)) * rng.normal(size=POINTS) * spread(rng, 0, 1.2)
    x = mixed(
        rng, near, near, rng.random(POINTS), mean * spread(rng, -3, 1), 1 - (1 - mean) * spread(rng, -3, 1)
    )
    return a, b, np.where((x > 0) & (x < 1), x, mean)


def bessel_arguments(rng):
    order = mixed(rng, spread(rng, -3, 2.3), np.floor(spread(rng, -1, 2.6)) / 2, np.floor(spread(rng, -1, 1)))
    turning = np.abs(order + 3 * np.cbrt(order + 1) * rng.normal(size=POINTS))
    x = mixed(rng, spread(rng, -6, 8), spread(rng, -1, 3), rng.uniform(-40, 40, POINTS), turning)
    return order, x


def scaled_bessel_arguments(rng):
    order = np.ceil(spread(rng, 0, 3.5)) / 2 - 0.5
    return order, mixed(rng, spread(rng, -3, 8), (order + 1) * spread(rng, -1, 3))


def hyper_arguments(count):
    def sample(rng):
        def parameter():
            return mixed(rng, spread(rng, -2, 2), rng.normal(0, 8, POINTS), rng.integers(-9, 9, POINTS) / 2)

        z = rng.uniform(-4, 1, POINTS) if count == 3 else rng.choice([-1, 1], POINTS) * spread(rng, -3, 2.5)
        return (*(parameter() for _ in range(count)), z)

    return sample


SAMPLERS = {
    **dict.fromkeys(["gamma_p", "gamma_q"], gamma_arguments),
    **dict.fromkeys(["besselj", "bessely", "besseli", "besselk"], bessel_arguments),
    **dict.fromkeys(["beta_p", "beta_q"], beta_arguments),
    **dict.fromkeys(["erfinv", "erfcinv"], lambda rng: (np.tanh(abs(reals(rng)[0])),)),
    "ive": scaled_bessel_arguments,
}
FORMULAS = {
    "0f1": lambda ar, b, z: ar.hyper((), (b,), z),
    "1f1": lambda ar, a, b, z: ar.hyper((a,), (b,), z),
    "2f1": lambda ar, a, b, c, z: ar.hyper((a, b), (c,), z),
}
CASES = [
    *((name, SAMPLERS.get(name, reals)) for name in [*ELEMENTARY, *REAL_MODELS]),
    *((name, complexes) for name in [*ELEMENTARY, *COMPLEX_MODELS]),
    *((name, hyper_arguments(count)) for count, name in enumerate(FORMULAS, 1)),
]


def worst_share_of_bound(name, args, shifts, enclose):
    """Return the largest true error as a share of its bound, where it occurs, and how many were bounded."""
    kernel = Kernel(FORMULAS.get(name, lambda ar, *args: getattr(ar, name)(*args)))
    given = [x if s is None else Bounded(x, abs((x + s) - x)) for x, s in zip(args, shifts, strict=True)]
    moved = [x if s is None else x + s for x, s in zip(args, shifts, strict=True)]
    value, bound = kernel.bounded(*given)
    shares = []
    for row in np.flatnonzero(np.isfinite(bound)):
        truth = enclose(name, *(x[row] for x in moved))
        if truth is not None:
            with flint.ctx.workprec(200):
                error = float(abs(truth.mid() - flint.acb(complex(value[row]))).mid())
            shares.append((error and error / bound[row], [x[row].item() for x in args]))
    return *max(shares, key=lambda item: item[0]), len(shares)


@pytest.mark.parametrize(("name", "sampler"), CASES)
def test_library_function_is_as_accurate_as_assumed(name, sampler, enclose):
    args = sampler(np.random.default_rng(1))
    share, where, count = worst_share_of_bound(name, args, [None] * len(args), enclose)
    assert share <= 1, where
    assert count > POINTS / 5


@pytest.mark.parametrize(("name", "sampler"), CASES)
def test_bound_covers_an_error_in_any_argument(name, sampler, enclose):
    rng = np.random.default_rng(2)
    args = sampler(rng)
    moved = rng.integers(len(args), size=POINTS)
    direction = (
        np.exp(2j * np.pi * rng.random(POINTS)) if np.iscomplexobj(args) else rng.choice([-1, 1], POINTS)
    )
    size = direction * mixed(rng, spread(rng, -13, -7), spread(rng, -6, -1))
    shifts = [(moved == place) * size * abs(x) for place, x in enumerate(args)]
    share, where, count = worst_share_of_bound(name, args, shifts, enclose)
    assert share <= 1, where
    assert count > POINTS / 8
