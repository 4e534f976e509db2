"""Write the invented example files into the current folder: all of them, or those named.

python examples/make_examples.py variants.tsv.gz
"""

import sys

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr


def experiments(rng: np.random.Generator) -> pd.DataFrame:
    """500 past experiments, whose true lifts (in percent) are mostly smaller than their errors."""
    se = rng.uniform(0.3, 0.7, 500)
    lift = rng.normal(0, 0.5, 500) + se * rng.normal(size=500)
    return pd.DataFrame({"experiment": [f"exp{i:03}" for i in range(500)], "lift": lift, "se": se}).round(3)


def leaderboard(rng: np.random.Generator) -> pd.DataFrame:
    """Eight models' scores of 0 or 1 on the same 400 questions."""
    skills = {
        "ash": 1.5,
        "birch": 1.4,
        "cedar": 1.3,
        "elm": 0.9,
        "fir": 0.8,
        "oak": 0.3,
        "pine": 0,
        "yew": -1,
    }
    difficulty = rng.normal(0, 2, 400)
    scores = {name: rng.binomial(1, expit(skill - difficulty)) for name, skill in skills.items()}
    return pd.DataFrame({"question": np.arange(1, 401), **scores})


def votes(rng: np.random.Generator, size: int = 600) -> pd.DataFrame:
    """Votes between five models' answers to 30 prompts."""
    names, skills = np.array(["ash", "birch", "elm", "oak", "yew"]), np.array([1.0, 0.8, 0, -0.2, -1])
    prompt, (left, right) = rng.integers(30, size=size), np.argsort(rng.random((5, size)), axis=0)[:2]
    skill = skills + rng.normal(0, 0.5, (30, 5))
    lead = skill[prompt, left] - skill[prompt, right] + rng.logistic(size=size)
    winner = np.select([lead > 0.5, lead < -0.5], ["left", "right"], "tie")
    return pd.DataFrame({"prompt": prompt, "left": names[left], "right": names[right], "winner": winner})


def variants(rng: np.random.Generator, size: int = 10**6) -> pd.DataFrame:
    """A million independent variants as PLINK 2 writes them, of which one in a thousand has an effect."""
    number, se = np.arange(size), rng.uniform(0.015, 0.04, size)
    beta = rng.normal(0, 0.09, size) * (rng.random(size) < 0.001) + se * rng.normal(size=size)
    place = {"#CHROM": 1 + 22 * number // size, "POS": 1000 * number, "ID": [f"rs{i}" for i in number]}
    fixed = {"REF": "A", "ALT": "G", "A1": "G", "TEST": "ADD", "OBS_CT": 20000}
    test = {"OR": np.exp(beta), "LOG(OR)_SE": se, "Z_STAT": beta / se, "P": 2 * ndtr(-np.abs(beta / se))}
    return pd.DataFrame(place | fixed | test)


def prompts(rng: np.random.Generator) -> pd.DataFrame:
    """Twelve prompts' quality and cost, each with its error. The two errors have a correlation of 0.6."""
    quality, cost, (luck, other) = rng.normal(70, 1, 12), rng.normal(10, 0.5, 12), rng.normal(size=(2, 12))
    measured = {"quality": quality + 2 * luck, "quality_se": 2, "cost": cost + 0.6 * luck + 0.8 * other}
    return pd.DataFrame({"prompt": list("ABCDEFGHIJKL"), **measured, "cost_se": 1}).round(2)


def harvest(rng: np.random.Generator) -> pd.DataFrame:
    """The crop of 200 fields, which depends on three of eight correlated measurements."""
    names = ["rain", "sun", "nitrogen", "slope", "clay", "wind", "lime", "depth"]
    measured = rng.normal(size=(200, 8)) + 0.6 * rng.normal(size=(200, 1))
    crop = measured[:, :3] @ [0.5, 0.3, 0.2] + rng.normal(size=200)
    return pd.DataFrame(measured, columns=names).assign(crop=crop).round(2)


def stores(rng: np.random.Generator) -> pd.DataFrame:
    """The growth of 150 stores, which depends on the local income. Small stores have large errors."""
    income, se = rng.normal(50, 10, 150), rng.lognormal(0.3, 0.6, 150)
    growth = 0.1 * (income - 30) + rng.standard_t(5, 150) + se * rng.normal(size=150)
    measured = {"growth": growth, "se": se, "income": income}
    return pd.DataFrame({"store": [f"s{i:03}" for i in range(150)], **measured}).round(2)


FILES = {f"{make.__name__}.csv": make for make in (experiments, leaderboard, votes, prompts, harvest, stores)}
FILES["variants.tsv.gz"] = variants

if __name__ == "__main__":
    for name in sys.argv[1:] or FILES:
        packed = {"sep": "\t", "compression": {"method": "gzip", "compresslevel": 1}} if ".gz" in name else {}
        FILES[name](np.random.default_rng(0)).to_csv(name, index=False, float_format="%.6g", **packed)
