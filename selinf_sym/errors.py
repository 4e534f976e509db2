"""The library's own exception. Bad input raises the built-in ValueError or TypeError."""


class PrecisionError(ArithmeticError):
    """A result cannot be given to its stated accuracy."""
