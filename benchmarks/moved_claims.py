"""Move true claims off their domains, and see that no proof survives where a witness exists.

A check also searches for a witness, which would hide an unsound argument unless its exception were far out.
Here the two run apart. Run `python -m benchmarks.moved_claims`, with words to pick entries by name.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module

import sympy as sp

from benchmarks import further_claims, identities
from selinf_sym.prover import identity, inequality
from selinf_sym.prover.proof import Reach
from selinf_sym.prover.verdict import Claim, Finding, decided

SECONDS = 4


def moves(entry: sp.Tuple) -> Iterator[dict[sp.Symbol, sp.Expr]]:
    """Yield no change, and then for each symbol those that take it where the claim may fail."""
    yield {}
    for x in sorted(entry.free_symbols, key=sp.default_sort_key):
        if x.is_integer:
            yield from ({x: x - 2}, {x: -x}, {x: x + sp.S.Half})
        elif x.is_real:
            yield {x: sp.Symbol(x.name)}
            if x.is_positive:
                yield from ({x: -x}, {x: x - 1}, {x: sp.Symbol(x.name, nonnegative=True)})


def proof_alone(lhs: sp.Expr, rhs: sp.Expr, relation: str, relations: list[sp.Basic]) -> Iterator[Finding]:
    claim = Claim(lhs, rhs, relations)
    if relation == "==":
        proof = identity._proof(claim, Reach.ALGEBRA) or identity._proof(claim, Reach.CALCULUS)
    else:
        gap = claim.lhs - claim.rhs if ">" in relation else claim.rhs - claim.lhs
        proof = inequality._proof(claim, gap, strict="=" not in relation)
    yield claim.finding(proof, "")


def witness_alone(lhs: sp.Expr, rhs: sp.Expr, relation: str, relations: list[sp.Basic]) -> Iterator[Finding]:
    if relation != "==":
        yield from inequality.findings(lhs, rhs, relation, relations)
        return
    claim = Claim(lhs, rhs, relations)
    if found := claim.refutation(claim.points(40), 128, 120_000):
        yield found


def outcomes(entry: tuple) -> Iterator[tuple[str, sp.Basic]]:
    """Yield "no proof", "proved" or "unsound" for each moved form of a claim, with that form."""
    if isinstance(entry[0], sp.Rel):
        sides, relation = sp.Tuple(*entry[0].args), entry[0].rel_op
    else:
        sides, relation = sp.Tuple(*entry[:2]), "=="
    for move in moves(sides):
        with suppress(ValueError, TypeError):  # SymPy refuses the moved form, or a side is NaN.
            lhs, rhs = sides.subs(move)
            if relation != "==" and not all(x.is_real for x in sp.Tuple(lhs, rhs).free_symbols):
                continue
            claim = (lhs, rhs, relation, None, SECONDS)
            if decided(proof_alone, *claim) != "proved":
                yield "no proof", sp.Tuple(lhs, rhs)
            else:
                refuted = decided(witness_alone, *claim) == "refuted"
                yield "unsound" if refuted else "proved", sp.Tuple(lhs, rhs, sp.Dict(move))


def main() -> None:
    counts = Counter[str]()
    for source in identities, further_claims:
        for name, entry in {**source.TRUE, **source.TRUE_INEQUALITIES}.items():
            if not sys.argv[1:] or any(word in name for word in sys.argv[1:]):
                for outcome, form in outcomes(entry):
                    counts[outcome] += 1
                    if outcome == "unsound":
                        print("UNSOUND", name, form, flush=True)
    print(dict(counts))


if __name__ == "__main__":
    # The child process looks functions up by their module, which therefore cannot be __main__.
    import_module("benchmarks.moved_claims").main()
