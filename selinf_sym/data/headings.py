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
        "score acc accuracy rating elo rate average avg diff",
    ),
    "se": (
        "se stderr stderror sterr standarderrors? sebeta secoef bse robustse robuststderr",
        f"sem lfcse sei {_LOG}se se{_LOG}",
        ".+stderr(or)?",
    ),
    "variance": ("vi samplingvariance", "variance var"),
    "sd": ("sd sdi std stdev stddev standarddeviation stddeviation",),
    "n": ("n ni count size nobs samplesize", _VISITORS),
    "lower": (_limits("lower|lo|lb|ll", "low|l|start", "l") + " lowci lwr 0025",),
    "upper": (_limits("upper|hi|ub|ul", "high|u|r|end", "u") + " highci upr 0975",),
    "statistic": ("statistic stat [zt] [zt](val|value|stat|statistic|score|ratio|orfstat)",),
    "p": ("p pval pvalue pr?[zt]",),
    "log_p": ("(neg|m)?log10p(value)?",),
    "df": ("df",),
    "visitors": (_VISITORS, "n samplesize total"),
    "conversions": ("conversions converted successes", "clicks events purchases signups", "correct"),
    "question": (
        "(question|task|problem|prompt|example|doc|sample|instance|item)?(id|idx|index|no)? qid q row",
    ),
}
PATTERNS = {role: [re.compile(tier.replace(" ", "|")) for tier in tiers] for role, tiers in _HEADINGS.items()}
# Headings that broom and others keep when they exponentiate a column.
MAYBE_RATIOS = frozenset({"estimate", "estimates", "est", "effect", "effectsize", "value"})
# The likeliest first.
LABELS = (
    *("label", "name", "term", "item", "arm", "variant", "treatment", "group", "id"),
    *("variation", "parm", "parameter", "variable", "var", "snp", "rsid", "variantid", "model"),
)
# The columns that identify a genetic variant that has no name.
LOCUS = (("chromosome", "basepairlocation", "otherallele", "effectallele"), ("chrom", "pos", "ref", "a1"))
# metafor's data sets name a study by these two.
STUDY = ("author", "year")
REMARKS = frozenset({"note", "notes", "comment", "comments", "remark", "remarks"})

INTERCEPTS = frozenset(
    {"Intercept", "intercept", "INTERCEPT", "(Intercept)", "intrcpt", "(Constant)", "const", "Const", "_cons"}
)
# Minitab's name for an intercept, but also that of a dose, a price or a learning rate.
DOUBTFUL_INTERCEPTS = frozenset({"Constant", "constant", "CONSTANT"})

UNIT = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]$")
# R's confint heads its limits "2.5 %" and "97.5 %", and statsmodels "[0.025" and "0.975]".
_QUANTILES = {"2.5%": "0025", "97.5%": "0975"}


def column_key(heading: str) -> str:
    """Return a heading in lower case, without spaces or punctuation.

    >>> column_key("Std. Error")
    'stderror'
    """
    return _QUANTILES.get(heading.replace(" ", "")) or re.sub(r"[\W_]", "", heading).casefold()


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
