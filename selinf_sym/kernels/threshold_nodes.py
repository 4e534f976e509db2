"""Nodes on the half line.

Written by derivations/threshold_nodes.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _node(ar: Arithmetic, u: Number) -> Number:
    """The node t at u, and dt/du."""
    g = ar.exp(-u)
    r = ar.exp(u - g)
    return ar.log1p(r), r * (g + 1) / (r + 1)


node = DerivedKernel(_node, rtol=1e-13, domain=["u real"])
