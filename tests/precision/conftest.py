"""Arb's proved enclosures, as an oracle that shares nothing with NumPy, SciPy or mpmath."""

import flint
import pytest


def _gamma_p(a, x):
    # Arb's own function takes minutes near x = a for large a.
    terms = int(max(float(abs(x) - abs(a)), 0) + (3 * flint.ctx.prec * float(abs(x))) ** 0.5 + flint.ctx.prec)
    return (a * x.log() - x - (a + 1).lgamma()).exp() * x.hypgeom([1], [a + 1], n=terms)


def _beta_p(a, b, x, y):
    """The continued fraction DLMF 8.17.22 on the side where it converges, until two lengths agree."""
    if x.real * (a + b + 2).real > (a + 1).real:
        return 1 - _beta_p(b, a, y, x)
    values = [flint.acb(0), flint.acb(1)]
    while not abs(values[-1] / values[-2] - 1) < 1e-30 and len(values) < 10:
        tail = flint.acb(1)
        for m in range(8 << len(values), 0, -1):
            tail = 1 - (a + m) * (a + b + m) * x / (a + 2 * m) / (a + 2 * m + 1) / tail
            tail = (1 + m * (b - m) * x / (a + 2 * m - 1) / (a + 2 * m) / tail).mid()
        values.append(1 / (1 - (a + b) * x / (a + 1) / tail))
    return values[-1] / a * (a * x.log() + b * y.log() + (a + b).lgamma() - a.lgamma() - b.lgamma()).exp()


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
    "beta_p": lambda a, b, x: _beta_p(a, b, x, 1 - x),
    "beta_q": lambda a, b, x: _beta_p(b, a, 1 - x, x),
    "erfinv": lambda x: flint.acb(x.real.erfinv()),
    "erfcinv": lambda x: flint.acb(x.real.erfcinv()),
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
