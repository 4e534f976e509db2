"""Arb's proved enclosures, as an oracle that shares nothing with NumPy, SciPy or mpmath."""

import flint
import pytest


def _gamma_p(a, x):
    # Arb's own function takes minutes near x = a for large a.
    terms = int(max(float(abs(x) - abs(a)), 0) + (3 * flint.ctx.prec * float(abs(x))) ** 0.5 + flint.ctx.prec)
    return (a * x.log() - x - (a + 1).lgamma()).exp() * x.hypgeom([1], [a + 1], n=terms)


_NAMES = {
    "loggamma": lambda x: x.lgamma(),
    "erfcx": lambda x: (x * x).exp() * x.erfc(),
    "ndtr": lambda x: (-x / flint.arb(2).sqrt()).erfc() / 2,
    "log_ndtr": lambda x: (
        (-(x / flint.arb(2).sqrt()).erfc() / 2).log1p()
        if x.real > 0
        else ((-x / flint.arb(2).sqrt()).erfc() / 2).log()
    ),
    "gamma_p": _gamma_p,
    "gamma_q": lambda a, x: 1 - _gamma_p(a, x),
    "lowergamma": lambda a, x: x.gamma_lower(a),
    "uppergamma": lambda a, x: x.gamma_upper(a),
    "besselj": lambda order, x: x.bessel_j(order),
    "bessely": lambda order, x: x.bessel_y(order),
    "besseli": lambda order, x: x.bessel_i(order),
    "besselk": lambda order, x: x.bessel_k(order),
    "ive": lambda order, x: x.bessel_i(order) * (-x).exp(),
    "0f1": lambda b, z: z.hypgeom_0f1(b),
    "1f1": lambda a, b, z: z.hypgeom_1f1(a, b),
    "2f1": lambda a, b, c, z: z.hypgeom_2f1(a, b, c),
}


def _enclose(function, *args, bits=80):
    if isinstance(function, str):
        name = function
        function = _NAMES.get(name, lambda x: getattr(x, name)())
    precision = bits + 60
    while precision < 2500:
        with flint.ctx.workprec(precision):
            value = function(*(flint.acb(complex(x)) for x in args))
        if value.is_finite() and value.rel_accuracy_bits() >= bits:
            return value
        precision *= 2
    return None


@pytest.fixture(scope="session")
def enclose():
    """Enclose a function, by name or as a callable on acb, at float arguments. None if Arb cannot."""
    return _enclose
