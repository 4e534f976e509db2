"""Corrupt each stage of the prover in turn, and see that the gate still proves no claim that it can refute.

Run `python -m benchmarks.bogus_proofs`, with words to pick stages by name. A claim is "fooled" if the corrupt
stage does yield a proof of it, so that the gate alone stands in the way.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from unittest.mock import patch

import sympy as sp

from benchmarks import further_claims, identities
from benchmarks.harness import clear_caches
from selinf_sym.prover import claim, gate, ledger, search, worker
from selinf_sym.prover.algebra import zero
from selinf_sym.prover.conditions import signs
from selinf_sym.prover.ledger import Goal, Ledger, Line, Proof
from selinf_sym.prover.methods import bounds, cases, plain, values

Parts = tuple[sp.Expr, sp.Expr, str, sp.Basic]
SECONDS = 2
BOGUS = Line("bogus", "Trust me.")


def _accepts(*_: object) -> Iterator[Line]:
    yield BOGUS


def _enters(self: Ledger, goal: Goal, *_: object) -> None:
    self._proofs[goal] = Proof(((0, BOGUS),))


def _all_zero(goal: Goal) -> Iterator[ledger.Certificate]:
    yield plain.Rewritten((values.LeadingTerms(goal.expr),))


STAGES: dict[str, list[tuple[object, str, object]]] = {
    "reading the goal": [(claim, "simplified", lambda whole: (whole[0], whole[0], sp.true))],
    "algebra": [(zero, "_reduces", lambda _: True)],
    "signs": [(signs, "_sum", lambda *_: signs.POSITIVE), (signs, "_function", lambda _: signs.POSITIVE)],
    "the domain": [(claim, "charts", lambda _: [{}]), (cases, "on_charts", _accepts)],
    "a certificate": [(plain.Algebra, "check", _accepts), (bounds.Signs, "check", _accepts)],
    "the value of a part": [
        (values.LeadingTerms, "value", lambda _: (sp.S.Zero, BOGUS)),
        (search, "IDENTITIES", [search.Method(plain.by_algebra), search.Method(_all_zero)]),
    ],
    "the ledger": [(Ledger, "submit", _enters)],
}


def parts(entry: tuple) -> Parts:
    """Return an entry of `identities` as the gate takes it."""
    with (
        patch("selinf_sym.prover.calls.decide", side_effect=StopIteration) as decide,
        suppress(StopIteration),
    ):
        is_inequality = isinstance(entry[0], sp.Rel | str)
        (identities.inequality if is_inequality else identities.identity)(entry)
    return decide.call_args.args[:4]


def has_proof(*given: sp.Basic | str) -> Iterator[bool]:
    """Yield whether the search for a proof succeeds, with no gate after it."""
    goal = claim.Claim(*given).goal
    search.find_proof(goal, found := Ledger())
    yield bool((proof := found.proof_of(goal)) and proof.method)


@contextmanager
def _corrupt(stage: str) -> Iterator[None]:
    clear_caches()
    with ExitStack() as stack:
        stack.callback(clear_caches)
        for change in STAGES[stage]:
            stack.enter_context(patch.object(*change))
        yield


def _verdicts(stage: str, claims: list[Parts]) -> Iterator[str]:
    with _corrupt(stage):
        yield from (list(gate.findings(claim.Claim(*given)))[-1].verdict for given in claims)


def _is_fooled(stage: str, given: Parts) -> Iterator[bool]:
    with _corrupt(stage):
        yield from has_proof(*given)


def outcomes(stage: str, claims: list[Parts], probed: list[Parts], seconds: float = SECONDS) -> Counter[str]:
    """With one stage corrupt, count the verdicts on false claims, and the `probed` claims that fool it."""
    counts = Counter(worker.run(_verdicts, (stage, claims), None))
    for given in probed:
        with suppress(worker.Stopped):
            counts["fooled"] += sum(worker.run(_is_fooled, (stage, given), seconds))
    return counts


def main() -> None:
    sources = identities.FALSE, identities.FALSE_INEQUALITIES, further_claims.TRAPS
    claims = [
        parts(entry) for source in (*sources, further_claims.TRAP_INEQUALITIES) for entry in source.values()
    ]
    refutable = [given for given in claims if gate.decide(*given, 10) == "refuted"]
    print(f"The search refutes {len(refutable)} of {len(claims)} false claims.")
    for stage in STAGES:
        if not sys.argv[1:] or any(word in stage for word in sys.argv[1:]):
            print(f"{stage}: {dict(outcomes(stage, refutable, refutable))}", flush=True)


if __name__ == "__main__":
    # The child process looks functions up by their module, which therefore cannot be __main__.
    import_module("benchmarks.bogus_proofs").main()
