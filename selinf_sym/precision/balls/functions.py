"""Every function of the vocabulary on FLINT's balls, by the name of its operation.

Arguments are `arb` or `acb`, in SymPy's order, and values on a cut are SymPy's. Real arguments give a complex
ball only where a real one cannot hold the value. A ball that is not finite means that the function is
undefined there, or out of FLINT's reach at this precision.
"""

from collections.abc import Callable
from operator import methodcaller
from typing import Any

from flint import acb, arb

from .budget import afford
from .large_parameters import beta_share, hypergeometric, incomplete_gamma, lower_beta

NAN = arb.nan()
Function = Callable[..., Any]


def real_part(x: acb | arb) -> arb:
    """Return a real ball, which is NaN unless x is known to be real."""
    return x if type(x) is arb else x.real if x.imag.is_zero() else NAN


def _with_cut(name: str) -> Function:
    on_reals, on_plane = getattr(arb, name), getattr(acb, name)

    def function(x: Any) -> Any:
        if type(x) is arb and (value := on_reals(x)).is_finite():
            return value
        return on_plane(acb(x)) if x.is_finite() else NAN

    return function


def _special(on_balls: Function, on_reals: bool = True, feasible: Function | None = None) -> Function:
    """Complete a function whose arguments must be all real or all complex, and which may take long.

    Where it is not `feasible`, FLINT may run for minutes or end the process.
    """

    def function(*args: Any) -> Any:
        # FLINT ignores an undefined argument that it does not need.
        if not all(x.is_finite() for x in args) or (feasible and not feasible(*args)):
            return NAN
        afford()
        reals = [real_part(x) for x in args]
        real = all(x is not NAN for x in reals)
        if real and on_reals and (value := on_balls(*reals)).is_finite():
            return value
        value = on_balls(*map(acb, args))
        return NAN if not value.is_finite() else value.real if real and value.imag.is_zero() else value

    return function


def _power(base: acb | arb, exponent: arb) -> acb | arb:
    if not (base.is_finite() and exponent.is_finite()):
        return NAN
    if exponent == 2:
        # FLINT's own power is not finite on a ball whose centre is 0.
        return base * base
    if (value := base**exponent).is_finite():
        return value
    if base.contains(0) and real_part(exponent) > 0:
        edge = arb(0, base.abs_upper() ** exponent.real)
        return edge if type(base) is arb and whole(exponent) else acb(edge, edge)
    return acb(base) ** exponent


def _erfcx(x: acb | arb) -> acb | arb:
    # Further out the two factors need more bits than the product (DLMF 13.6.8).
    if x.real > 1000:
        return (x * x).hypgeom_u(0.5, 0.5) / arb.const_sqrt_pi()
    return (x * x).exp() * x.erfc()


def _ndtr(x: acb | arb) -> acb | arb:
    return (x / -arb(2).sqrt()).erfc() / 2 if x.is_finite() else NAN


def _log_ndtr(x: acb | arb) -> acb | arb:
    return (-_ndtr(-x)).log1p() if x.real > 0 else _ndtr(x).log()


def whole(x: Any) -> int | None:
    """Return the integer of at most 64 bits that a ball is exactly, if there is one."""
    x = real_part(x)
    return int(x.unique_fmpz()) if x.is_integer() and abs(x) < 2**63 else None


def _rising(x: arb, n: arb) -> arb:
    return 1 / (x + n).rising(-n) if (whole(n) or 0) < 0 else x.rising(n)


def _binomial(n: arb, k: arb) -> arb:
    return arb(0) if (whole(k) or 0) < 0 else _rising(n - k + 1, k) / (k + 1).gamma()


def _beta(a: arb, b: arb) -> arb:
    if (value := a.gamma() * b.gamma() * (a + b).rgamma()).is_finite():
        return value
    # Beside a positive integer, the poles of two gamma functions cancel.
    n, x = (a, b) if (whole(a) or 0) > 0 else (b, a)
    return n.gamma() / x.rising(whole(n)) if (whole(n) or 0) > 0 else NAN


def _lambertw(x: acb | arb, branch: acb | arb | None = None) -> acb | arb:
    k = 0 if branch is None else whole(branch)
    return NAN if k is None or (type(x) is arb and k not in (0, -1)) else x.lambertw(k)


def _polygamma(order: acb, x: acb) -> acb:
    # Of other orders SymPy and FLINT have different definitions.
    return x.polygamma(order) if whole(order) is not None and order.real >= 0 else NAN


def _inverse_error(name: str) -> Function:
    return _special(lambda x: getattr(real_part(x), name)())


