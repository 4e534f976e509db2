"""Every operation of format 1.

Written by selinf_sym.Derivation and frozen, to show that later releases still open it. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _sqrt(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.sqrt(x)


sqrt = DerivedKernel(_sqrt, rtol=1e-13, domain=["x real"])


def _exp(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.exp(x)


exp = DerivedKernel(_exp, rtol=1e-13, domain=["x real"])


def _log(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.log(x)


log = DerivedKernel(_log, rtol=1e-13, domain=["x real"])


def _sin(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.sin(x)


sin = DerivedKernel(_sin, rtol=1e-13, domain=["x real"])


def _cos(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.cos(x)


cos = DerivedKernel(_cos, rtol=1e-13, domain=["x real"])


def _tan(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.tan(x)


tan = DerivedKernel(_tan, rtol=1e-13, domain=["x real"])


def _sinh(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.sinh(x)


sinh = DerivedKernel(_sinh, rtol=1e-13, domain=["x real"])


def _cosh(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.cosh(x)


cosh = DerivedKernel(_cosh, rtol=1e-13, domain=["x real"])


def _tanh(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.tanh(x)


tanh = DerivedKernel(_tanh, rtol=1e-13, domain=["x real"])


def _asin(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.asin(x)


asin = DerivedKernel(_asin, rtol=1e-13, domain=["x real"])


def _acos(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.acos(x)


acos = DerivedKernel(_acos, rtol=1e-13, domain=["x real"])


def _atan(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.atan(x)


atan = DerivedKernel(_atan, rtol=1e-13, domain=["x real"])


def _asinh(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.asinh(x)


asinh = DerivedKernel(_asinh, rtol=1e-13, domain=["x real"])


def _atanh(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.atanh(x)


atanh = DerivedKernel(_atanh, rtol=1e-13, domain=["x real"])


def _erf(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.erf(x)


erf = DerivedKernel(_erf, rtol=1e-13, domain=["x real"])


def _erfc(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.erfc(x)


erfc = DerivedKernel(_erfc, rtol=1e-13, domain=["x real"])


def _erfi(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.erfi(x)


erfi = DerivedKernel(_erfi, rtol=1e-13, domain=["x real"])


def _erfinv(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.erfinv(x)


erfinv = DerivedKernel(_erfinv, rtol=1e-13, domain=["x real"])


def _erfcinv(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.erfcinv(x)


erfcinv = DerivedKernel(_erfcinv, rtol=1e-13, domain=["x real"])


def _fresnels(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.fresnels(x)


fresnels = DerivedKernel(_fresnels, rtol=1e-13, domain=["x real"])


def _fresnelc(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.fresnelc(x)


fresnelc = DerivedKernel(_fresnelc, rtol=1e-13, domain=["x real"])


def _li(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.li(x)


li = DerivedKernel(_li, rtol=1e-13, domain=["x real"])


def _gamma(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.gamma(x)


gamma = DerivedKernel(_gamma, rtol=1e-13, domain=["x real"])


def _loggamma(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.loggamma(x)


loggamma = DerivedKernel(_loggamma, rtol=1e-13, domain=["x real"])


def _airyai(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.airyai(x)


airyai = DerivedKernel(_airyai, rtol=1e-13, domain=["x real"])


def _airybi(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.airybi(x)


airybi = DerivedKernel(_airybi, rtol=1e-13, domain=["x real"])


def _airyaiprime(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.airyaiprime(x)


airyaiprime = DerivedKernel(_airyaiprime, rtol=1e-13, domain=["x real"])


def _airybiprime(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.airybiprime(x)


airybiprime = DerivedKernel(_airybiprime, rtol=1e-13, domain=["x real"])


def _zeta(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.zeta(x)


zeta = DerivedKernel(_zeta, rtol=1e-13, domain=["x real"])


def _elliptic_k(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.elliptic_k(x)


elliptic_k = DerivedKernel(_elliptic_k, rtol=1e-13, domain=["x real"])


def _expm1(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.expm1(x)


expm1 = DerivedKernel(_expm1, rtol=1e-13, domain=["x real"])


def _log1p(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.log1p(x)


log1p = DerivedKernel(_log1p, rtol=1e-13, domain=["x real"])


def _erfcx(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.erfcx(x)


erfcx = DerivedKernel(_erfcx, rtol=1e-13, domain=["x real"])


def _ndtr(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.ndtr(x)


ndtr = DerivedKernel(_ndtr, rtol=1e-13, domain=["x real"])


def _log_ndtr(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.log_ndtr(x)


log_ndtr = DerivedKernel(_log_ndtr, rtol=1e-13, domain=["x real"])


def _ei(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.ei(x)


ei = DerivedKernel(_ei, rtol=1e-13, domain=["x real"])


def _si(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.si(x)


si = DerivedKernel(_si, rtol=1e-13, domain=["x real"])


def _ci(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.ci(x)


ci = DerivedKernel(_ci, rtol=1e-13, domain=["x real"])


def _shi(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.shi(x)


shi = DerivedKernel(_shi, rtol=1e-13, domain=["x real"])


def _chi(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.chi(x)


chi = DerivedKernel(_chi, rtol=1e-13, domain=["x real"])


def _lambertw(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.lambertw(x)


lambertw = DerivedKernel(_lambertw, rtol=1e-13, domain=["x real"])


def _besselj(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.besselj(2, x)


besselj = DerivedKernel(_besselj, rtol=1e-13, domain=["x real"])


def _bessely(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.bessely(2, x)


bessely = DerivedKernel(_bessely, rtol=1e-13, domain=["x real"])


def _besseli(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.besseli(2, x)


besseli = DerivedKernel(_besseli, rtol=1e-13, domain=["x real"])


def _besselk(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.besselk(2, x)


besselk = DerivedKernel(_besselk, rtol=1e-13, domain=["x real"])


def _expint(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.expint(2, x)


expint = DerivedKernel(_expint, rtol=1e-13, domain=["x real"])


def _polygamma(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.polygamma(2, x)


polygamma = DerivedKernel(_polygamma, rtol=1e-13, domain=["x real"])


def _polylog(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.polylog(2, x)


polylog = DerivedKernel(_polylog, rtol=1e-13, domain=["x real"])


def _gamma_p(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.gamma_p(x + 2, x)


gamma_p = DerivedKernel(_gamma_p, rtol=1e-13, domain=["x real"])


def _gamma_q(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.gamma_q(x + 2, x)


gamma_q = DerivedKernel(_gamma_q, rtol=1e-13, domain=["x real"])


def _lowergamma(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.lowergamma(x + 2, x)


lowergamma = DerivedKernel(_lowergamma, rtol=1e-13, domain=["x real"])


def _uppergamma(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.uppergamma(x + 2, x)


uppergamma = DerivedKernel(_uppergamma, rtol=1e-13, domain=["x real"])


def _digamma(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.digamma(x)


digamma = DerivedKernel(_digamma, rtol=1e-13, domain=["x real"])


def _beta(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.beta(2, x)


beta = DerivedKernel(_beta, rtol=1e-13, domain=["x real"])


def _acosh(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.acosh(x + 1)


acosh = DerivedKernel(_acosh, rtol=1e-13, domain=["x real"])


def _elliptic_f(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.elliptic_f(1, x)


elliptic_f = DerivedKernel(_elliptic_f, rtol=1e-13, domain=["x real"])


def _elliptic_e(ar: Arithmetic, x: Number) -> Number:
    """"""
    return 2 * ar.elliptic_e(1, x) + ar.elliptic_e(x)


elliptic_e = DerivedKernel(_elliptic_e, rtol=1e-13, domain=["x real"])


def _elliptic_pi(ar: Arithmetic, x: Number) -> Number:
    """"""
    t1 = x / 2
    return 2 * ar.elliptic_pi(t1, 1, x) + ar.elliptic_pi(t1, x)


elliptic_pi = DerivedKernel(_elliptic_pi, rtol=1e-13, domain=["x real"])


def _longer_forms(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.lambertw(-x / 2, -1) + ar.zeta(3, x)


longer_forms = DerivedKernel(_longer_forms, rtol=1e-13, domain=["x real"])


def _power(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.power(x, x + 1)


power = DerivedKernel(_power, rtol=1e-13, domain=["x real"])


def _binomial(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.binomial(x + 1, x / 2)


binomial = DerivedKernel(_binomial, rtol=1e-13, domain=["x real"])


def _rf(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.rf(x + 1, x)


rf = DerivedKernel(_rf, rtol=1e-13, domain=["x real"])


def _ive(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.ive(2, x)


ive = DerivedKernel(_ive, rtol=1e-13, domain=["x real"])


def _beta_p(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.beta_p(x + 2, 3, x)


beta_p = DerivedKernel(_beta_p, rtol=1e-13, domain=["x real"])


def _beta_q(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.beta_q(x + 2, 3, x)


beta_q = DerivedKernel(_beta_q, rtol=1e-13, domain=["x real"])


def _lowerbeta(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.lowerbeta(x + 2, 3, x)


lowerbeta = DerivedKernel(_lowerbeta, rtol=1e-13, domain=["x real"])


def _hyper(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.hyper((ar.ratio(1, 1), ar.ratio(2, 1)), (ar.ratio(4, 1),), x)


hyper = DerivedKernel(_hyper, rtol=1e-13, domain=["x real"])


def _constants(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.euler / 3 + ar.pi * x


constants = DerivedKernel(_constants, rtol=1e-13, domain=["x real"])


def _order(ar: Arithmetic, x: Number) -> Number:
    """"""
    return 2 * ar.minimum(1, x) + ar.maximum(1, x) + ar.floor(10 * x)


order = DerivedKernel(_order, rtol=1e-13, domain=["x real"])


def _cases(ar: Arithmetic, x: Number) -> Number:
    """"""

    def test1(x: Number) -> Number:
        return ~ar.less(x, ar.ratio(1, 2)) & ~ar.equal(x, 2)

    (t1,) = ar.piecewise(
        (x,),
        (lambda x: ar.equal(x, 1) | ar.less(2, x), lambda x: (1,)),
        (test1, lambda x: (2 * x,)),
        (lambda x: ar.less(-1, x), lambda x: (3 * x,)),
        (None, lambda *_: (ar.undefined("no condition of a Piecewise holds"),)),
    )
    return t1


cases = DerivedKernel(_cases, rtol=1e-13, domain=["x real"])


def _finite_sum(ar: Arithmetic, x: Number) -> Number:
    """"""
    return ar.sum((x,), 1, 3, lambda j, x: (ar.power(x, j) / j,))


finite_sum = DerivedKernel(_finite_sum, rtol=1e-13, domain=["x real"])


def _integral(ar: Arithmetic, x: Number) -> Number:
    """"""

    def integrand1(ar: Arithmetic, t: Number, x: Number) -> Number:
        return (ar.exp(-t * x),)

    def integrand2(ar: Arithmetic, t: Number, x: Number) -> Number:
        return (ar.exp(-x * t**2),)

    t1 = ar.integral((x,), 0, "oo", integrand1) + ar.integral((x,), 0, 1, integrand2)
    return t1


integral = DerivedKernel(_integral, rtol=1e-13, domain=["x real"])


def _complex_parts(ar: Arithmetic, x: Number) -> Number:
    """"""
    z = ar.exp(ar.i * x)
    w = ar.i + x
    return 2 * ar.im(z) + 3 * ar.conjugate(z) + ar.abs(w) + ar.re(z)


complex_parts = DerivedKernel(_complex_parts, rtol=1e-13, domain=["x real"])


def _series(ar: Arithmetic, x: Number) -> Number:
    """"""

    def test1(x: Number) -> Number:
        return ar.less(ar.midpoint(ar.abs(x)), 1000)

    def case1(x: Number) -> Number:

        def value1(x: Number) -> Number:
            t = x / 1000000
            return (t - ar.power(t, 3) / 6,)

        def bound1(x: Number) -> Number:
            t = x / 1000000
            return (ar.power(t, 5) / 100,)

        def exact1(x: Number) -> Number:
            t = x / 1000000
            return (ar.sin(t),)

        return (ar.approximation((x,), value1, bound1, exact1),)

    def case2(x: Number) -> Number:
        t = x / 1000000
        return (ar.sin(t),)

    (t1,) = ar.piecewise(
        (x,),
        (test1, case1),
        (None, case2),
    )
    return t1


series = DerivedKernel(_series, rtol=1e-13, domain=["x real"])


def _guarded(ar: Arithmetic, n: Number, e: Number, o: Number, r: Number, x: Number) -> Number:
    """Two outputs, and every kind of condition."""
    return r + o + n + e, x * r


def __guarded(ar: Arithmetic, n: Number, e: Number, o: Number, r: Number, x: Number) -> Number:
    """1 where the proof holds."""
    (t1,) = ar.piecewise(
        (r, x),
        (lambda r, x: ar.less(r, x), lambda r, x: (1,)),
        (None, lambda r, x: (0,)),
    )
    return t1


guarded = DerivedKernel(
    _guarded,
    rtol=1e-10,
    atol=1e-300,
    domain=["n integer", "n > 0", "e even", "e < 0", "o odd", "r <= 1", "r != 0", "r >= 0", "x real"],
    assume=("x > r", __guarded),
)
