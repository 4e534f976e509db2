"""The usual names of columns and of intercepts, in DataFrames and in files."""

import re
from typing import Any

# Headings from R, statsmodels, Stata, SAS and SPSS, as `column_key` spells them.
USUAL = {
    "estimate": {
        *("estimate", "estimates", "est", "coef", "coeff", "coefficient", "coefficients", "b", "beta"),
        *("betahat", "effectsize", "params", "parameterestimate"),
    },
    "se": {
        *("se", "stderr", "stderror", "sterr", "standarderror", "standarderrors", "sebeta", "secoef", "bse"),
        *("robustse", "robuststderr"),
    },
    "visitors": {"visitors", "users", "trials", "sessions", "impressions", "participants"},
    "conversions": {"conversions", "converted", "successes"},
}
# These could head something else, so they count only if no other column does.
VAGUE = {
    "estimate": {
        *("effect", "mean", "value", "x", "lift", "difference"),
        *("dydx", "emmean", "log2foldchange", "yi"),
    },
    "se": {"sem", "lfcse", "sei"},
    "visitors": {"n", "samplesize", "total"},
    "conversions": {"clicks", "events", "purchases", "signups"},
}
# The likeliest first.
LABELS = (
    *("label", "name", "term", "item", "arm", "variant", "treatment", "group", "id"),
    *("variation", "parm", "parameter", "variable", "var"),
)

INTERCEPTS = frozenset(
    {"Intercept", "intercept", "INTERCEPT", "(Intercept)", "(Constant)", "const", "Const", "_cons"}
)
# Minitab's name for an intercept, but also that of a dose, a price or a learning rate.
DOUBTFUL_INTERCEPTS = frozenset({"Constant", "constant", "CONSTANT"})


def column_key(heading: Any) -> str:
    """Return a heading in lower case, without spaces or punctuation.

    >>> column_key("Std. Error")
    'stderror'
    """
    return re.sub(r"[\W_]", "", str(heading)).casefold()


def columns_for(role: str, headings: Any) -> list[int]:
    """Return the positions of the headings that may hold `role`, or for "label" the likeliest first.

    >>> columns_for("estimate", ["Mean", "Coef."]), columns_for("label", ["id", "x", "Name"])
    ([1], [2, 0])
    """
    keys = list(enumerate(map(column_key, headings)))
    if role == "label":
        return [position for name in LABELS for position, key in keys if key == name]
    usual, vague = ([position for position, key in keys if key in names[role]] for names in (USUAL, VAGUE))
    return usual or vague
