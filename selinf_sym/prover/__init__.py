"""The prover behind `check_identity` and `check_inequality`.

Only `gate` issues a verdict. It runs the search of `witness` on the claim as it was given, and then lets
`search` fill a `ledger`, which admits a step only if its certificate passes. The certificates and the ways to
find them are in `methods`. They rest on `algebra` and `conditions`. All of it runs in a `worker`.
"""

from .calls import check_identity, check_inequality
from .claim import EmptyDomain
from .verdict import Verdict

__all__ = ["EmptyDomain", "Verdict", "check_identity", "check_inequality"]