def _last_first(name: str) -> Function:
    """FLINT's functions are methods of their last argument."""
    return _special(lambda *args: getattr(args[-1], name)(*args[:-1]))


def _hyper(upper: Any, lower: Any, z: Any) -> Any:
    count = len(upper)
    return _special(lambda *args: hypergeometric(list(args[:count]), list(args[count:-1]), args[-1]))(
        *upper, *lower, z
    )


def _plain(name: str, *options: int) -> Function:
    """FLINT takes the sine of an undefined number to be between -1 and 1, and 0 times that to be 0."""
    method = methodcaller(name, *options)
    return lambda x: method(x) if x.is_finite() else NAN


def _part(name: str) -> Function:
    return lambda x: getattr(x, name) if x.is_finite() else NAN


_SAME_NAME = "exp expm1 sin cos tan sinh cosh tanh erf erfc erfi si shi gamma digamma"

FUNCTIONS: dict[str, Function] = {
    **{name: _plain(name) for name in _SAME_NAME.split()},
    **{name: _with_cut(name) for name in ("sqrt", "log", "log1p", "ei", "ci", "chi", "li")},
    **{name: _with_cut(name) for name in ("asin", "acos", "atan", "asinh", "acosh", "atanh")},
    **{f"bessel{kind}": _last_first(f"bessel_{kind}") for kind in "jyik"},
    "power": _power,
    "abs": abs,
    "re": _part("real"),
    "im": _part("imag"),
    "conjugate": lambda x: x if type(x) is arb else x.conjugate(),
    "floor": lambda x: real_part(x).floor(),
    "maximum": lambda a, b: real_part(a).max(real_part(b)),
    "minimum": lambda a, b: real_part(a).min(real_part(b)),
    "erfcx": _erfcx,
    "ndtr": _ndtr,
    "log_ndtr": _log_ndtr,
    "erfinv": _inverse_error("erfinv"),
    "erfcinv": _inverse_error("erfcinv"),
    "fresnels": _plain("fresnel_s"),
    "fresnelc": _plain("fresnel_c"),
    "expint": _last_first("expint"),
    "loggamma": _with_cut("lgamma"),
    "polygamma": _special(_polygamma, on_reals=False),
    "rf": _special(_rising),
    "binomial": _special(_binomial),
    "beta": _beta,
    "gamma_p": _special(lambda a, x: incomplete_gamma(a, x, upper=False, regularised=True)),
    "gamma_q": _special(lambda a, x: incomplete_gamma(a, x, upper=True, regularised=True)),
    "lowergamma": _special(lambda a, x: incomplete_gamma(a, x, upper=False, regularised=False)),
    "uppergamma": _special(lambda a, x: incomplete_gamma(a, x, upper=True, regularised=False)),
    "beta_p": _special(lambda a, b, x: beta_share(a, b, x, 1 - x)),
    "beta_q": _special(lambda a, b, x: beta_share(b, a, 1 - x, x)),
    "lowerbeta": _special(lower_beta),
    "ive": _special(lambda order, x: x.bessel_i(order, scaled=True)),
    "airyai": _plain("airy_ai"),
    "airybi": _plain("airy_bi"),
    "airyaiprime": _plain("airy_ai", 1),
    "airybiprime": _plain("airy_bi", 1),
    "lambertw": _special(_lambertw),
    "zeta": _special(
        lambda s, *shift: s.zeta(*shift),
        feasible=lambda s, *shift: abs(s) < 1e6 and shift[0].real > -1e5 if shift else abs(s.imag) < 2e12,
    ),
    "polylog": _special(lambda s, z: z.polylog(s), feasible=lambda s, z: abs(s) < 1e5),
    "elliptic_k": _special(acb.elliptic_k, on_reals=False),
    "elliptic_f": _special(acb.elliptic_f, on_reals=False),
    "elliptic_e": _special(
        lambda *args: (acb.elliptic_e if len(args) == 1 else acb.elliptic_e_inc)(*args), on_reals=False
    ),
    "elliptic_pi": _special(
        lambda *args: (acb.elliptic_pi if len(args) == 2 else acb.elliptic_pi_inc)(*args),
        on_reals=False,
        feasible=lambda *args: len(args) == 2 or all(abs(x) < 1e5 for x in args),
    ),
    # The one exception to the form of the arguments: (upper parameters, lower parameters, z).
    "hyper": _hyper,
}

# FLINT can fail on these where they are finite. On the others it fails only at a singularity.
MAY_FAIL = frozenset(
    """besselj bessely besseli besselk ive expint gamma_p gamma_q lowergamma uppergamma beta_p beta_q
    lowerbeta polylog polygamma elliptic_pi zeta hyper""".split()  # noqa: SIM905
)
