"""The table of guarantees. A method promises something only for a case that one of its rows admits.

The default method, the sentence that a result prints, the table in the manual and the coverage tests all come
from here. A row is proved in docs/methods/proofs.md, or else measured by `benchmarks/coverage.py`.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

from .case import Case


class Span(NamedTuple):
    """Some of the laws, forms of dependence or rules, and the words for them."""

    words: str
    kinds: tuple[str, ...]


# The laws other than the normal one whose coverage has been measured.
MEASURED = (
    "counts",
    "own variances",
    "samples",
    "votes",
    "cross-validation",
    "scores",
    "0/1 scores",
    "robust fits",
    "few events",
    "ratios",
    "ratios of counts",
)

KNOWN = Span("normal errors with known standard errors", ("normal",))
NORMAL = Span("normal errors whose variances are known or share one estimate", ("normal", "common variance"))
EXACT = Span(
    "normal errors with known or separately estimated variances, or counts",
    ("normal", "own variances", "counts"),
)
COUNTS = Span("counts", ("counts",))
RATES = Span("counts or their ratios", ("counts", "ratios of counts"))
COMMON = Span("one estimated variance", ("common variance",))
OTHER_LAWS = Span("counts, samples, scores, fits or ratios", MEASURED)
ESTIMATED = Span(
    "estimated variances, counts, samples, scores, fits or ratios", ("common variance", *MEASURED)
)
ANY_LAW = Span("any law", ("normal", *ESTIMATED.kinds))

INDEPENDENT = Span("independent errors", ("independent",))
CONTROL = Span("a control", ("control",))
CONTROLLED = Span("independent errors, or a control", ("independent", "control"))
CORRELATED = Span("correlated errors", ("control", "mean", "covariance", "unknown"))
STATED = Span("a known dependence", ("independent", "control", "mean", "covariance"))
UNKNOWN = Span("an unknown dependence", ("unknown",))
ANY_DEPENDENCE = Span("any dependence", (*STATED.kinds, "unknown"))

WINNER = Span("selection by rank, of the signed value and for rank 1 only", ("winner",))
SIGNED = Span("selection by rank of the signed value", ("winner", "ranks"))
STEADY_RANKS = Span("selection by rank", (*SIGNED.kinds, "absolute ranks"))
RANKS = Span("selection of a fixed number", (*STEADY_RANKS.kinds, "noisy ranks"))
THRESHOLD = Span("a threshold or a p-value", ("threshold",))
DISCOVERIES = Span("discoveries", ("discoveries",))
PASSING = Span("a threshold, a p-value or discoveries", ("threshold", "discoveries"))
SIMPLE = Span("any threshold, p-value or discoveries", ("threshold", "discoveries", "noisy threshold"))
BUILT_IN = Span("ranks, a threshold or discoveries", (*STEADY_RANKS.kinds, "threshold", "discoveries"))
TRACED = Span("a rule that says where an item stays selected", (*BUILT_IN.kinds, "regression", "traced"))
ANY_RULE = Span("any rule", (*TRACED.kinds, "noisy ranks", "noisy threshold", "untraced"))

# What a row may promise, from the strongest down. Those in ON_AVERAGE are used only if that is asked for.
CLAIMS = ("all", "given", "each", "average", "expected", "about")
ON_AVERAGE = ("average", "expected")


@dataclass(frozen=True)
class Row:
    """`method` keeps the `claim` for the `target`, under any of these laws, dependences and rules.

    `proof` names a section of docs/methods/proofs.md. Without one the row is simulated. A `large` row is
    for data that are nearly normal. `way` tells apart the constructions that one method chooses among.
    """

    method: str
    claim: str
    laws: Span
    dependences: Span
    rules: Span
    proof: str | None = None
    large: bool = False
    target: str = "means"
    way: str = ""

    def claiming(self, claim: str) -> "Row":
        return replace(self, claim=claim)

    def misfits(self, case: Case) -> list[str]:
        """Return the parts of the case that this row does not admit."""
        admitted = {
            "law": case.law in self.laws.kinds and (case.large or not self.large),
            "dependence": case.dependence in self.dependences.kinds,
            "rule": case.rule in self.rules.kinds,
        }
        return [part for part, good in admitted.items() if not good]


TABLE = (
    Row("adaptive", "all", KNOWN, STATED, TRACED, "Adaptive intervals"),
    Row("adaptive", "all", ESTIMATED, STATED, TRACED, large=True),
    Row("adaptive", "average", KNOWN, STATED, TRACED, "Adaptive intervals"),
    Row("adaptive", "average", ESTIMATED, STATED, TRACED, large=True),
    Row("adaptive", "average", RATES, CONTROL, PASSING),
    Row("adaptive", "expected", KNOWN, UNKNOWN, THRESHOLD, "Adaptive intervals"),
    Row("adaptive", "expected", ESTIMATED, UNKNOWN, THRESHOLD, large=True),
    Row("simultaneous", "all", NORMAL, INDEPENDENT, SIGNED, "Simultaneous intervals", way="product"),
    Row("simultaneous", "all", COUNTS, INDEPENDENT, SIGNED, "Simultaneous intervals", way="product"),
    Row("simultaneous", "all", OTHER_LAWS, INDEPENDENT, SIGNED, way="product"),
    Row("simultaneous", "all", NORMAL, CORRELATED, SIGNED, "Simultaneous intervals", way="union"),
    Row("simultaneous", "all", OTHER_LAWS, CORRELATED, SIGNED, way="union"),
    Row("simultaneous", "average", NORMAL, ANY_DEPENDENCE, RANKS, "Average cover", way="level"),
    Row("simultaneous", "average", EXACT, INDEPENDENT, SIMPLE, "Average cover", way="level"),
    Row("simultaneous", "average", OTHER_LAWS, ANY_DEPENDENCE, RANKS, way="level"),
    Row("simultaneous", "average", OTHER_LAWS, INDEPENDENT, SIMPLE, way="level"),
    Row("simultaneous", "average", COMMON, INDEPENDENT, SIMPLE, large=True, way="level"),
    Row("projection", "all", NORMAL, ANY_DEPENDENCE, ANY_RULE, "Projection"),
    Row("projection", "all", EXACT, INDEPENDENT, ANY_RULE, "Projection"),
    Row("projection", "all", OTHER_LAWS, ANY_DEPENDENCE, ANY_RULE),
    Row("conditional", "given", KNOWN, STATED, TRACED, "Conditional and hybrid intervals"),
    Row("hybrid", "each", KNOWN, STATED, STEADY_RANKS, "Conditional and hybrid intervals"),
    Row("hybrid", "average", KNOWN, STATED, TRACED, "Conditional and hybrid intervals"),
    Row("zoom", "all", KNOWN, ANY_DEPENDENCE, WINNER, "Zoom"),
    Row("venter", "all", NORMAL, STATED, WINNER, "Simultaneous intervals"),
    Row("fcw", "all", KNOWN, INDEPENDENT, SIGNED),
    *(
        Row(
            "adaptive",
            claim,
            laws,
            STATED,
            TRACED,
            proof if laws is KNOWN else None,
            laws is ESTIMATED,
            target,
        )
        for target, proof in (("outcome", "Another outcome"), ("follow-up", "A follow-up"))
        for claim in ("all", "average")
        for laws in (KNOWN, ESTIMATED)
    ),
    Row("projection", "all", NORMAL, ANY_DEPENDENCE, ANY_RULE, "Projection", target="outcome"),
    Row("projection", "all", OTHER_LAWS, ANY_DEPENDENCE, ANY_RULE, target="outcome"),
    Row("conditional", "given", KNOWN, STATED, TRACED, "A follow-up", target="follow-up"),
    *(
        Row("followup_alone", claim, laws, ANY_DEPENDENCE, ANY_RULE, proof, target="follow-up")
        for claim in ("all", "average")
        for laws, proof in ((NORMAL, "A follow-up"), (OTHER_LAWS, None))
    ),
    *(
        Row("stein", "about", laws, dependences, rules, large=laws is ESTIMATED, target=target)
        for target in ("total", "total of the outcome")
        for laws in (KNOWN, ESTIMATED)
        for dependences, rules in (
            (CONTROLLED, STEADY_RANKS),
            (STATED, THRESHOLD),
            (INDEPENDENT, DISCOVERIES),
        )
    ),
    Row("followup_alone", "about", ANY_LAW, STATED, ANY_RULE, large=True, target="total of the follow-up"),
    Row("binomial", "about", RATES, CONTROLLED, SIGNED, large=True, target="total"),
    Row("binomial", "about", RATES, CONTROLLED, THRESHOLD, large=True, target="total"),
    Row("binomial", "about", RATES, INDEPENDENT, DISCOVERIES, large=True, target="total"),
    Row("step-down", "all", NORMAL, ANY_DEPENDENCE, ANY_RULE, "Rank intervals", target="ranks"),
    Row("step-down", "all", OTHER_LAWS, ANY_DEPENDENCE, ANY_RULE, target="ranks"),
    Row("ball", "all", NORMAL, INDEPENDENT, STEADY_RANKS, "The radii", target="set"),
)
# A method that has no row for a case, or only a longer interval, gives way to this one.
FALLBACK = {"simultaneous": "projection"}


def rows(method: str, case: Case) -> list[Row]:
    """Return the rows that admit the case, one for each way and claim. Those that are proved come first."""
    found: dict[tuple[str, str, str], Row] = {}
    for row in _candidates(method, case):
        if not row.misfits(case):
            found.setdefault((row.method, row.way, row.claim), row)
    return list(found.values())


def best_row(method: str, case: Case) -> Row | None:
    """Return the row that serves the case, if any. One on average comes first if that is asked for."""
    ordered = sorted(rows(method, case), key=lambda row: (row.claim in ON_AVERAGE) != case.average)
    return ordered[0] if ordered else None


def nearest_row(method: str, case: Case) -> Row | None:
    """Return the row that comes closest to admitting the case, for the words of a refusal."""

    def distance(row: Row) -> tuple[int, bool]:
        return len(row.misfits(case)), case.law not in row.laws.kinds

    return min(_candidates(method, case), key=distance, default=None)


def _candidates(method: str, case: Case) -> list[Row]:
    names = method, FALLBACK.get(method)
    own = [row for row in TABLE if row.method in names and row.target == case.target]
    # A method that makes no joint claim gives what it has.
    joint = any(row.claim == "all" for row in own)
    return [row for row in own if case.average or not joint or row.claim not in ON_AVERAGE]
