"""Inference after selection, with formulas derived in SymPy and evaluated to a known accuracy.

Names load on first use, so that a float64 call pays for neither SymPy, pandas nor Matplotlib.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .audit import reproduce as reproduce
    from .audit import verify as verify
    from .bounds import coverage as coverage
    from .bounds import coverage_bound as coverage_bound
    from .bounds import radius as radius
    from .derive.checked import checked as checked
    from .derive.derivation import Derivation as Derivation
    from .derive.finding import closed_form as closed_form
    from .derive.finding import expansion as expansion
    from .errors import PrecisionError as PrecisionError
    from .estimators import cohen_sackrowitz as cohen_sackrowitz
    from .estimators import fit_npmle as fit_npmle
    from .estimators import fit_prior as fit_prior
    from .estimators import harmonic_estimate as harmonic_estimate
    from .estimators import harmonic_factor as harmonic_factor
    from .estimators import harmonic_log_marginal as harmonic_log_marginal
    from .estimators import horseshoe_posterior as horseshoe_posterior
    from .estimators import james_stein as james_stein
    from .estimators import normal_posterior as normal_posterior
    from .estimators import spherical_bayes as spherical_bayes
    from .estimators import truncated_mle as truncated_mle
    from .inference import Method as Method
    from .inference import infer as infer
    from .inference.planning import plan as plan
    from .inference.ranking import rank as rank
    from .inference.sets import confidence_set as confidence_set
    from .inference.shrinkage.call import shrink as shrink
    from .model import Estimates as Estimates
    from .quadrature import angular_rule as angular_rule
    from .quadrature import ball_rule as ball_rule
    from .quadrature import gauss_hermite as gauss_hermite
    from .quadrature import gauss_jacobi as gauss_jacobi
    from .quadrature import gauss_laguerre as gauss_laguerre
    from .quadrature import gauss_legendre as gauss_legendre
    from .quadrature import gauss_rule as gauss_rule
    from .quadrature import radial_rule as radial_rule
    from .reading import Schema as Schema
    from .reading import guess_schema as guess_schema
    from .reading import read as read
    from .selection import Lasso as Lasso
    from .selection import Selection as Selection
    from .selection import Stepwise as Stepwise
    from .simulation import simulate as simulate
    from .symbolic import check_identity as check_identity
    from .symbolic import check_inequality as check_inequality
    from .symbolic import harmonic_marginal as harmonic_marginal
    from .tables import table as table

__version__ = "0.3.0"

_HOMES = {
    "reproduce": "audit",
    "verify": "audit",
    "coverage": "bounds",
    "coverage_bound": "bounds",
    "radius": "bounds",
    "Estimates": "model",
    "Schema": "reading",
    "guess_schema": "reading",
    "read": "reading",
    "checked": "derive.checked",
    "Derivation": "derive.derivation",
    "closed_form": "derive.finding",
    "expansion": "derive.finding",
    "PrecisionError": "errors",
    "cohen_sackrowitz": "estimators",
    "fit_npmle": "estimators",
    "fit_prior": "estimators",
    "harmonic_estimate": "estimators",
    "harmonic_factor": "estimators",
    "harmonic_log_marginal": "estimators",
    "horseshoe_posterior": "estimators",
    "james_stein": "estimators",
    "normal_posterior": "estimators",
    "spherical_bayes": "estimators",
    "truncated_mle": "estimators",
    "Method": "inference",
    "infer": "inference",
    "plan": "inference.planning",
    "rank": "inference.ranking",
    "shrink": "inference.shrinkage.call",
    "confidence_set": "inference.sets",
    "angular_rule": "quadrature",
    "ball_rule": "quadrature",
    "gauss_hermite": "quadrature",
    "gauss_jacobi": "quadrature",
    "gauss_laguerre": "quadrature",
    "gauss_legendre": "quadrature",
    "gauss_rule": "quadrature",
    "radial_rule": "quadrature",
    "Lasso": "selection",
    "Selection": "selection",
    "Stepwise": "selection",
    "simulate": "simulation",
    "check_identity": "symbolic",
    "check_inequality": "symbolic",
    "harmonic_marginal": "symbolic",
    "table": "tables",
}
_PACKAGES = {home.partition(".")[0] for home in _HOMES.values()} | {"kernels"}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return import_module(f".{name}", __name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
    return value


def __dir__() -> list[str]:
    return sorted({*_HOMES, *_PACKAGES, "__version__"})
