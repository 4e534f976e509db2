"""Move true claims off their domains, and see that no proof survives where a witness exists.

A check also searches for a witness, which would hide an unsound argument unless its exception were far out.
Here the two run apart. Run `python -m benchmarks.moved_claims`, with words to pick entries by name.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

import sympy as sp

from benchmarks import further_claims, identities
from benchmarks.bogus_proofs import has_proof, parts
from selinf_sym.prover import gate, worker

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


def outcomes(entry: tuple) -> Iterator[tuple[str, sp.Basic]]:
    """Yield "no proof", "proved" or "unsound" for each moved form of a claim, with that form."""
    lhs, rhs, relation, _ = parts(entry)
    for move in moves(sides := sp.Tuple(lhs, rhs)):
        # SymPy may refuse the moved form.
        with suppress(ValueError, TypeError, worker.Stopped):
            moved = sides.subs(move)
            if moved.has(sp.nan) or (relation != "==" and not all(x.is_real for x in moved.free_symbols)):
                continue
            claim = (moved[0], moved[1], relation, sp.true)
            if not any(list(worker.run(has_proof, claim, SECONDS))):
                yield "no proof", moved
            else:
                refuted = gate.decide(*claim, SECONDS) == "refuted"
                yield "unsound" if refuted else "proved", sp.Tuple(*moved, sp.Dict(move))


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
    main()
