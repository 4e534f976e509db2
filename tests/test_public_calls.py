"""Every public call ignores the caller's error state and precision, leaves them alone, and refuses masks."""

import contextlib
import sys
from functools import partial

import mpmath
import numpy as np
import pandas as pd
import pytest
import scipy.special
import sympy as sp
from flint import ctx

import selinf_sym as ss
from selinf_sym.inference import ESTIMATORS, METHODS

# One value so far from the rest that densities and tails underflow.
X = np.array([50.0, 1, 0, 3, -2.5])
FAR = np.array([0, 1e-170, 3, 1e3, 1e170])
x = sp.Symbol("x", nonnegative=True)


def of(call, *names):
    """Return a call's attributes, or for a function what it makes of the result."""
    return lambda: [
        getattr(result, n) if isinstance(n, str) else n(result) for result in [call()] for n in names
    ]


def rule(call):
    return of(call, "nodes", "weights", lambda r: r.integrate(lambda z: z**200))


def emitted():
    return ss.Derivation("A tail").emit("tail", x, sp.exp(-x), equals=sp.cosh(x) - sp.sinh(x), atol=1e-300)(
        FAR[:4]
    )


LIMITS = "estimate", "lower", "upper", repr
RULES = {"truncated_mle": {"select": "absolute"}, "conditional_likelihood": {"threshold": 2}}
CALLS = {
    "Derivation": emitted,
    "Estimates": of(lambda: ss.infer(ss.Estimates.from_counts([0, 5, 900], [1000] * 3)), *LIMITS),
    "Estimates samples": of(
        lambda: ss.infer(ss.Estimates.from_samples([1, 2, 90, 91, 5, 7], list("aabbcc"))), *LIMITS
    ),
    "Lasso": of(partial(ss.infer, X, 1, select=ss.Lasso(2)), *LIMITS),
    "Stepwise": of(partial(ss.infer, X, 1, select=ss.Stepwise(2)), *LIMITS),
    "angular_rule": rule(partial(ss.angular_rule, 20, 1)),
    "ball_rule": rule(partial(ss.ball_rule, 2, 3, 1e-3)),
    "check_identity": of(partial(ss.check_identity, sp.exp(-1000 * x), sp.exp(-999 * x)), repr),
    "check_inequality": lambda: repr(ss.check_inequality(sp.exp(-1000 * x) <= 1)),
    "checked": lambda: ss.checked(x, sp.erfc(x) + sp.exp(-x), atol=1e-300)(FAR[:4]),
    "closed_form": lambda: repr(ss.closed_form(sp.Integral(sp.exp(-1000 * x), (x, 0, 1)), timeout=120)),
    "expansion": lambda: repr(ss.expansion(sp.exp(-1000 * x), x, 0, 2, timeout=120)),
    "cohen_sackrowitz": partial(ss.cohen_sackrowitz, FAR),
    "confidence_set": of(partial(ss.confidence_set, X, 1, k=2), repr, lambda s: s.contains([1e-200, 1e200])),
    "coverage": partial(ss.coverage, X, 3, [0.01, 2, 60]),
    "coverage_bound": partial(ss.coverage_bound, 50, 5, FAR, df=5),
    "coverage_bound digits": partial(ss.coverage_bound, 50, 5, [1, 90], "cube", digits=25),
    "fit_npmle": of(partial(ss.fit_npmle, X), "atoms", "weights", "gap", lambda f: f.posterior_mean(2 * X)),
    "fit_prior": of(
        partial(ss.fit_prior, X),
        lambda f: f.posterior_mean(X, 1),
        lambda f: f.probability_above(10, X, 1),
        lambda f: f.replication_power(X, 1, 0.1, 0.05),
    ),
    "gauss_hermite": of(partial(ss.gauss_hermite, 500), "nodes", "log_weights"),
    "gauss_jacobi": rule(partial(ss.gauss_jacobi, 40, 30, 0.5)),
    "gauss_jacobi digits": rule(partial(ss.gauss_jacobi, 5, 0, 1, digits=25)),
    "gauss_laguerre": of(partial(ss.gauss_laguerre, 300), "nodes", "log_weights"),
    "gauss_legendre": rule(partial(ss.gauss_legendre, 200)),
    "gauss_rule": rule(lambda: ss.gauss_rule(4, moments=lambda j: sp.Rational(1, j + 1))),
    "guess_schema": lambda: ss.guess_schema(pd.DataFrame({"estimate": FAR, "se": 1e-170})),
    "harmonic_estimate": partial(ss.harmonic_estimate, FAR),
    "harmonic_estimate digits": partial(ss.harmonic_estimate, X, digits=25),
    "harmonic_factor": partial(ss.harmonic_factor, 1000, FAR[:4]),
    "harmonic_log_marginal": partial(ss.harmonic_log_marginal, 1000, FAR[:4]),
    "harmonic_marginal": partial(ss.harmonic_marginal, 5, x),
    "horseshoe_posterior": of(partial(ss.horseshoe_posterior, FAR), "mean", "variance"),
    "horseshoe_posterior digits": of(partial(ss.horseshoe_posterior, 50, 0.1, digits=25), "mean", "variance"),
    "infer": of(partial(ss.infer, X, 1, k=2), *LIMITS, lambda r: [r.total.estimate, r.average.lower]),
    "infer control": of(partial(ss.infer, X, 1, control=2, df=4), *LIMITS),
    "infer discoveries": of(partial(ss.infer, X, 1, fdr=0.1), *LIMITS),
    "infer outcome": of(partial(ss.infer, X, 1, outcome=ss.read(X[::-1], 2), corr=0.5), *LIMITS),
    "infer followup": of(partial(ss.infer, X, 1, followup=ss.read(X - 40, 2)), *LIMITS),
    "infer close rivals": of(
        partial(ss.infer, np.array([0, 1, 40]) * 2.0**-45, 1, ranks=2, method="conditional"), *LIMITS
    ),
    **{f"infer {name}": of(partial(ss.infer, X, 1, method=name), *LIMITS) for name in METHODS},
    **{
        f"infer by {name}": of(partial(ss.infer, X, 1, estimator=name, **RULES.get(name, {})), *LIMITS)
        for name in ESTIMATORS
    },
    "james_stein": partial(ss.james_stein, FAR),
    "normal_posterior": of(
        partial(ss.normal_posterior, X, 1e-3), "mean", "variance", lambda p: p.quantile(1e-9)
    ),
    "plan": partial(ss.plan, 10**6, 1e-3, 0.999),
    "radial_rule": rule(partial(ss.radial_rule, 5, 3, 1e-3)),
    "radius": partial(ss.radius, 10**6, 20, [1e-10, 0.9]),
    "radius digits": partial(ss.radius, 9, 3, "0.05", digits=10),
    "rank": of(partial(ss.rank, X, 1), "lower", "upper", "winner_p", "could_be_best", repr),
    "read": of(partial(ss.read, X * 1e-170, 1e-170), repr),
    "shrink": of(partial(ss.shrink, X, 1, top=2), *LIMITS, "false_sign_rate", lambda r: repr(r.prior)),
    "shrink robust": of(partial(ss.shrink, X, 1, interval="robust"), *LIMITS),
    "simulate": of(partial(ss.simulate, X, 1, interval="hybrid", draws=50), repr),
    "spherical_bayes": partial(ss.spherical_bayes, X, lambda r: -np.log1p(r**3)),
    "table": of(lambda: ss.table("radial", m=2, k=3, digits=20), str),
    "truncated_mle": partial(ss.truncated_mle, [40, 40.01, 1e3], 40),
    "verify": of(partial(ss.verify, "3.9"), str),
}
# Types that compute nothing themselves, and a run of minutes that is made of the calls above.
UNTESTED = {"Method", "PrecisionError", "Schema", "Selection", "reproduce"}


