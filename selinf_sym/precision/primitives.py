"""Functions that stable formulas need and SymPy lacks. Each knows its definition and its derivative."""

from typing import Any

import sympy as sp


class Primitive(sp.Function):
    """A function that the run time evaluates as a whole, and that proofs replace by its definition."""

    latex: str

    def definition(self) -> sp.Expr:
        raise NotImplementedError

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        variables = [sp.Dummy() for _ in self.args]
        slope = self.func(*variables).definition().diff(variables[argindex - 1])
        return slope.subs(dict(zip(variables, self.args, strict=True)), simultaneous=True)

    def _eval_evalf(self, prec: int) -> Any:
        return spell_out(self)._eval_evalf(prec) if self.is_number else None

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        call = self.latex.format(*map(printer._print, self.args))
        return call if exp is None else rf"\left({call}\right)^{{{exp}}}"


class log1p(Primitive):
    """log(1 + x)."""

    latex = r"\log\left(1 + {0}\right)"

    def definition(self) -> sp.Expr:
        return sp.log(1 + self.args[0])


class expm1(Primitive):
    """exp(x) - 1."""

    latex = r"\operatorname{{expm1}}\left({0}\right)"

    def definition(self) -> sp.Expr:
        return sp.exp(self.args[0]) - 1


class erfcx(Primitive):
    """exp(x^2) erfc(x)."""

    latex = r"\operatorname{{erfcx}}\left({0}\right)"

    def definition(self) -> sp.Expr:
        return sp.exp(self.args[0] ** 2) * sp.erfc(self.args[0])


class ndtr(Primitive):
    """The standard normal distribution function."""

    latex = r"\Phi\left({0}\right)"

    def definition(self) -> sp.Expr:
        return sp.erfc(-self.args[0] / sp.sqrt(2)) / 2


class log_ndtr(Primitive):
    """The logarithm of the standard normal distribution function."""

    latex = r"\log\Phi\left({0}\right)"

    def definition(self) -> sp.Expr:
        return sp.log(ndtr(self.args[0]).definition())


class gamma_p(Primitive):
    """The regularised lower incomplete gamma function P(a, x)."""

    latex = r"P\left({0}, {1}\right)"

    def definition(self) -> sp.Expr:
        return sp.lowergamma(*self.args) / sp.gamma(self.args[0])


class gamma_q(Primitive):
    """The regularised upper incomplete gamma function Q(a, x)."""

    latex = r"Q\left({0}, {1}\right)"

    def definition(self) -> sp.Expr:
        return sp.uppergamma(*self.args) / sp.gamma(self.args[0])


class beta_p(Primitive):
    """The regularised incomplete beta function I_x(a, b), of (a, b, x)."""

    latex = r"I_{{{2}}}\left({0}, {1}\right)"

    def definition(self) -> sp.Expr:
        a, b, x = self.args
        return sp.betainc_regularized(a, b, 0, x)


class beta_q(Primitive):
    """1 - I_x(a, b), of (a, b, x)."""

    latex = r"\left(1 - I_{{{2}}}\left({0}, {1}\right)\right)"

    def definition(self) -> sp.Expr:
        return sp.betainc_regularized(*self.args, 1)


class lowerbeta(Primitive):
    """The incomplete beta function B_x(a, b), of (a, b, x)."""

    latex = r"B_{{{2}}}\left({0}, {1}\right)"

    def definition(self) -> sp.Expr:
        a, b, x = self.args
        return sp.betainc(a, b, 0, x)


class ive(Primitive):
    """exp(-x) I_order(x), for x > 0."""

    latex = r"e^{{-\left({1}\right)}} I_{{{0}}}\left({1}\right)"

    def definition(self) -> sp.Expr:
        return sp.exp(-self.args[1]) * sp.besseli(*self.args)


class midpoint(Primitive):
    """The computed value of x, taken as exact."""

    latex = "{0}"

    def definition(self) -> sp.Expr:
        return self.args[0]


class approximation(Primitive):
    """Of (value, bound, exact), float64 uses `value`, within |bound| of `exact`; FLINT uses `exact`."""

    latex = r"\left({2}\right)"

    def definition(self) -> sp.Expr:
        return self.args[2]


def switch(*cases: tuple[Any, Any]) -> sp.Expr:
    """Return a Piecewise of equal forms. Either is right at a boundary, so rounding may choose."""

    def loosen(test: Any) -> Any:
        return test.func(*(side if side.is_Number else midpoint(side) for side in test.args))

    loose = [(form, sp.S(test).replace(lambda part: part.is_Relational, loosen)) for form, test in cases]
    return sp.Piecewise(*loose, evaluate=False)


def spell_out(expr: Any) -> sp.Expr:
    """Replace every primitive by its definition in plain SymPy."""
    return sp.S(expr).replace(lambda part: isinstance(part, Primitive), lambda part: part.definition())
