"""Print a SymPy expression as a straight-line Python function of an arithmetic `ar`.

SymPy's own printers drop parentheses around some special functions and evaluate every branch of a
Piecewise, so they are not used.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import sympy as sp

from ...expressions.binders import TOTALS, outer_scope
from ...expressions.table import ROWS, NoDerivative
from ...precision.arithmetic import Arithmetic, Formula, Number
from ...precision.primitives import approximation
from ..notation import Steps
from .program import Program

# A longer piece of a formula gets a line of its own.
LONGEST_PIECE = 72
MAX_NESTED_SCOPES = 30
SUM, PRODUCT, POWER, ATOM = range(4)

CONSTANTS = {sp.pi: "ar.pi", sp.I: "ar.i", sp.E: "ar.exp(1)", sp.EulerGamma: "ar.euler"}
NO_DERIVATIVE = (
    "there is a kink or a jump, or a branch of a Piecewise holds at this point alone; differentiate a "
    "branch, and give its limit in a Piecewise"
)

Code = tuple[str, int]  # Python text, and how tightly it binds


def emit_function(
    name: str,
    args: Sequence[sp.Symbol],
    outputs: Sequence[sp.Expr],
    doc: str,
    where: Steps | None = None,
) -> str:
    """Return the source of `name(ar, *args)`, which returns the outputs. `where` names intermediate steps."""
    program = Program(name, {symbol: sp.S(step) for symbol, step in (where or {}).items()})
    scope = _Scope(program, args, outputs, 1)
    if unknown := program.inputs(outputs, scope.given) - scope.given:
        names = ", ".join(sorted(map(str, unknown)))
        twins = {str(symbol) for symbol in unknown} & {str(symbol) for symbol in args}
        hint = " A symbol of the same name but with other assumptions is another symbol." if twins else ""
        raise ValueError(f"the expression depends on {names}, which the arguments do not list.{hint}")
    result = ", ".join(scope.code(output)[0] for output in outputs)
    header = f"def {name}({', '.join(['ar: Arithmetic', *scope.parameters(': Number')])}) -> Number:"
    docstring = [f'"""{doc}"""'] if doc else []
    source = "\n".join([header, *_indent([*docstring, *scope.lines, f"return {result}"])])
    return re.sub(r"\n{3,}", "\n\n", source) + "\n"


def compiled_function(
    name: str, args: Sequence[sp.Symbol], outputs: Sequence[sp.Expr], doc: str, where: Steps | None = None
) -> tuple[Formula, str]:
    """Return that function, and its source."""
    source, namespace = (
        emit_function(name, args, outputs, doc, where),
        {"Arithmetic": Arithmetic, "Number": Number},
    )
    exec(compile(source, "<checked>", "exec"), namespace)
    return namespace[name], source


def _indent(lines: Iterable[str]) -> list[str]:
    return [line and f"    {line}" for line in lines]


def _tuple(items: Sequence[str]) -> str:
    return f"({', '.join(items)}{',' * (len(items) == 1)})"


def _integer(n: int) -> str:
    # Python refuses to write or read more than 4300 decimal digits.
    return str(n) if n.bit_length() < 10_000 else hex(n)


def _is_lazy(node: sp.Basic) -> bool:
    return isinstance(node, sp.Piecewise | sp.Sum | sp.Integral | approximation)


class _Scope:
    """The body of one function. A branch or the term of a sum is its own function, run only if needed."""

    def __init__(
        self,
        program: Program,
        args: Sequence[sp.Basic],
        outputs: Sequence[sp.Basic],
        depth: int,
        wide: bool = False,
    ) -> None:
        if depth > MAX_NESTED_SCOPES:
            raise ValueError(f"Piecewise and Sum are nested past the limit of {MAX_NESTED_SCOPES} levels.")
        self.program, self.args, self.given, self.depth = program, args, set(args), depth
        # An integrand is bounded on wide balls, where a power may hold 0 though its base does not, and
        # where FLINT's x**2 fails if the centre is 0. So its powers all go through `ar.power`.
        self.wide = wide
        self.lines: list[str] = []
        self.named: dict[sp.Basic, str] = {symbol: program.identifier(symbol) for symbol in args}
        self.uses: Counter[sp.Basic] = Counter()
        for output in outputs:
            self._count(output)
        self.available = self.given | {node for node in self.uses if node in program.steps}

    def parameters(self, annotation: str = "") -> list[str]:
        return [self.named[symbol] + annotation for symbol in self.args]

    def _is_reciprocal(self, node: sp.Basic) -> bool:
        is_negative = node.is_Pow and node.exp.is_Rational and node.exp < 0
        return bool(is_negative and not (self.wide and node.exp < -1))

    def _count(self, node: sp.Basic) -> None:
        node = self.program.lower(node)
        self.uses[node] += 1
        if self.uses[node] > 1 or node in self.given or isinstance(node, NoDerivative):
            return
        if node in self.program.steps:
            self._count(self.program.steps[node])
        elif isinstance(node, sp.Piecewise):
            # The first condition is always evaluated, so the steps in it can serve the branches too.
            for symbol in self.program.free(node.args[0].cond) & self.program.steps.keys():
                self._count(symbol)
        elif not _is_lazy(node):
            for part in node.args:
                self._count(self._inverse(part) if node.is_Mul and self._is_reciprocal(part) else part)

    def code(self, node: sp.Basic) -> Code:
        node = self.program.lower(node)
        if node in self.named:
            return self.named[node], ATOM
        if node in self.program.steps:
            step = self.program.lower(self.program.steps[node])
            if isinstance(step, sp.Piecewise) and self.code(step)[0] == self.program.identifier(node):
                return self.program.identifier(node), ATOM
            if self.uses[step] == 1 and not step.is_Atom and not isinstance(step, sp.Piecewise):
                text = self._print(step)[0]
            else:
                text = self._number(step)[0]
            return self._assign(node, text, self.program.identifier(node))
        text, binding = self._print(node)
        if not node.is_Atom and node not in self.named and (self.uses[node] > 1 or len(text) > LONGEST_PIECE):
            return self._assign(node, text)
        return text, binding

    def _assign(self, node: sp.Basic, text: str, name: str | None = None) -> Code:
        name = name or self.program.fresh("t")
        self.lines.append(f"{name} = {text}")
        if node is not None:
            self.named[node] = name
        return name, ATOM

    def _number(self, node: sp.Basic) -> Code:
        """Return code that gives a number of the arithmetic even for an integer."""
        node = self.program.lower(node)
        return (f"ar.ratio({_integer(node.p)}, 1)", ATOM) if node.is_Integer else self.code(node)

    def _operand(self, node: sp.Basic, binding: int) -> str:
        text, own = self._number(node)
        return text if own >= binding else f"({text})"

    def _call(self, method: str, *args: sp.Basic) -> Code:
        return f"ar.{method}({', '.join(self.code(arg)[0] for arg in args)})", ATOM

    def _chain(self, text: str, operator: str, operand: str) -> str:
        """Append an operand, first moving a long beginning to a line of its own."""
        if len(text) > LONGEST_PIECE:
            text = self._assign(None, text)[0]
        return f"{text} {operator} {operand}"

    def _print(self, node: sp.Basic) -> Code:
        if node in CONSTANTS:
            return CONSTANTS[node], ATOM
        if node.is_Rational:
            if node.q == 1 and abs(node.p) <= 2**53:
                return str(node.p), ATOM if node.p >= 0 else PRODUCT
            return f"ar.ratio({_integer(node.p)}, {_integer(node.q)})", ATOM
        if node in (sp.nan, sp.zoo, sp.oo, -sp.oo):
            return f'ar.undefined("the value is {node}")', ATOM
        if isinstance(node, NoDerivative):
            return f'ar.undefined("{NO_DERIVATIVE}")', ATOM
        if node.is_Add:
            return self._add(node)
        if node.is_Mul or self._is_reciprocal(node):
            return self._multiply(sp.Mul.make_args(node))
        if node.is_Pow:
            return self._power(*node.args)
        if node.is_Relational or isinstance(node, sp.logic.boolalg.Boolean):
            return self._condition(node)
        if _is_lazy(node):
            return self._lazy(node)
        return self._function(node)

    def _function(self, node: sp.Basic) -> Code:
        if isinstance(node, sp.hyper):
            upper, lower = (_tuple([self._number(x)[0] for x in row]) for row in (node.ap, node.bq))
            return f"ar.hyper({upper}, {lower}, {self._number(node.argument)[0]})", ATOM
        if isinstance(node, sp.Max | sp.Min):
            method, text = "maximum" if isinstance(node, sp.Max) else "minimum", self.code(node.args[0])[0]
            for part in node.args[1:]:
                text = self._assign(None, text)[0] if len(text) > LONGEST_PIECE else text
                text = f"ar.{method}({text}, {self.code(part)[0]})"
            return text, ATOM
        if isinstance(node, sp.polygamma) and node.args[0] == 0:
            return self._call("digamma", node.args[1])
        if (row := ROWS.get(type(node))) and row.operation:
            return self._call(row.operation, *node.args)
        raise ValueError(
            f"checked evaluation does not know the function {type(node).__name__}; call .doit()."
        )

    def _add(self, node: sp.Add) -> Code:
        signed = []
        for term in map(self.program.lower, node.args):
            factors = sp.Mul.make_args(term)
            negative = factors[0].is_Number and factors[0].is_negative and self.uses[term] < 2
            signed.append((bool(negative or (term.is_Number and term.is_negative)), term, factors))
        signed.sort(key=lambda item: (item[0], item[1].is_Number))
        literal = all(term.is_Integer for _, term, _ in signed)
        first, binding = self._number(signed[0][1]) if literal else self.code(signed[0][1])
        text = first
        for negative, term, factors in signed[1:]:
            if not negative:
                operand, binding = self.code(term)
            elif term.is_Number:
                operand, binding = self.code(-term)
            else:
                operand, binding = self._multiply((-factors[0], *factors[1:]))
            text = self._chain(text, "-" if negative else "+", operand if binding > SUM else f"({operand})")
        return text, SUM

    def _multiply(self, factors: Sequence[sp.Basic]) -> Code:
        scale, lead = sp.S.One, self.program.lower(factors[0])
        if lead.is_Rational and len(factors) > 1 and max(abs(lead.p), lead.q) <= 2**53:
            scale, factors = lead, factors[1:]
        above = [self._operand(part, POWER) for part in factors if not self._is_reciprocal(part)]
        below = [self._operand(self._inverse(part), POWER) for part in factors if self._is_reciprocal(part)]
        if abs(scale.p) != 1 or not above:
            above.insert(0, str(abs(scale.p)))
        text = "-" * (scale.p < 0) + above[0]
        for operand in above[1:]:
            text = self._chain(text, "*", operand)
        for operand in below + [str(scale.q)] * (scale.q != 1):
            text = self._chain(text, "/", operand)
        return text, PRODUCT

    @staticmethod
    def _inverse(power: sp.Pow) -> sp.Basic:
        return power.base if power.exp == -1 else sp.Pow(power.base, -power.exp, evaluate=False)

    def _power(self, base: sp.Basic, exponent: sp.Basic) -> Code:
        exponent = self.program.lower(exponent)
        if exponent == 2 and not self.wide:
            return f"{self._operand(base, ATOM)}**2", POWER
        if exponent.is_Rational and exponent.q == 2 and 0 < exponent.p < 8:
            root = self._call("sqrt", base)[0]
            return root if exponent.p == 1 else f"ar.power({root}, {exponent.p})", ATOM
        return self._call("power", base, exponent)

    def _condition(self, node: sp.Basic) -> Code:
        if isinstance(node, sp.And | sp.Or):
            operator = " & " if isinstance(node, sp.And) else " | "
            return operator.join(self._operand(part, PRODUCT) for part in node.args), SUM
        if isinstance(node, sp.Not):
            return f"~{self._operand(node.args[0], ATOM)}", PRODUCT
        if node in (sp.true, sp.false):
            return self._call("equal" if node else "less", sp.S.Zero, sp.S.Zero)
        if not node.is_Relational:
            return self._function(node)
        method = "equal" if node.rel_op in ("==", "!=") else "less"
        sides = node.args[::-1] if node.rel_op in (">", "<=") else node.args
        if any(side in (sp.oo, -sp.oo) for side in sides):
            return self._condition(sp.S(bool(node.func(*(x if x.is_infinite else 0 for x in node.args)))))
        text = self._call(method, *sides)[0]
        return (f"~{text}", PRODUCT) if node.rel_op in ("!=", "<=", ">=") else (text, ATOM)

    def _captured(self, nodes: Iterable[sp.Basic]) -> list[sp.Basic]:
        return sorted(self.program.inputs(nodes, self.available), key=lambda symbol: symbol.name)

    def _define(self, stem: str, args: Sequence[sp.Basic], outputs: Sequence[sp.Basic]) -> str:
        """Return a function of `args`: a condition, or a tuple of outputs."""
        inner = _Scope(self.program, args, outputs, self.depth + 1, self.wide or stem == "integrand")
        results = [inner.code(output)[0] for output in outputs]
        result = results[0] if stem == "test" else _tuple(results)
        # An integrand takes its own `ar`, since it is also run on complex balls and on bounds of its growth.
        own = stem == "integrand"
        if not own and not inner.lines and len(result) < LONGEST_PIECE // 2:
            return f"lambda {', '.join(inner.parameters())}: {result}".replace("lambda :", "lambda:")
        name = self.program.fresh(stem)
        header = (
            f"def {name}({', '.join(['ar: Arithmetic'] * own + inner.parameters(': Number'))}) -> Number:"
        )
        self.lines += ["", header, *_indent([*inner.lines, f"return {result}"]), ""]
        return name

    def _lazy(self, node: sp.Basic) -> Code:
        if isinstance(node, sp.Piecewise):
            return self._piecewise(node)
        if isinstance(node, approximation):
            args = self._captured(node.args)
            passed = _tuple([self.code(arg)[0] for arg in args])
            stems = ("value", "bound", "exact")
            forms = [self._define(stem, args, [form]) for stem, form in zip(stems, node.args, strict=True)]
            return f"ar.approximation({passed}, {', '.join(forms)})", ATOM
        term, (index,), (first, last) = outer_scope(node)
        if isinstance(node, sp.Integral):
            return self._unending("integral", term, index, [first, last])
        if first.is_infinite or last is -sp.oo:
            raise ValueError("an infinite sum must run upwards, from a number or from -oo.")
        if last is sp.oo:
            return self._unending("series", term, index, [first])
        args = [symbol for symbol in self._captured([term]) if symbol != index]
        passed = _tuple([self.code(arg)[0] for arg in args])
        limits = ", ".join(self.code(limit)[0] for limit in (first, last))
        return f"ar.sum({passed}, {limits}, {self._define('term', [index, *args], [term])})", ATOM

    def _unending(self, method: str, body: sp.Expr, variable: sp.Symbol, limits: Sequence[sp.Expr]) -> Code:
        """Return the code of an integral or an infinite sum."""
        steps = [self.program.steps.get(symbol, symbol) for symbol in self.program.free(body)]
        inner = sp.Tuple(body, *steps).atoms(*TOTALS)
        if any(isinstance(part, sp.Integral) or sp.Tuple(*part.limits).has(sp.oo, -sp.oo) for part in inner):
            raise ValueError(
                "checked evaluation takes no integral within an integral, and the same holds for infinite "
                "sums; do the inner one first, as closed_form may."
            )
        args = [symbol for symbol in self._captured([body]) if symbol != variable]
        passed = _tuple([self.code(arg)[0] for arg in args])
        ends = ", ".join(f'"{x}"' if x in (sp.oo, -sp.oo) else self.code(x)[0] for x in limits)
        return f"ar.{method}({passed}, {ends}, {self._define('integrand', [variable, *args], [body])})", ATOM

    def _kinship(self, node: sp.Piecewise) -> sp.Basic:
        """Return what Piecewise nodes must share to be evaluated together, common work done once."""
        steps = self.program.steps
        earlier = set()
        for symbol in self._captured([node]):
            pending = [symbol] if symbol not in self.given else []
            while pending:
                step = steps.get(pending.pop(), sp.S.Zero)
                if step.has(sp.Piecewise):
                    earlier.add(symbol)
                    break
                pending.extend(self.program.free(step) - self.given)
        return [case.cond for case in node.args], earlier

    def _piecewise(self, node: sp.Piecewise) -> Code:
        kinship = self._kinship(node)
        others = (other for other in self.uses if isinstance(other, sp.Piecewise) and other != node)
        group = [
            node,
            *(other for other in others if other not in self.named and self._kinship(other) == kinship),
        ]
        args = self._captured(group)
        passed = _tuple([self.code(arg)[0] for arg in args])
        cases = []
        for place, test in enumerate(kinship[0]):
            condition = "None" if test == sp.true else self._define("test", args, [test])
            form = self._define("case", args, [member.args[place].expr for member in group])
            cases.append(f"({condition}, {form})")
        if kinship[0][-1] != sp.true:
            nothing = _tuple(['ar.undefined("no condition of a Piecewise holds")'] * len(group))
            cases.append(f"(None, lambda *_: {nothing})")
        for member in group:
            step = next(
                (s for s in self.uses if self.program.steps.get(s) == member and s not in self.given), None
            )
            self.named[member] = self.program.fresh("t") if step is None else self.program.identifier(step)
        names = _tuple([self.named[member] for member in group])
        self.lines += [f"{names} = ar.piecewise(", *_indent(f"{part}," for part in [passed, *cases]), ")"]
        return self.named[node], ATOM
