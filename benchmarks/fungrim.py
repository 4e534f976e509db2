"""The prover's reach on claims from Fredrik Johansson's Fungrim, beside what SymPy's `simplify` claims.

`python -m benchmarks.fungrim FILE` takes JSON lines of id, rel, lhs, rhs and assume, the last three as
`srepr`. They are run as Python, so give it only a file that you trust. `--held-out` reports on the
third of the entries, chosen by the hash of the id, that is left out of the runs made while methods are tuned.
"""

import argparse
import hashlib
import json
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import sympy as sp
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.functions.special.hyper import TupleArg

import selinf_sym as ss
from selinf_sym.prover import Verdict, worker

SECONDS = 10
NAMES = {**vars(sp), "TupleArg": TupleArg, "ExprCondPair": ExprCondPair}
RELATIONS = {"Equal": "==", "Less": "<", "LessEqual": "<=", "Greater": ">", "GreaterEqual": ">="}


class Entry(NamedTuple):
    id: str
    relation: str
    lhs: sp.Expr
    rhs: sp.Expr
    assume: sp.Basic

    def verdict(self) -> Verdict:
        if self.relation == "==":
            return ss.check_identity(self.lhs, self.rhs, assume=self.assume, timeout=SECONDS)
        claim = sp.Rel(self.lhs, self.rhs, self.relation, evaluate=False)
        return ss.check_inequality(claim, assume=self.assume, timeout=SECONDS)

    def sympy_claims(self) -> bool:
        with suppress(worker.Stopped):
            return any(worker.run(_simplifies, (self.lhs - self.rhs,), SECONDS))
        return False


def _simplifies(gap: sp.Expr) -> Iterator[bool]:
    with suppress(Exception):
        yield sp.simplify(gap) == 0


def entries(path: Path, held_out: bool) -> Iterator[Entry]:
    for row in map(json.loads, path.read_text("utf-8").splitlines()):
        if (hashlib.sha256(row["id"].encode()).digest()[0] % 3 == 0) == held_out:
            parts = (eval(row[key], NAMES) for key in ("lhs", "rhs", "assume"))
            yield Entry(row["id"], RELATIONS[row["rel"]], *parts)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fungrim", description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--sympy", action="store_true", help="also count the equations that SymPy simplifies")
    options, counts = parser.parse_args(), Counter[tuple[str, str]]()
    for entry in entries(options.file, options.held_out):
        start, kind = time.perf_counter(), "equations" if entry.relation == "==" else "inequalities"
        try:
            status = entry.verdict().verdict
        except ValueError:
            status = "refused"
        counts.update([(kind, status), (kind, "in all")])
        counts[kind, "simplified by SymPy"] += options.sympy and kind == "equations" and entry.sympy_claims()
        print(entry.id, status, f"{time.perf_counter() - start:.1f} s", flush=True)
    for (kind, status), count in sorted(counts.items()):
        print(f"{count} {kind} {status}")


if __name__ == "__main__":
    main()
