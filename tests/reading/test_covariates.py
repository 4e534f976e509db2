"""What else is known of the items: covariates, and the information that a least-squares fit holds."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm

import selinf_sym as ss
from selinf_sym.reading import competing

ZONES = pd.DataFrame({"zone": list("abc"), "estimate": [1.0, 3, 2], "se": 1.0, "income": [7.0, 8, 9]})
INCOME = ZONES.set_index("zone").income


@pytest.mark.parametrize(
    "given",
    [
        "income",
        ["income"],
        [7, 8, 9],
        np.array([[7], [8], [9]]),
        INCOME[::-1],
        dict(INCOME[::-1]),
        {"income": INCOME[::-1]},
        INCOME[::-1].to_frame(),
        pl.from_pandas(INCOME[::-1].reset_index()),
    ],
)
def test_a_covariate_follows_its_item(given):
    for source in ZONES, io.StringIO(ZONES.to_csv(index=False)):
        assert competing(source, covariates=given, control="b").covariates.values.tolist() == [[7], [9]]


def test_covariates_keep_their_names_when_the_items_are_narrowed():
    data = ss.read(ss.read(ZONES, covariates=["income", "se"]), exclude="a")
    assert (data.covariates.names, data.covariates.values.tolist()) == (("income", "se"), [[8, 1], [9, 1]])


@pytest.mark.parametrize("cell", [None, "high"])
def test_a_covariate_that_is_no_number_names_its_row(cell):
    frame = ZONES.assign(income=[7, cell, 9])
    for given in "income", frame.income:
        with pytest.raises(ValueError, match=r"row 2: .*'income' of 'b' is"):
            ss.read(frame, covariates=given)
        assert len(ss.read(frame, covariates=given, exclude="b")) == 2


@pytest.mark.parametrize("kind", ["nonrobust", "HC1"])
def test_a_least_squares_fit_holds_its_information(kind):
    rng = np.random.default_rng(0)
    design = np.c_[np.ones(40), rng.normal(size=(40, 2)) * [1, 1e4], np.arange(40) % 2]
    y, weights = rng.normal(size=40), rng.uniform(1, 3, 40)
    fit = sm.WLS(y, design, weights).fit(cov_type=kind)
    white, response = design * weights[:, None] ** 0.5, y * weights**0.5
    variance = np.linalg.lstsq(white, response)[1] / 36
    for options, kept in ({"every_column": True}, [1, 2, 3]), ({"items": ["x1", "x3"]}, [1, 3]):
        others = np.delete(white, kept, 1)
        z = white[:, kept] - others @ np.linalg.lstsq(others, white[:, kept])[0]
        np.testing.assert_allclose(competing(fit, **options).information, z.T @ z / variance, rtol=1e-8)
