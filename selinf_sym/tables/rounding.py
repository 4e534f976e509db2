"""Decimal numerals from values that are known only to lie in an interval."""

from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_EVEN, Context, Decimal

from ..render import Number


def _context(digits: int) -> Context:
    return Context(prec=digits, rounding=ROUND_HALF_EVEN, Emin=MIN_EMIN, Emax=MAX_EMAX)


def numeral(value: Decimal, digits: int) -> Number:
    """Write a value to `digits` significant digits, trailing zeros included. A tie goes to the even digit.

    >>> [numeral(Decimal(text), 2) for text in ("0.125", "0.5", "-999", "1e-7", "0")]
    ['0.12', '0.50', '-1.0e+3', '1.0e-7', '0']
    """
    if not value:
        return Number(0)
    value = _context(digits).plus(value)
    exponent = value.adjusted()
    return Number(
        f"{value:.{digits - 1 - exponent}f}" if -5 <= exponent < digits else f"{value:.{digits - 1}e}"
    )


def round_within(value: Decimal, error: Decimal, digits: int) -> Number | None:
    """Return the numeral that everything within `error` of `value` rounds to, or None if there are two."""
    context = _context(digits)
    low, high = context.subtract(value, error), context.add(value, error)
    return numeral(low, digits) if low == high else None


def round_certified(parts: tuple[int, int, int, int], digits: int, known: int) -> Number | None:
    """Round an mpf, given by its `_mpf_`, of relative error at most 10^-known. Return None if in doubt."""
    sign, mantissa, shift, _ = parts
    context = _context(known + 10)
    centre = context.multiply((-1) ** sign * int(mantissa), context.power(2, int(shift)))
    # Twice the bound also covers the rounding in the line above.
    return round_within(centre, context.scaleb(context.multiply(2, centre), -known), digits)
