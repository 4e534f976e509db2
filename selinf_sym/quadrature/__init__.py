"""Gauss rules on an interval and the product rule on a ball, in float64 or certified to any digits."""

from .any_weight import gauss_rule
from .ball import BallRule, ball_rule
from .interval import angular_rule, gauss_hermite, gauss_jacobi, gauss_laguerre, gauss_legendre, radial_rule
from .rule import RadialRule, Rule
from .unit import GUARD_DIGITS

__all__ = [
    "GUARD_DIGITS",
    "BallRule",
    "RadialRule",
    "Rule",
    "angular_rule",
    "ball_rule",
    "gauss_hermite",
    "gauss_jacobi",
    "gauss_laguerre",
    "gauss_legendre",
    "gauss_rule",
    "radial_rule",
]
