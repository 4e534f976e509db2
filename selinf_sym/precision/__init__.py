"""Formulas evaluated to a known accuracy: the run time of emitted code.

A formula is a function of an `Arithmetic`. There are four: `plain` is NumPy, `floats` adds a running error
bound, `balls` is FLINT's ball arithmetic, and `exact` adds rational numbers and says why a step fails. A
`Kernel` tries the last three in turn. Only `primitives` loads SymPy.
"""

from .arithmetic import Arithmetic, Number
from .float64.tracked import Bounded
from .kernel import Kernel
from .results import Explanation

__all__ = ["Arithmetic", "Bounded", "Explanation", "Kernel", "Number"]
