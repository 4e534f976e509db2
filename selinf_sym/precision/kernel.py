"""An emitted formula, callable plainly, with a bound, or checked against a tolerance."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from .._validate import MAX_DIGITS, Indices, broadcast_shape, integer, refuse_masked, require
from .arguments import Argument, Exact, as_given, convert, finite_sign, in_order, is_plain_number
from .arithmetic import Arithmetic, Formula
from .branches import ELEMENTS, TooManyAtOnce
from .float64.floats import misses, run_bounded
from .float64.plain import Plain
from .float64.raw import UNIT, Raw, common_shape
from .float64.tracked import SAFETY, Bounded, Tracked, plus
from .forms import StableForms
from .progress import Progress
from .results import Explanation, Results

# Elements per pass. The temporaries stay in the cache, and from 2^14 to here the time still falls.
CHUNK = 2**16
FLOAT_BITS = 53

_PLAIN: Arithmetic = Plain()


class Kernel:
    """A formula `formula(ar, *args)` over an arithmetic `ar`, with the tolerance of its checked calls."""

    # If set, the outputs are one matrix.
    shape: tuple[int, ...] | None = None

    def __init__(self, formula: Formula, rtol: float = 1e-13, atol: float = 0.0) -> None:
        self.formula = formula
        self.rtol = rtol
        self.atol = atol
        self.names = formula.__code__.co_varnames[1 : formula.__code__.co_argcount]
        self.forms = StableForms(formula, self.names, rtol, atol)
        self.__doc__ = formula.__doc__

    def value(self, *args: Any) -> Any:
        """Evaluate in plain NumPy, with no bound: for the steps of an iteration that checks its own end."""
        try:
            outputs = self.formula(_PLAIN, *map(_floating, args))
        except NotImplementedError:
            return self(*args)
        return (
            outputs
            if self.shape is None
            else self._assembled(outputs if type(outputs) is tuple else [outputs])
        )

    def bounded(self, *args: Any) -> Any:
        """Return a `Bounded`, or one for each output, and never fall back. Arguments may be `Bounded`.

        An infinite argument can be compared, but arithmetic on it has no bound.
        """
        values = [_floating(x.value if type(x) is Bounded else x) for x in args]
        errors = [_floating(x.error) if type(x) is Bounded else None for x in args]
        outputs = run_bounded(self.formula, values, errors)
        shape = common_shape(*values, *errors)
        with np.errstate(all="ignore"):
            bounded = [Bounded(_spread(x.value, shape), _spread(_bound(x), shape)) for x in outputs]
        if self.shape is not None:
            return Bounded(*map(self._assembled, zip(*bounded, strict=True)))
        return self._assembled(bounded)

    def __call__(self, /, *args: Any, digits: int | None = None, **named: Any) -> Any:
        """Return the value within `atol + rtol * |value|`, or to `digits` digits, or raise PrecisionError."""
        args = self._in_order(args, named)
        if digits is not None:
            return self._to_digits(args, digits, explain=False)
        if not all(map(is_plain_number, args)):
            return self._to_floats(args, explain=False)
        values = list(map(np.float64, args))
        for formula in self._formulas(values):
            outputs = run_bounded(formula, values, [None] * len(args))
            if misses(outputs, self.rtol, self.atol) is None:
                return self._assembled([x.value for x in outputs])
        return self._to_floats(args, explain=False, forms=False)

    def explain(self, /, *args: Any, digits: int | None = None, **named: Any) -> Explanation:
        """Make the same call, and tell how each element was obtained and what its error bound is."""
        args = self._in_order(args, named)
        if digits is not None:
            return self._to_digits(args, digits, explain=True)
        return self._to_floats(args, explain=True)

    @np.errstate(all="ignore")
    def enclose(self, /, *args: Any, digits: int | None = None, **named: Any) -> tuple[Any, Any]:
        """Return `(lower, upper)`, proved in ball arithmetic to hold the true value.

        They are floats a step or two apart or, with `digits`, mpmath numbers that agree to that many digits.
        A complex value lies in the rectangle with these corners. Neither `rtol` nor `atol` counts.
        """
        from . import fallback

        columns, shape = self._columns(self._in_order(args, named))
        goal = fallback.FLOAT_GOAL if digits is None else _bits(digits)
        evaluation = fallback.Evaluation(
            self.formula, self.names, columns, math.prod(shape), self.vanishes, self.forms, goal
        )
        # An enclosure may hold zero: it need only be as narrow as float64, or any precision, can make it.
        evaluation = evaluation._replace(atol=0 if digits else math.ulp(0), last_atol=math.inf, proved=True)
        given = [convert(name, x).value for name, x in zip(self.names, columns, strict=True)]
        empty = self._nothing(columns, explain=False)
        real = not any(map(np.iscomplexobj, (*given, *empty.values.values())))
        ends = [Results(evaluation.size, explain=False) if evaluation.size else empty for _ in range(2)]
        for rows, balls, bits, by in _with_progress(evaluation):
            for side, results in zip((-1, 1), ends, strict=True):
                for place, column in enumerate(balls):
                    values = np.array([fallback.end_of(x, side, digits and bits, real) for x in column])
                    results.put(place, rows, values, None, bits, by)
        return self._finished(ends[0], shape), self._finished(ends[1], shape)

    def vanishes(self, output: int, args: Sequence[Exact]) -> bool:
        """Prove that an output is exactly zero where no precision can show it. A bare kernel cannot."""
        return False

    def _in_order(self, args: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
        return in_order(self.names, args, named)

    def _formulas(self, args: Sequence[Any]) -> Iterator[Formula]:
        yield self.formula
        if all(x.dtype.kind == "f" for x in args):
            yield from self.forms

    @np.errstate(all="ignore")
    def _to_floats(self, args: Sequence[Any], explain: bool, forms: bool = True) -> Any:
        arguments = [convert(name, x) for name, x in zip(self.names, args, strict=True)]
        shape = broadcast_shape({name: x.value for name, x in zip(self.names, arguments, strict=True)})
        results = Results(math.prod(shape), explain)
        values, errors = ([_scalar(_flat(x[part], shape)) for x in arguments] for part in (0, 1))
        start, step = 0, CHUNK
        with Progress(results.size) as progress:
            while start < max(results.size, 1):
                rows = slice(start, min(start + step, results.size))
                chunk, inexact = [_cut(x, rows) for x in values], [_cut(x, rows) for x in errors]
                signs = [finite_sign(*named) for named in zip(self.names, chunk, arguments, strict=True)]
                formulas = self._formulas(chunk) if forms else [self.formula]
                token = ELEMENTS.set(rows.stop - start)
                try:
                    left = self._in_float64(formulas, chunk, inexact, signs, rows, results)
                except TooManyAtOnce:
                    step = max((rows.stop - start) // 4, 1)
                    continue
                finally:
                    ELEMENTS.reset(token)
                progress.advance(rows.stop - start - len(left))
                if len(left):
                    self._in_balls(arguments, shape, left, results, progress)
                start += step
        return self._finished(results, shape)

    def _in_float64(
        self, formulas: Iterable[Formula], args: Any, errors: Any, signs: Any, rows: Any, results: Results
    ) -> Any:
        """Try each formula on what the earlier ones missed. Return the rows that remain."""
        for number, formula in enumerate(formulas):
            outputs = run_bounded(formula, args, errors, signs)
            missed = misses(outputs, self.rtol, self.atol)
            everywhere = missed is not None and Raw.all(missed)
            if not (number and everywhere):
                for place, x in enumerate(outputs):
                    bound = _bound(x) if results.explain else None
                    results.put(
                        place, rows, x.value, bound, FLOAT_BITS, f"form{number}" if number else "formula"
                    )
            if missed is None:
                return []
            if not everywhere:
                kept = missed.nonzero()[0]
                rows = kept + rows.start if type(rows) is slice else rows[kept]
                args, errors = [_cut(x, kept) for x in args], [_cut(x, kept) for x in errors]
        return np.arange(rows.start, rows.stop) if type(rows) is slice else rows

    def _in_balls(
        self,
        arguments: list[Argument],
        shape: tuple[int, ...],
        rows: Indices,
        results: Results,
        progress: Progress,
    ) -> None:
        from . import fallback

        given = (np.asarray(x.given) for x in arguments)
        columns = [x.reshape(()) if x.size == 1 else np.broadcast_to(x, shape).flat[rows] for x in given]
        distinct, twins = _distinct(columns, rows.size)
        columns = [_cut(column, distinct) for column in columns]
        evaluation = fallback.Evaluation(
            self.formula, self.names, columns, distinct.size, self.vanishes, self.forms, atol=self.atol
        )
        real = all(x.value.dtype.kind == "f" for x in arguments)
        for settled, balls, bits, by in fallback.settle(evaluation):
            for place, column in enumerate(balls):
                must_be_real = real and results.values[place].dtype.kind == "f"
                rounded = fallback.as_floats(evaluation, settled, column, must_be_real, self.rtol)
                results.put(place, rows[distinct[settled]], *rounded, bits, by)
            progress.advance(settled.size * rows.size / distinct.size)
        if distinct.size < rows.size:
            results.repeat(rows, rows[twins])

    @np.errstate(all="ignore")
    def _to_digits(self, args: Sequence[Any], digits: int, explain: bool) -> Any:
        from . import fallback

        goal = _bits(digits)
        columns, shape = self._columns(args)
        evaluation = fallback.Evaluation(
            self.formula, self.names, columns, math.prod(shape), self.vanishes, self.forms, goal
        )
        results = Results(evaluation.size, explain) if evaluation.size else self._nothing(columns, explain)
        for rows, balls, bits, by in _with_progress(evaluation._replace(last_atol=self.atol)):
            for place, column in enumerate(balls):
                values = np.array([fallback.as_mpmath(x) for x in column])
                errors = np.array([fallback.error_of(x) for x in column]) if explain else None
                results.put(place, rows, values, errors, bits, by)
        results.float_bounds = dict.fromkeys(results.values, np.full(evaluation.size, np.inf))
        return self._finished(results, shape)

    def _columns(self, args: Sequence[Any]) -> tuple[list[Any], tuple[int, ...]]:
        """Return each argument as it was given, in one row, and their common shape."""
        given = [as_given(name, x) for name, x in zip(self.names, args, strict=True)]
        for name, x in zip(self.names, given, strict=True):
            if x.dtype.kind in "fc":
                require(name, x, np.isfinite(x), "finite")
        shape = broadcast_shape(dict(zip(self.names, given, strict=True)))
        return [_flat(x, shape) for x in given], shape

    def _nothing(self, columns: Sequence[Any], explain: bool) -> Results:
        """Return the results at no points, which still tell how many outputs there are."""
        results = Results(0, explain)
        args, errors = [np.empty(0)] * len(columns), [None] * len(columns)
        self._in_float64([self.formula], args, errors, None, slice(0, 0), results)
        return results

    def _finished(self, results: Results, shape: tuple[int, ...]) -> Any:
        def shaped(columns: dict[int, Any]) -> Any:
            return self._assembled([column.reshape(shape)[()] for column in columns.values()])

        if not results.explain:
            return shaped(results.values)
        bits, served_by = results.bits.reshape(shape)[()], results.served_by.reshape(shape)[()]
        fell_back = np.asarray(served_by != "formula")[()]
        values, errors, bounds = map(shaped, (results.values, results.errors, results.float_bounds))
        return Explanation(values, errors, fell_back, bounds, bits, served_by)

    def _assembled(self, outputs: Sequence[Any]) -> Any:
        """Return one output, a tuple of them, or an array whose last axes are the matrix."""
        if self.shape is None:
            return outputs[0] if len(outputs) == 1 else tuple(outputs)
        stacked = np.stack(np.broadcast_arrays(*outputs), axis=-1)
        return stacked.reshape(*stacked.shape[:-1], *self.shape)


def _with_progress(evaluation: Any) -> Iterator[Any]:
    from . import fallback

    with Progress(evaluation.size) as progress:
        for settled in fallback.settle(evaluation):
            yield settled
            progress.advance(settled.rows.size)


def _bits(digits: int) -> int:
    return math.ceil((integer("digits", digits, 1, MAX_DIGITS) + 1) * math.log2(10))


def _distinct(columns: Sequence[Any], size: int) -> tuple[Indices, Indices]:
    """Return the first row of each distinct point, and for every row the first with its point."""
    varying = [column for column in columns if column.ndim]
    if size == 1 or not varying:
        return np.zeros(1, int), np.zeros(size, int)
    if any(column.dtype.kind == "O" for column in varying):
        return np.arange(size), np.arange(size)
    order = np.lexsort(varying)
    new = np.r_[True, np.logical_or.reduce([x[order[1:]] != x[order[:-1]] for x in varying])]
    twins = np.empty(size, int)
    twins[order] = order[new][np.cumsum(new) - 1]
    return np.sort(order[new]), twins


def _floating(x: Any) -> float | np.ndarray:
    if type(x) is np.ndarray and x.dtype.char in "dD" and x.ndim:
        return x
    if isinstance(x, float | int):
        return np.float64(x)
    refuse_masked("an argument", x)
    x = np.asarray(x)
    return x.astype(np.result_type(x, np.float64), copy=False)[()]


def _bound(x: Tracked) -> Any:
    """Return the whole bound, infinite where none is known."""
    return np.fmin(SAFETY * plus(x.size() * (x.roundings * UNIT), x.error), np.inf)


def _spread(part: Any, shape: tuple[int, ...]) -> Any:
    return part if np.shape(part) == shape else np.broadcast_to(part, shape).copy()


def _flat(part: Any, shape: tuple[int, ...]) -> Any:
    if part is None or part.ndim == 0:
        return part
    return part.reshape(()) if part.size == 1 else np.broadcast_to(part, shape).reshape(-1)


def _scalar(part: Any) -> Any:
    return part if part is None else part[()]


def _cut(part: Any, rows: Indices | slice) -> Any:
    return part if part is None or part.ndim == 0 else part[rows]
