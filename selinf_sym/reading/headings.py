"""The usual names of columns and of intercepts."""

import math
import re

RATIOS = {
    **dict.fromkeys(("or", "aor", "oddsratio", "adjustedor"), "odds ratio"),
    **dict.fromkeys(("rr", "riskratio", "relativerisk"), "risk ratio"),
    **dict.fromkeys(("hr", "ahr", "hazardratio", "hazratio", "adjustedhr"), "hazard ratio"),
    **dict.fromkeys(("irr", "rateratio"), "rate ratio"),
    **dict.fromkeys(("expcoef", "expb"), "ratio"),
}
# Shares of successes, which with a sample size give the counts.
SHARES = ("acc", "accuracy", "conversionrate", "cvr", "proportion", "successrate", "passrate")
_VISITORS = "visitors users trials sessions impressions participants"
_LOG = r"(log|ln)(or|rr|hr|oddsratio)"


def _limits(words: str, endings: str, letter: str) -> str:
    """Return patterns for headings such as "95% CI lower", "conf.low", "LCL" and "L95"."""
    around = r"(ci|cl|conf|confint|limit|bound)?\d*(ci|cl|limit|bound)?"
    return rf"{around}({words}){around} (ci|conf)\d*({endings}) (asymp|\d*){letter}c[il]\d* {letter}\d\d"


# For each role, patterns that match a heading as `column_key` spells it, from R, statsmodels, Stata, SAS,
# SPSS, PLINK, GWAS-SSF, DESeq2, limma, metafor and broom. A later pattern could head something else, so it
# counts only if no column fits an earlier one.
_HEADINGS = {
    "estimate": (
        "estimates? est coeff? coefficients? b beta betahat effectsize params parameterestimate",
        f"effect mean value x lift difference dydx emmean log2foldchange logfc yi {_LOG} {' '.join(RATIOS)}",
        "score acc accuracy rating elo rate average avg diff te",
        " ".join(SHARES),
    ),
    "se": (
        "se stderr stderror sterr standarderrors? sebeta secoef bse robustse robuststderr",
        f"sem lfcse sei sete {_LOG}se se{_LOG}",
        ".+stderr(or)?",
    ),
    "variance": ("vi samplingvariance", "variance var"),
    "sd": ("sd sdi std stdev stddev standarddeviation stddeviation",),
    "n": ("n ni count size len nobs samplesize", _VISITORS),
    "lower": (_limits("lower|lo|lb|ll", "low|l|start", "l") + " lowci lwr 0025",),
    "upper": (_limits("upper|hi|ub|ul", "high|u|r|end", "u") + " highci upr 0975",),
    "statistic": ("statistic stat [zt] [zt](val|value|stat|statistic|score|ratio|orfstat)",),
    "p": ("p pval pvalue p(r|rob)?[zt]",),
    "log_p": ("(neg|m)?log10p(value)?",),
    "df": ("df dof degreesoffreedom df(error|resid|residual)",),
    "visitors": (_VISITORS, "n samplesize total (unique|total)(visitors|users)"),
    "conversions": (
        "conversions converted successes",
        "(unique|total)conversions clicks events purchases signups",
        "correct",
    ),
    "question": (
        "(question|task|problem|prompt|example|doc|sample|instance|item)?(id|idx|index|no)? qid q row",
    ),
}
PATTERNS = {role: [re.compile(tier.replace(" ", "|")) for tier in tiers] for role, tiers in _HEADINGS.items()}
# What a heading means beside another: limma's B is the log-odds of an effect, and broom's t test has df.
_BESIDE = {"logfc": {"b": "odds"}, "alternative": {"parameter": "df"}}
# Headings that broom and others keep when they exponentiate a column.
MAYBE_RATIOS = frozenset(
    {"estimate", "estimates", "est", "effect", "effectsize", "value", "ratio", "smr", "sir"}
)
# The first headings of DESeq2, limma and a model's coefficients. They stand above numbers, never row names.
FIRST_OF_R = frozenset({"basemean", "logfc", "coef", "estimate"})
# The likeliest first.
LABELS = (
    *("label", "name", "term", "item", "arm", "variant", "treatment", "group", "id"),
    *("variation", "parm", "parameter", "variable", "var", "snp", "rsid", "variantid", "model"),
)
# The columns that identify a genetic variant that has no name.
LOCUS = (
    ("chromosome", "basepairlocation", "otherallele", "effectallele"),
    ("chrom", "pos", "ref", "a1"),
    ("chrom", "pos", "ref", "alt"),
)
# metafor's data sets name a study by these two.
STUDY = ("author", "year")
REMARKS = frozenset({"note", "notes", "comment", "comments", "remark", "remarks"})

