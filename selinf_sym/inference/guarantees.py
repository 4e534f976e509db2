"""The sentences that several methods promise."""

from .problem import Problem, percentage


def joint(problem: Problem, independent: bool = True) -> str:
    """Return the sentence for intervals that all hold together. `independent` says if that is relied on."""
    which = {None: "all the", 2: "both"}.get(problem.k, f"all {problem.k}")
    claim = f"{which} intervals cover their items' means"
    claim = "the interval covers its item's mean" if problem.k == 1 else claim
    return (
        f"With probability at least {problem.level}, {claim}, whatever the means are, "
        f"{problem.noise.assumptions(independent)}."
    )


def average(problem: Problem) -> str:
    """Return the sentence for intervals that bound the false coverage rate."""
    return (
        f"On average at most {percentage(100 * problem.alpha)} of the reported intervals miss their items' "
        f"means, whatever the means are, {problem.noise.assumptions(independent=True)}."
    )
