"""The prover behind `check_identity` and `check_inequality`.

From the bottom up: `field`, `basis` and `algebra` reduce an expression; `enclosure`, `estimate` and `witness`
evaluate it; `signs`, `regularity`, `asymptotics` and `totals` check the conditions that calculus needs;
`telescoping`, `integrals`, `sums` and `equations` are its methods; `proof` and `bounds` search among them;
and `identity` and `inequality` run that search in a `worker`.
"""
