"""Chapter 4: the coverage of recentred and empirical Bayes sets."""

from ... import estimators
from ..._validate import Floats
from ...bounds import coverage, radius
from ...inference import SET_METHODS, Method, Problem
from ...selection import Picks
from ...simulation import simulate
from .comparison import CellValue, Recomputed, compare
from .printed import Cell, printed_cells

DRAWS = 50_000
_SHRINKER = "The recentred set shrinks by |x|^2, as in (4.13), where (4.15) prints 1 + |x|^2."


def norm_table(number: str, seed: int) -> Recomputed:
    """Return Table 4.1."""
    cells = printed_cells(number)
    notes = [
        "The text gives neither alpha nor the direction of theta, on which coverage depends. As described: "
        f"alpha = 0.05, as in every other table. {_SHRINKER}",
        "Inferred, not stated in the text: alpha = 0.10. In both readings theta is proportional to (1, "
        "..., p), which is an inference too.",
    ]
    described, inferred = (
        [set_coverage(cell, seed, alpha=alpha) for cell in cells] for alpha in (0.05, 0.10)
    )
    return compare(f"Table {number}: coverage of the recentred interval", notes, cells, described, inferred)


def recentred_table(number: str, seed: int) -> Recomputed:
    """Return Table 4.2 or 4.3."""
    cells = printed_cells(number)
    notes = [f"alpha = 0.05. The naive set's coverage is exact. {_SHRINKER}"]
    title = f"Table {number}: coverage of the recentred and naive sets"
    return compare(title, notes, cells, [set_coverage(cell, seed) for cell in cells])


def empirical_bayes_table(number: str, seed: int) -> Recomputed:
    """Return one of Tables 4.4 to 4.6."""
    cells = printed_cells(number)
    notes = [
        "As described: alpha = 0.05, the sets (4.18) and (4.21), and 1000 replications, as in Table 2.1.",
        "Inferred, not stated in the text: 100 replications, since only two decimals are printed, and no "
        "positive part in the centre of (4.18).",
    ]
    if number != "4.4":
        notes.append(
            "Undefined is the share of draws in which (4.18) has no radius; coverage is among the others. "
            "A blank printed cell is a dash. The split into zeros and signals is not printed; it is taken "
            "as even."
        )
    described = [set_coverage(cell, seed) for cell in cells]
    reread = [
        set_coverage(cell, seed, region=_UNCLIPPED) if cell.method == "eb_normal" else value
        for cell, value in zip(cells, described, strict=True)
    ]
    inferred = [CellValue.frequency(value.value, value.se, replications=100) for value in reread]
    title = f"Table {number}: coverage of the empirical Bayes sets for p = {cells[0].p}"
    return compare(title, notes, cells, described, inferred)


def set_coverage(cell: Cell, seed: int, alpha: float = 0.05, region: Method | None = None) -> CellValue:
    """Return the coverage of the cell's set, or of `region`, among the draws in which it is defined."""
    if cell.method == "naive":
        h = radius(cell.p, cell.k, alpha, "naive")
        return CellValue.frequency(float(coverage(cell.means(), cell.k, h)))
    run = simulate(
        cell.means(),
        cell.k,
        region=region or cell.method,
        alpha=alpha,
        draws=DRAWS,
        seed=seed,
        progress=False,
    )
    # A run that met an undefined radius would have printed a dash, so a printed number is from defined ones.
    defined = DRAWS - run.undefined
    share = round(run.coverage.value * DRAWS) / defined
    se = CellValue.frequency(share, replications=defined).printed_se
    return CellValue.frequency(share, se, undefined=run.undefined / DRAWS)


def _unclipped(x: Floats, picks: Picks, problem: Problem) -> tuple[Floats, Floats]:
    _, radii = SET_METHODS["eb_normal"].compute(x, picks, problem)
    return picks.take(estimators.james_stein(x, positive_part=False)), radii


_UNCLIPPED = Method("eb_normal without the positive part", _unclipped, kind="region")