def exactly(value):
    """Return nested results in a form that compares every bit."""
    if isinstance(value, list | tuple | np.ndarray):
        return [exactly(part) for part in (np.ravel(value) if isinstance(value, np.ndarray) else value)]
    return getattr(value, "_mpf_", None) or repr(value)


def state():
    return np.geterr(), scipy.special.geterr(), mpmath.mp.prec, ctx.prec


@contextlib.contextmanager
def strict():
    with np.errstate(all="raise"), scipy.special.errstate(all="raise"), mpmath.workprec(20), ctx.workprec(20):
        yield


def test_every_public_name_has_a_case():
    assert {name.split()[0] for name in CALLS} | UNTESTED == set(ss.__all__)


@pytest.mark.parametrize("name", CALLS)
def test_the_callers_state_changes_nothing(name):
    # Cached results would hide the arithmetic that made them.
    for module in [
        module
        for key, module in sys.modules.items()
        if key.startswith(("selinf_sym.inference", "selinf_sym.bounds", "selinf_sym.numerics"))
    ]:
        for member in vars(module).values():
            if hasattr(type(member), "cache_clear"):
                member.cache_clear()
    with strict():
        before, found = state(), CALLS[name]()
        assert state() == before
    assert exactly(found) == exactly(CALLS[name]())


MASKED = np.ma.array(X, mask=[0, 1, 0, 0, 0])


@pytest.mark.parametrize("masked", [MASKED, [MASKED], list(MASKED)], ids=["array", "in a list", "entry"])
@pytest.mark.parametrize(
    "call",
    [
        ss.cohen_sackrowitz,
        ss.fit_npmle,
        ss.fit_prior,
        ss.harmonic_estimate,
        ss.horseshoe_posterior,
        ss.james_stein,
        ss.normal_posterior,
        lambda m: ss.horseshoe_posterior(m, 1, digits=20),
        lambda m: ss.harmonic_factor(5, m, digits=20),
        lambda m: ss.harmonic_log_marginal(5, m),
        lambda m: ss.spherical_bayes(m, np.log),
        lambda m: ss.truncated_mle(m, 0),
        lambda m: ss.coverage(m, 1, 2),
        lambda m: ss.coverage_bound(5, 2, m),
        lambda m: ss.radius(5, 2, m),
        lambda m: ss.infer(m, 1),
        lambda m: ss.infer(X, 1, labels=m),
        lambda m: ss.confidence_set(m, 1),
        lambda m: ss.confidence_set(X, 1, k=5).contains(m),
        lambda m: ss.rank(X, m),
        lambda m: ss.read(m, 1),
        lambda m: ss.simulate(m, 1, interval="naive"),
        lambda m: ss.Estimates.from_counts([1] * 5, m),
        lambda m: ss.Estimates.from_samples(m, list("aabbb")),
        lambda m: ss.Estimates.from_scores(m),
        lambda m: ss.fit_npmle(X).posterior_mean(m),
        lambda m: ss.fit_prior(X).posterior_mean(m, 1),
        lambda m: ss.normal_posterior(X).quantile(0.5, m),
        lambda m: ss.gauss_rule(2, moments=m),
        lambda m: ss.checked(x, x + 1)(m),
    ],
)
def test_masked_entries_are_refused(call, masked):
    with pytest.raises(ValueError, match="masked entries"):
        call(masked)


def test_a_mask_that_hides_nothing_is_harmless():
    assert ss.james_stein([np.ma.array(X)]).tolist() == [ss.james_stein(X).tolist()]
