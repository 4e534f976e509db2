"""Formulas evaluated to a known accuracy.

The emitter (`primitives`, `vocabulary`, `program`, `emit`, `checked`) needs SymPy and turns an expression
into a straight-line function of an arithmetic. The run time, exported here, does not: it supplies three
arithmetics, plain NumPy, NumPy with a running error bound and mpmath with the same bound.
"""

from .ball import Arithmetic, Bounded, Number
from .kernel import Explanation, Kernel

__all__ = ["Arithmetic", "Bounded", "Explanation", "Kernel", "Number"]
