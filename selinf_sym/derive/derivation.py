"""A derivation as a page of a paper: prose, proved steps, and the formulas that become kernels."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import sympy as sp

from ..expressions.binders import substitute
from ..expressions.reading import conditions
from ..prover import EmptyDomain
from ..prover.calls import Assumptions, Formula, Symbols, read_claim
from ..render.escape import escape_markdown
from ..render.files import PathLike, write_text
from . import inputs, remainders
from .branches import Conditions, Proofs, StepFailed
from .checked import checked
from .module import Derived, KernelSpec, module_source, require_name
from .notation import Defined, Steps, define, listed, used_steps, without_bound_steps, written_out
from .pages.typeset import Step, approximated, inline, prose

__all__ = ["Derivation", "StepFailed"]


class Derivation:
    """Leads from a definition, through proved steps, to functions that are tied to it.

    In a notebook it shows as typeset mathematics.

    Parameters
    ----------
    title : str
    show : bool
        In a notebook, display each step as soon as it is proved.
    timeout : float
        The seconds that one proof may take.

    Examples
    --------
    >>> x = sp.Symbol("x", real=True)
    >>> page = Derivation("The versine")
    >>> page.check("Halve the angle.", sp.cos(x), 1 - 2 * sp.sin(x / 2) ** 2)
    >>> versine = page.emit("versine", x, 2 * sp.sin(x / 2) ** 2, equals=1 - sp.cos(x))
    >>> float(versine(2.0**-40)) == 2.0**-81
    True
    """

    def __init__(self, title: str, *, show: bool = False, timeout: float = 120) -> None:
        self.title = inputs.text("title", title).rstrip(".")
        self.formulas: dict[str, KernelSpec] = {}
        self._show = show
        self._proofs = Proofs(timeout)
        self._functions: dict[str, type[Defined]] = {}
        self._steps: dict[object, Step] = {}
        self._add(Step(f"### {escape_markdown(self.title)}"))

    @property
    def steps(self) -> list[Step]:
        """The paragraphs of the page, from its title on. Each shows in a notebook."""
        steps = list(self._steps.values())
        # A name that the step before has just explained is not explained again.
        return steps[:1] + [
            replace(
                step, where={key: part for key, part in step.where.items() if last.where.get(key) != part}
            )
            for last, step in pairwise(steps)
        ]

    def say(self, text: str, expr: object = None) -> None:
        """Add prose, in Markdown with mathematics between `$` signs, and an expression to display."""
        displays = () if expr is None else ((inputs.displayed("expr", expr),),)
        self._add(Step(prose(inputs.text("text", text)), displays))

    def define(self, text: str, name: str, args: Symbols, expr: sp.Expr) -> type[Defined]:
        """Return a SymPy function that the page shows by its name, and that proofs replace by `expr`."""
        args, body = inputs.symbols("args", args), inputs.expression("expr", expr)
        function = define(inputs.text("name", name), args, body)
        self._functions[name] = function
        self._add(Step(prose(inputs.text("text", text)), ((function(*args), body),)))
        return function

    def check(
        self,
        text: str,
        lhs: Formula,
        rhs: Formula | None = None,
        assume: Assumptions = None,
        *,
        where: Steps | None = None,
        symbols: Symbols = (),
    ) -> None:
        """Add the step lhs = rhs, or the equation or inequality `lhs`. Raise StepFailed unless it is proved.

        `assume` is a relation or a list of them. `where` maps symbols in the sides to what they stand for.
        A text is read as by `check_identity`, and may call the functions that the page has defined.
        """
        what = f"{self.title}: the step '{inputs.text('text', text)}'"
        steps = inputs.mapping("where", where)
        named = [*inputs.symbols("symbols", symbols), *sp.Tuple(*steps.items()).free_symbols]
        (lhs, rhs), tests = read_claim({"lhs": lhs, "rhs": rhs}, assume, named, self._functions)
        given = tuple(written_out(test, steps) for test in tests)
        if rhs is None and not isinstance(lhs, sp.Eq):
            parts = sp.And.make_args(lhs) if isinstance(lhs, sp.And) else [lhs]
            if not all(isinstance(part, sp.Rel) for part in parts):
                raise TypeError(f"check takes two sides, or one inequality such as x < 1; got only {lhs}.")
            for part in parts:
                low, high = (written_out(side, steps) for side in part.args)
                self._proofs.inequality(what, low, part.rel_op, high, given)
            sides = [lhs]
        else:
            sides = inputs.expressions("a side", lhs.args if rhs is None else [lhs, rhs])
            self._proofs.equality(what, (written_out(side, steps) for side in sides), given)
        notes = (f"for {inline(*tests)}.",) if tests else ()
        self._add(Step(f"✓ {prose(text)}", (tuple(sides),), used_steps(sides, steps), notes))

    def find(self, text: str, expr: Formula, assume: Assumptions = None, *, symbols: Symbols = ()) -> sp.Expr:
        """Add the step that `expr` equals its `closed_form`, and return that. Raise StepFailed if none is."""
        what = f"{self.title}: the step '{inputs.text('text', text)}'"
        (given,), tests = read_claim({"expr": expr}, assume, symbols, self._functions)
        given = inputs.expression("expr", given)
        form = self._proofs.found(what, written_out(given), tuple(map(written_out, tests)))
        notes = (f"for {inline(*tests)}.",) if tests else ()
        self._add(Step(f"✓ {prose(text)}", ((given, form),), notes=notes))
        return form

    def emit(
        self,
        name: str,
        args: Symbols,
        expr: sp.Expr | Sequence[sp.Expr],
        *,
        equals: sp.Expr | Sequence[sp.Expr] | None = None,
        cited: str | None = None,
        doc: str = "",
        where: Steps | None = None,
        given: Steps | None = None,
        assume: sp.Basic | Sequence[sp.Basic] | None = None,
        cited_bounds: Mapping[sp.Expr, str] | None = None,
        rtol: float = 1e-13,
        atol: float = 0,
    ) -> Derived:
        """Prove each branch of a formula equal to its definition, and return it as a checked function.

        Parameters
        ----------
        name : str
            The function's name in a written module. A second formula of that name replaces the first.
        args : sympy.Symbol or sequence of them
            Their assumptions and `assume` are the domain of the proof. A call outside it raises ValueError.
        expr : sympy.Expr or sequence of them
            The formula, or one for each output: anything that `checked` takes, `switch` and `approximation`.
        equals : sympy.Expr or sequence of them
            The definition of each output. It may hold integrals, sums, limits and derivatives.
        cited : str
            In place of `equals`, the source of a formula that is itself a definition. The page shows it.
        doc : str
            The function's docstring.
        where : dict
            Symbols in `expr` that name intermediate steps, which keeps SymPy from rearranging them.
        given : dict
            Arguments that stand for expressions in the definition's symbols, such as {z: (x - mu) / sigma}.
        assume : relation or list of them
            Further conditions on the arguments.
        cited_bounds : dict
            The source of the error bound of each `approximation` that `check_inequality` cannot prove.
            Such a bound is tested at points, and the page says so.
        rtol, atol : float
            Each result is within `atol + rtol * |true value|` of the true value.

        Raises
        ------
        StepFailed
            If a branch or an error bound is false or is not proved. The page is then unchanged.
        """
        require_name(name)
        if equals is None and cited is None:
            raise ValueError(
                f"{name} needs equals=, the definition to prove it equal to, or cited=, the source of a "
                "formula that is itself a definition."
            )
        if equals is not None and cited is not None:
            raise ValueError(f"give {name} either equals= or cited=, not both.")
        if cited is not None and not inputs.text("cited", cited).strip():
            raise ValueError("cited must name a source, such as '(4.18)'; got a blank.")
        args, steps, values = (
            inputs.symbols("args", args),
            inputs.mapping("where", where),
            inputs.mapping("given", given),
        )
        if both := set(args) & steps.keys():
            raise ValueError(f"{listed(both)} cannot be both an argument and a step of where.")
        if strays := values.keys() - set(args):
            raise ValueError(f"given names {listed(strays)}, which the arguments do not list.")
        outputs, tests = inputs.expressions("expr", expr), tuple(conditions(assume))
        steps = used_steps([*outputs, *tests], steps)
        formula = _formula(name, args, outputs, steps, tests, inputs.text("doc", doc), rtol, atol)
        function = Derived(formula)

        heading = f"**Kernel** `{name}` of {inline(*args)}. {escape_markdown(doc)}".strip()
        notes = [f"for {inline(*tests)}."] if tests else []
        if cited is not None:
            displays: list[tuple[sp.Basic, ...]] = [(output,) for output in outputs]
            notes.append(f"This is a definition, cited from {escape_markdown(cited)} and not proved.")
        else:
            definitions = inputs.expressions("equals", equals)
            self._tie(formula, definitions, values)
            heading = f"✓ {heading}"
            displays = list(zip(definitions, outputs, strict=True))
        notes += self._bound_errors(formula, cited_bounds or {})
        self.formulas[name] = formula
        self._add(Step(heading, tuple(displays), {**values, **steps}, tuple(notes)), name)
        return function

    def write(self, path: PathLike, *, script: str | None = None) -> None:
        """Write the emitted functions as a module that imports wherever selinf-sym is installed.

        The module needs no SymPy, and opens in every later release. Its docstring names `script` as its
        source. An existing file is replaced whole or not at all.
        """
        if not self.formulas:
            raise ValueError(f"{self.title} has nothing to write: call emit first.")
        write_text(path, module_source(self.title, self.formulas.values(), script))

    def _tie(self, formula: KernelSpec, definitions: Sequence[sp.Expr], given: Steps) -> None:
        """Prove each output equal to its definition."""
        if len(definitions) != len(formula.outputs):
            counts = f"{len(formula.outputs)} outputs and equals has {len(definitions)}"
            raise ValueError(f"{formula.name} has {counts}: give one definition for each output.")
        own = formula.where.keys() - sp.Tuple(*given.values()).free_symbols
        if shared := own & sp.Tuple(*definitions).free_symbols:
            raise ValueError(
                f"equals uses {listed(shared)} from where, so a wrong step would change both sides alike: "
                "write the definition in the arguments."
            )
        others = sp.Tuple(*definitions).free_symbols - {
            *formula.args,
            *sp.Tuple(*given.values()).free_symbols,
        }
        if twins := {symbol.name for symbol in others} & {symbol.name for symbol in formula.args}:
            raise ValueError(f"{listed(twins)} has other assumptions in equals than in args: use one symbol.")
        values = {symbol: written_out(value) for symbol, value in given.items()}
        tests = tuple(substitute(test, values) for test in formula.assume)
        for place, pair in enumerate(zip(formula.outputs, definitions, strict=True), 1):
            output = f"output {place} of {formula.name}" if len(definitions) > 1 else formula.name
            sides = written_out(pair[0], formula.where), written_out(pair[1])
            what = f"{self.title}: that {output} equals its definition"
            self._proofs.equality(what, (substitute(side, values) for side in sides), tests)

    def _bound_errors(self, formula: KernelSpec, cited_bounds: Mapping[sp.Expr, str]) -> list[str]:
        """Prove or test the bound of each approximation, and return what the page says of them."""
        sources = {
            written_out(form): inputs.text("a cited bound", text) for form, text in cited_bounds.items()
        }
        found, notes = remainders.uses(formula), []
        if sources.keys() - found.keys():
            raise ValueError(f"cited_bounds has a key that is no approximation in {formula.name}.")
        for form, paths in found.items():
            bound = form.args[1]
            what = f"{self.title}: the error bound {bound} of an approximation in {formula.name}"
            if form in sources:
                count = remainders.sample(what, form, paths, formula)
                status = (
                    f"rests on {prose(sources[form])}. It is not proved here, but holds at {count} points."
                )
            else:
                for path in paths:
                    with suppress(EmptyDomain):
                        remainders.prove(self._proofs, what, form, path, formula)
                status = "is proved."
            notes.append(f"{approximated(form)} That bound {status}")
        return notes

    def _add(self, step: Step, name: str | None = None) -> None:
        # A cell of a notebook that is run again adds nothing new.
        key = name or (step.text, step.displays)
        self._steps[key] = step
        if self._show:
            from IPython.display import display

            display(self.steps[list(self._steps).index(key)])

    def _repr_markdown_(self) -> str:
        return "\n\n".join(step._repr_markdown_() for step in self.steps)

    def __repr__(self) -> str:
        return f"<Derivation: {self.title}>"


def _formula(
    name: str,
    args: Sequence[sp.Symbol],
    outputs: Sequence[sp.Expr],
    steps: Steps,
    tests: Conditions,
    doc: str,
    rtol: float,
    atol: float,
) -> KernelSpec:
    """Return what is to be emitted, held to the limits of `checked`."""
    steps = {symbol: written_out(step) for symbol, step in steps.items()}
    outputs = [without_bound_steps(written_out(output), steps) for output in outputs]
    steps = {symbol: without_bound_steps(step, steps) for symbol, step in steps.items()}
    steps = used_steps([*outputs, *tests], steps)
    written_out(sp.Tuple(*outputs), steps)  # Refuses a step that depends on itself.
    limits = checked([*args, *steps], [*outputs, *steps.values()], rtol, atol)
    tests = tuple(written_out(test, steps) for test in tests)
    if unknown := sp.Tuple(*tests).free_symbols - set(args):
        raise ValueError(f"assume depends on {listed(unknown)}, which the arguments do not list.")
    return KernelSpec(name, args, outputs, steps, tests, doc, float(limits.rtol), float(limits.atol))
