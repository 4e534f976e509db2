"""The words for a row of the table of guarantees: what it promises, and why it does not apply."""

from collections.abc import Sequence

from ..model.dependence import Noise
from . import validity
from .case import Case, law_kind, needed_df
from .problem import Problem, percentage
from .validity import CLAIMS, Row

DEPENDENCES = {
    "control": "a control arm makes them correlated",
    "mean": "subtracting the mean makes them correlated",
    "covariance": "these are correlated",
    "unknown": "their correlations are unknown (give cov=, or cov='independent' if there are none)",
}
NOISY = "it cannot select by z, or by so small a p-value, when each standard error is estimated"
RULES = {
    "winner": "this is the winner alone",
    "ranks": "this selects more than rank 1",
    "absolute ranks": "this is by absolute value",
    "noisy ranks": NOISY,
    "noisy threshold": NOISY,
}


def weakest(rows: Sequence[Row]) -> Row:
    """Return a row whose claim and evidence are true of all these."""
    claim = max((row.claim for row in rows), key=CLAIMS.index)
    return min(rows, key=lambda row: row.proof is not None).claiming(claim)


def promise(row: Row, problem: Problem) -> str:
    """Return the sentence of a row for this problem."""
    return sentence(claim(row, problem), row, assumed(problem, row.method == "followup_alone"))


def sentence(what: str, row: Row, conditions: str) -> str:
    """Return a claim with its conditions and its evidence."""
    return f"{what}, {conditions} ({'proved' if row.proof else 'approximate, and measured by simulation'})."


def chance(row: Row, level: str) -> str:
    """Return "at least 95%" for a row that is proved, and otherwise "about 95%"."""
    return f"at least {level}" if row.proof else f"about {level}"


def claim(row: Row, problem: Problem) -> str:
    """Return what a row promises of the intervals."""
    k, share = problem.k, percentage(100 * problem.alpha)
    if row.claim == "expected":
        return (
            f"The expected number of intervals that miss is at most {share} of the expected number "
            f"reported (or of 1)"
        )
    if k != 1 and (row.claim == "average" or (row.claim != "all" and problem.cover == "average")):
        return f"On average at most {share} of the reported intervals miss their true values"
    if row.claim in ("given", "each"):
        subject = "The interval" if k == 1 else "Each interval alone, not all together,"
        given = "which item holds the rank" if k else "that the item was selected"
        how = (
            f"{problem.level}, even given"
            if row.claim == "given"
            else f"at least {problem.level}, on average over"
        )
        return f"{subject} covers its true value with probability {how} {given}"
    which = {None: "all the", 2: "both"}.get(k, f"all {k}")
    covered = "the interval covers its true value" if k == 1 else f"{which} intervals cover their true values"
    return f"With probability {chance(row, problem.level)}, {covered}"


def assumed(problem: Problem, second_alone: bool = False) -> str:
    """Return the clause that says what is assumed of all that was measured, or of the second alone."""
    first = assumptions(problem.noise)
    if problem.target is None:
        return first
    second = assumptions(problem.target.second.noise)
    which = f"for the {problem.target.kind}, {second.removeprefix('if ')}"
    if second_alone:
        return f"if, {which}"
    return first if first == second else f"{first}, and if, {which}"


def assumptions(noise: Noise) -> str:
    """Return the clause that says what is assumed of the errors."""
    if noise.law is not None:
        return f"if {noise.law.assumption}"
    estimated = f", up to a common factor estimated on {noise.df:g} degrees of freedom" if noise.df else ""
    return f"if the errors are {noise.given}{estimated}"


def objection(method: str, case: Case, problem: Problem) -> str | None:
    """Return what a method needs and the case lacks, to follow the method's name, or None if it has a row."""
    if validity.best_row(method, case):
        return None
    row = validity.nearest_row(method, case)
    if row is None:
        return f"has no guarantee for the {case.target}"
    part = row.misfits(case)[0]
    if part == "law":
        return unfit_law(problem, row.large)
    if part == "dependence":
        return f"needs {row.dependences.words}, and {DEPENDENCES.get(case.dependence, 'these are not')}"
    untraced = {"untraced": f"{type(problem.selection).__name__} has no along for these errors"}
    return f"needs {row.rules.words}, and {(RULES | untraced).get(case.rule, 'this is ' + problem.subject)}"


def unfit_law(problem: Problem, nearly: bool) -> str:
    """Return the objection of a method that needs known normal errors, or `nearly` that."""
    second = problem.target.noise if problem.target else problem.noise
    noise = problem.noise if law_kind(second) == "normal" else second
    if noise.law is not None:
        return (
            f"needs normal errors with known variances{' or nearly so' * nearly}, and these are "
            f"{noise.law.description} (df=inf treats them so, at a cost in coverage)"
        )
    enough = f" or {needed_df(problem.p)} degrees of freedom" * nearly
    return (
        f"needs known standard errors{enough}, and these are estimated on df = {noise.df:g} (df=inf "
        f"treats them as known)"
    )
