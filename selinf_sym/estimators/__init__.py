"""Point estimators and posteriors of normal means. Each works along the last axis of its data."""

from .harmonic import harmonic_estimate, harmonic_factor, harmonic_log_marginal
from .horseshoe import HorseshoePosterior, horseshoe_posterior, horseshoe_tau
from .normal import NormalPosterior, normal_posterior
from .npmle import NPMLE, fit_npmle, npmle_means
from .prior import Prior, fit_prior
from .quantile import mixture_quantile
from .sackrowitz import cohen_sackrowitz
from .spherical import spherical_bayes
from .stein import james_stein, james_stein_factor
from .truncated import truncated_mle

__all__ = [
    "NPMLE",
    "HorseshoePosterior",
    "NormalPosterior",
    "Prior",
    "cohen_sackrowitz",
    "fit_npmle",
    "fit_prior",
    "harmonic_estimate",
    "harmonic_factor",
    "harmonic_log_marginal",
    "horseshoe_posterior",
    "horseshoe_tau",
    "james_stein",
    "james_stein_factor",
    "mixture_quantile",
    "normal_posterior",
    "npmle_means",
    "spherical_bayes",
    "truncated_mle",
]