INTERCEPTS = frozenset(
    {"Intercept", "intercept", "INTERCEPT", "(Intercept)", "intrcpt", "(Constant)", "const", "Const", "_cons"}
)
# Minitab's name for an intercept, but also that of a dose, a price or a learning rate.
DOUBTFUL_INTERCEPTS = frozenset({"Constant", "constant", "CONSTANT"})

MEAN = re.compile(r"^(mean|average|avg)([\W_]+|$)|[\W_]+(mean|average|avg)$", re.IGNORECASE)
# The keys of a t statistic and of its p-value, as in "t value" and "Pr(>|t|)".
T_TEST = re.compile("t.*|p(r|rob)?t")
UNIT = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]$")
# Headings whose punctuation matters. R's limits get the keys of statsmodels' "[0.025" and "0.975]".
_KEYS = {"2.5%": "0025", "97.5%": "0975", "exp(-coef)": "inverse"}


def column_key(heading: str) -> str:
    """Return a heading in lower case, without spaces or punctuation.

    >>> column_key("Std. Error")
    'stderror'
    """
    return _KEYS.get(heading.replace(" ", "")) or re.sub(r"[\W_]", "", heading).casefold()


def spellings(titles: dict[int, str]) -> list[dict[int, str]]:
    """Return the keys of some headings: in full, without units, and without the name of what they measure."""
    keys = {at: column_key(title) for at, title in titles.items()}
    for witness in _BESIDE.keys() & keys.values():
        keys = {at: _BESIDE[witness].get(key, key) for at, key in keys.items()}
    bare = {at: column_key(UNIT.sub("", title)) for at, title in titles.items() if UNIT.search(title)}
    # As in mean_y and sd_y, "Average of y", or rating and rating_lower. It takes one such quantity.
    means = [title for at, title in titles.items() if MEAN.search(title) or is_heading("estimate", keys[at])]
    name = column_key(MEAN.sub("", means[0]) or means[0]) if len(means) == 1 else ""
    spelled = r"[\W_]*".join(name)
    affix = re.compile(rf"(?i)^{spelled}[\W_]|[\W_]{spelled}$")
    short = {at: column_key(affix.sub("", it)) for at, it in titles.items() if name and affix.search(it)}
    return [keys, bare, short if set(means) != {titles[at] for at in short} else {}]


def is_heading(role: str, key: str) -> bool:
    """Tell whether a heading's key fits any pattern of a role."""
    return any(pattern.fullmatch(key) for pattern in PATTERNS[role])


def stated_level(lower: str, upper: str) -> float | None:
    """Return the confidence level in the headings of two limits: None for none, and NaN if it is unclear.

    >>> stated_level("L90", "U90"), stated_level("lower 5%", "upper 95%"), stated_level("lo", "hi")
    (0.9, 0.9, None)
    """
    found = [re.search(r"\d*[.,]?\d+", heading) for heading in (lower, upper)]
    if not any(found):
        return None
    low, high = (float(it[0].replace(",", ".")) if it else math.nan for it in found)
    low, high = (low / 100, high / 100) if high > 1 else (low, high)
    level = high if low == high else high - low if math.isclose(low + high, 1) else math.nan
    return round(level, 12) if 0.5 <= level < 1 else math.nan
