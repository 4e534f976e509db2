"""Draw the pictures of the manual's tasks. Run it from the top of the repository."""

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp
from matplotlib.axes import Axes

import selinf_sym as ss

x = sp.Symbol("x")


def formula(axes: Axes) -> None:
    at = np.geomspace(1e-9, 1e-5, 400)
    axes.semilogx(at, (1 - np.cos(at)) / at**2, color="grey", label="NumPy")
    axes.semilogx(at, ss.checked(x, (1 - sp.cos(x)) / x**2)(at), label="checked")
    axes.set(xlabel="x", ylabel="(1 - cos x)/x²")
    axes.legend()


def rule(axes: Axes) -> None:
    found, at = ss.gauss_rule(3, sp.exp(-(x**2) / 2), (x, 0, sp.oo)), np.linspace(0, 3.5)
    axes.plot(at, np.exp(-(at**2) / 2), color="grey", label="exp(-x²/2)")
    axes.stem(found.nodes, found.weights, basefmt=" ", label="the weight at each node")
    axes.set(xlabel="x", ylim=(0, None))
    axes.legend()


def results() -> dict:
    quality = ss.read("examples/prompts.csv", estimate_column="quality")
    return {
        "winner": ss.infer("examples/eight_schools.csv", k=3),
        "shipped": ss.infer("examples/experiments.csv", p_below=0.05, select="largest", cover="average"),
        "shrink": ss.shrink("examples/stores.csv", covariates="income"),
        "after": ss.infer(quality, followup="examples/retest.csv"),
        "leaderboard": ss.rank(ss.read("examples/leaderboard.csv", layout="scores")),
    }


if __name__ == "__main__":
    for name, result in results().items():
        result.plot()
        plt.savefig(f"docs/tasks/{name}.png", dpi=80)
    for draw in formula, rule:
        draw(plt.subplots(figsize=(6.4, 2.6), layout="constrained")[1])
        plt.savefig(f"docs/tasks/{draw.__name__}.png", dpi=80)
