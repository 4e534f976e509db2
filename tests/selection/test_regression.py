"""The lasso and forward search, against scikit-learn, a plain search, and the rule run along each line."""

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn import linear_model

import selinf_sym as ss
from selinf_sym.reading import competing
from selinf_sym.selection import lines


def regression(seed, n=150, p=10):
    rng = np.random.default_rng(seed)
    columns = (rng.normal(size=(n, p)) + rng.normal(size=(n, 1))) * rng.lognormal(size=p) + rng.normal(size=p)
    columns[:, 0] = columns[:, 0] > np.median(columns[:, 0])
    standard = (columns - columns.mean(axis=0)) / columns.std(axis=0)
    y = 3 + standard[:, :3] @ [0.3, -0.3, 0.2] + rng.normal(size=n)
    return sm.OLS(y, sm.add_constant(columns)), standard, y


@pytest.mark.parametrize("seed", range(8))
def test_the_lasso_keeps_what_scikit_learn_keeps(seed):
    model, standard, y = regression(seed)
    for penalty in 0.3, 1, 2.5:
        alpha = penalty * np.sqrt(model.fit().scale / len(y))
        kept = np.flatnonzero(linear_model.Lasso(alpha, tol=1e-12, max_iter=10**5).fit(standard, y).coef_)
        for fit in model.fit(), model.fit(cov_type="HC2"):
            assert sorted(ss.infer(fit, select=ss.Lasso(penalty), method="naive").index - 1) == kept.tolist()


@pytest.mark.parametrize("seed", range(8))
def test_stepwise_adds_what_a_plain_search_adds(seed):
    (model, standard, y), chosen = regression(seed), []
    for steps in range(1, 6):
        rest = [at for at in range(10) if at not in chosen]
        chosen.append(
            min(rest, key=lambda at: np.linalg.lstsq(standard[:, [*chosen, at]], y - y.mean())[1][0])
        )
        assert sorted(ss.infer(model.fit(), select=ss.Stepwise(steps), method="naive").index - 1) == sorted(
            chosen
        )


@pytest.mark.parametrize("rule", [ss.Lasso(1), ss.Stepwise(3)], ids=["lasso", "stepwise"])
@pytest.mark.parametrize("cov_type", ["nonrobust", "HC2"])
def test_the_steps_along_a_line_are_those_of_the_rule_itself(rule, cov_type):
    data = competing(regression(1)[0].fit(cov_type=cov_type), every_column=True)
    rule, x, offsets = rule.bound(data), data.x[None], np.linspace(-30, 30, 601) + 1e-4
    picks = rule.pick(x, data.noise)
    [line] = lines(x, picks, data.noise, rule.visits(data.noise))
    for j, ends, sizes in zip(picks.index[0], *line.standardised(rule.along(line)), strict=True):
        kept = rule.keeps(x + offsets[:, None] * data.se[j] * data.noise.slopes(j), data.noise)
        assert sizes[np.searchsorted(ends, offsets)].tolist() == (kept[:, j] * kept.sum(axis=1)).tolist()


@pytest.mark.parametrize("rule", [ss.Lasso(2), ss.Stepwise(3)], ids=["lasso", "stepwise"])
def test_the_full_coefficients_are_covered_where_the_usual_intervals_fail(rule):
    cov = np.linalg.inv(0.5 ** np.abs(np.subtract.outer(range(15), range(15))))
    options = {"theta": np.r_[3.5, -3.5, np.zeros(13)], "cov": cov, "select": rule, "draws": 300}
    joint, average, usual = (
        ss.simulate(interval=name, cover=cover, **options)
        for name, cover in (("adaptive", "all"), ("adaptive", "average"), ("naive", "all"))
    )
    assert joint.coverage > 0.92 and average.false_coverage < 0.06 < usual.false_coverage
    assert average.length < joint.length < 7 * np.sqrt(cov.diagonal().max())


def test_the_result_says_what_is_estimated():
    result = ss.infer(regression(0)[0].fit(), select=ss.Lasso(1))
    assert (
        "full model" in result.title and "cross-validation" in str(result) and np.isfinite(result.lower).all()
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ss.Lasso(0), "penalty must be positive"),
        (lambda: ss.infer([1, 2], 1, select=ss.Stepwise(3)), "at most the number of columns"),
        (lambda: ss.infer([1, 2], cov=np.ones((2, 2)), select=ss.Lasso(1)), "singular"),
        (lambda: ss.infer([1, 2, 3], 1, control=0, select=ss.Lasso(1)), "leave out by=, control="),
        (lambda: ss.infer(ss.read([1, 2], 1, cov="unknown"), select=ss.Lasso(1)), "correlations"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
