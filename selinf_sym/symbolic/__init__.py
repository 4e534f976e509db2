"""Exact objects, SymPy in and SymPy out, and a checker for the steps of a derivation."""

from ..prover import EmptyDomain, Verdict, check_identity, check_inequality
from .any_weight import gauss_rule
from .ball import BallRule, ball_rule
from .gauss import ExactRule
from .harmonic import harmonic_even, harmonic_marginal, harmonic_odd
from .rules import RadialRule, angular_rule, gauss_jacobi, radial_rule

__all__ = [
    "BallRule",
    "EmptyDomain",
    "ExactRule",
    "RadialRule",
    "Verdict",
    "angular_rule",
    "ball_rule",
    "check_identity",
    "check_inequality",
    "gauss_jacobi",
    "gauss_rule",
    "harmonic_even",
    "harmonic_marginal",
    "harmonic_odd",
    "radial_rule",
]
