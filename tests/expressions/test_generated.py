"""`checked`, the prover and `Derivation` agree with an independent evaluator, on generated expressions."""

from collections import Counter

from benchmarks import generated_expressions


def test_generated_expressions_have_one_meaning():
    found = {seed: generated_expressions.outcomes(seed) for seed in range(20)}
    assert {seed: trials for seed, trials in found.items() if "WRONG" in "".join(trials.values())} == {}
    # Refusing everything would be no disagreement either.
    assert Counter(trials.get("checked") for trials in found.values())["right"] >= 10
