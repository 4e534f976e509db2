"""Where each operation is analytic. The function table reads its cuts from here, and so does an integrand.

They stand beside the operations because a written module integrates without SymPy. An entry takes `f`, which
is SymPy or an arithmetic, and the arguments. It lists what must keep off the real numbers up to 0. The
function is then analytic wherever it is finite. An operation with no entry is not analytic.
"""

from collections.abc import Callable, Sequence

from ..arithmetic import Arithmetic, Number
from .functions import whole

Cuts = Callable[..., list[Number]]


def _is_whole(z: Number) -> bool:
    return bool(z.is_integer) if hasattr(z, "free_symbols") else type(z) is int or whole(z) is not None


def _hyper(f: Arithmetic, upper: Sequence[Number], lower: Sequence[Number], z: Number) -> list[Number]:
    excess = len(upper) - len(lower)
    return [] if excess < 1 else [1 - z] if excess == 1 else [0 * z]


def _elliptic(f: Arithmetic, *args: Number) -> list[Number]:
    *angles, m = args
    return [1 - m, *(1 - m * f.sin(angle) * f.sin(angle) for angle in angles)]


def no_cuts(*_: Number) -> list[Number]:
    return []


_NONE = """exp expm1 sin cos tan sinh cosh tanh erf erfc erfi erfcx ndtr si shi fresnels fresnelc gamma
    digamma polygamma beta rf binomial airyai airybi airyaiprime airybiprime"""
_FROM_ZERO = "log sqrt loggamma ei ci chi expint gamma_p gamma_q lowergamma uppergamma bessely besselk"

CUTS: dict[str, Cuts] = {
    **dict.fromkeys(_NONE.split(), no_cuts),
    **dict.fromkeys(_FROM_ZERO.split(), lambda f, *args: [args[-1]]),
    **dict.fromkeys(("besselj", "besseli", "ive"), lambda f, order, z: [] if _is_whole(order) else [z]),
    **dict.fromkeys(("atan", "asinh"), lambda f, z: [1 + z * z]),
    **dict.fromkeys(("asin", "acos", "atanh", "erfinv"), lambda f, z: [1 - z * z]),
    **dict.fromkeys(("beta_p", "beta_q", "lowerbeta"), lambda f, a, b, z: [z, 1 - z]),
    **dict.fromkeys(("elliptic_k", "elliptic_e", "elliptic_f"), _elliptic),
    "power": lambda f, base, exponent: [] if _is_whole(exponent) else [base],
    "log1p": lambda f, z: [1 + z],
    "acosh": lambda f, z: [z - 1, z + 1],
    "erfcinv": lambda f, z: [z * (2 - z)],
    "log_ndtr": lambda f, z: [f.erfc(-z / f.sqrt(2))],
    "li": lambda f, z: [z, z - 1],
    "lambertw": lambda f, z, *branch: [z + f.exp(-1), *[z] * len(branch)],
    "zeta": lambda f, s, *shift: [*shift],
    "polylog": lambda f, s, z: [1 - z],
    "hyper": _hyper,
}
