"""Every row of the table of guarantees covers on the process that makes its data."""

import itertools
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import selinf_sym as ss
from benchmarks import coverage
from benchmarks.processes import PROCESSES
from selinf_sym.inference import validity
from selinf_sym.inference.case import law_kind

DOCS = Path(__file__).parents[2] / "docs" / "methods"
DRAWS = 80
pytestmark = pytest.mark.filterwarnings("ignore::statsmodels.tools.sm_exceptions.ModelWarning")


@cache
def data(place, count=DRAWS):
    return [PROCESSES[place].draw(np.random.default_rng(seed)) for seed in range(count)]


@cache
def served(place):
    """Return a question for each row that serves this process."""
    asked = (it for group in coverage.questions(PROCESSES[place]).values() for it in group.values())
    return {
        answer.row: question for question in asked for answer in coverage.answers(question, data(place, 1))
    }


def check(question, place):
    """A true 0.94 fails once in 10,000 runs, and 0.75 nearly always."""
    found = list(coverage.answers(question, data(place)))
    assert len(found) > DRAWS / 2 and coverage.coverage(found) >= stats.binom.ppf(1e-4, DRAWS, 0.94) / DRAWS


def places(laws):
    """Yield the processes that make one of these laws, those that are quick to draw first."""
    order = sorted(range(len(PROCESSES)), key=lambda at: PROCESSES[at].name.startswith("Fits"))
    return (at for at in order if law_kind(data(at, 1)[0].noise) in laws or "ratios" in laws)


@pytest.mark.parametrize("row", validity.TABLE, ids=range(len(validity.TABLE)))
def test_each_row_covers(row):
    place = next(at for at in places(row.laws.kinds) if row in served(at))
    check(served(place)[row], place)


@pytest.mark.parametrize("law", [law for law in validity.MEASURED if "ratios" not in law])
def test_each_law_that_is_listed_has_a_process_and_covers(law):
    place = next(places([law]))
    check(coverage.questions(PROCESSES[place])["control"]["largest"], place)


def test_the_check_notices_the_usual_intervals():
    place = next(at for at, it in enumerate(PROCESSES) if it.name == "Normal: 20 equal means")
    with pytest.raises(AssertionError):
        check(lambda it: coverage.ask(it, np.zeros(20), method="naive"), place)


def test_a_law_with_no_row_is_refused_by_every_call(monkeypatch):
    rates = ss.Estimates.from_counts([5, 9, 30], 100)
    monkeypatch.setattr(type(rates.noise.law), "kind", "unheard of")
    for call in ss.infer, ss.rank, ss.confidence_set:
        with pytest.raises(ValueError, match="df=inf"):
            call(rates)


def test_an_unknown_dependence_gets_only_what_holds_under_any():
    x, unknown = (
        np.array([4.0, 3.5, 0, 1, -1]),
        coverage.without_correlations(ss.read([4.0, 3.5, 0, 1, -1], 1)),
    )
    result = ss.infer(unknown, k=5)
    assert result.method == "simultaneous" and "however they are correlated" in result.guarantee
    assert (result.total.lower, result.total.upper) == pytest.approx((result.lower.sum(), result.upper.sum()))
    for method in "adaptive", "conditional", "venter", "fcw", "normal_bayes":
        with pytest.raises(ValueError, match="correlations are unknown"):
            ss.infer(unknown, method=method)
    # Two opposite errors are the hardest case for a difference.
    for i, j in itertools.permutations(range(5), 2):
        ranks = ss.rank(coverage.without_correlations(ss.read(2.5 * x[[i, j]], 1)))
        assert (ranks.upper[0] == 1) == (2.5 * abs(x[i] - x[j]) > 2 * stats.norm.isf((1 - 0.95**0.5) / 2))


def test_the_manual_has_the_table_and_each_proof():
    page, proofs = ((DOCS / name).read_text("utf-8") for name in ("guarantees.md", "proofs.md"))
    shown = [line.rpartition("| ")[0] + "|" for line in page.splitlines() if line.startswith("| `")]
    assert shown == list(coverage.lines_of_the_table())
    assert [row.proof for row in validity.TABLE if row.proof and f"\n## {row.proof}\n" not in proofs] == []
