"""Run a search for a verdict in a child process, which ends itself when its time is up.

Nothing else stops a long call into C, from any thread and on any system. It also keeps the process-wide
precision of mpmath and FLINT, which SymPy changes as it works, away from the caller's threads. A child that
answers in time serves the next call too.
"""

import atexit
import faulthandler
import io
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import sympy as sp
from sympy.concrete import expr_with_limits
from sympy.core.function import Application, AppliedUndef
from sympy.core.relational import Relational

from .conditions.derivatives import Substitution

# Children beyond this many are ended when they fall idle. Each holds about 100 MB.
MAX_IDLE = 4
_IDLE: list["subprocess.Popen[bytes]"] = []


class Stopped(Exception):
    """The child ended before its work did. The message says why."""

    def __init__(self, limit: float | None) -> None:
        self.late = limit is not None
        super().__init__(
            f"The time limit of {limit:g} s was reached."
            if self.late
            else "The prover's process ended early."
        )


def _unevaluated(kind: type, arguments: tuple) -> sp.Basic:
    try:
        return kind(*arguments, evaluate=False)
    except TypeError:  # a class without that option
        return kind(*arguments)


def _undefined(name: str, facts: dict[str, bool], arguments: tuple) -> sp.Expr:
    return sp.Function(name, **facts)(*arguments)


def _same(expr: sp.Basic) -> sp.Basic:
    return expr


def _is_foreign(expr: sp.Basic) -> bool:
    own = isinstance(expr, Application) and not isinstance(expr, AppliedUndef)
    return own and not type(expr).__module__.startswith("sympy.")


class _AsWritten(pickle.Pickler):
    """Send expressions as they stand, which plain pickling would evaluate again, and in SymPy's classes only.

    A function with a method `definition` goes as what that returns. Any other function class of the caller's
    becomes an undefined function.
    """

    def reducer_override(self, expr: Any) -> Any:
        if not isinstance(expr, sp.Basic):
            return NotImplemented
        if callable(getattr(expr, "definition", None)):
            return _same, (sp.S(expr.definition()),)
        if isinstance(expr, sp.Derivative) and any(
            _is_foreign(f) and not hasattr(f, "definition") for f in expr.atoms(sp.Function)
        ):
            slope = expr.doit(deep=False)
            return NotImplemented if isinstance(slope, sp.Derivative) else (_same, (slope,))
        if isinstance(expr, sp.Subs):
            return Substitution, expr.args
        if isinstance(expr, AppliedUndef):
            facts = {fact: truth for fact, truth in expr.func._kwargs.items() if isinstance(truth, bool)}
            return _undefined, (expr.name, facts, expr.args)
        if _is_foreign(expr):
            return _undefined, (f"{type(expr).__name__}_{id(type(expr))}", {}, expr.args)
        if isinstance(expr, sp.Add | sp.Mul | sp.Pow | sp.Function | Relational):
            return _unevaluated, (type(expr), expr.args)
        return NotImplemented


def _start() -> "subprocess.Popen[bytes]":
    child = subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        # The same modules as here, and the same order of sets at every run.
        env={
            **os.environ,
            "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
            "PYTHONHASHSEED": "0",
        },
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    try:
        _receive(child)
    except (EOFError, pickle.UnpicklingError):
        _end(child)
        raise RuntimeError(
            f"the prover needs a child process, and {sys.executable} did not start one."
        ) from None
    return child


def _take() -> "subprocess.Popen[bytes]":
    with suppress(IndexError):
        while (child := _IDLE.pop()).poll() is not None:
            _end(child)
        return child
    return _start()


def _receive(child: Any) -> Any:
    return pickle.load(child.stdout)


def _end(child: "subprocess.Popen[bytes]") -> None:
    child.kill()
    with suppress(OSError), child:  # closes the pipes and waits
        pass


@atexit.register
def end_idle() -> None:
    """End the children that wait for work."""
    while _IDLE:
        _end(_IDLE.pop())


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_IDLE.clear)


def run(work: Callable[..., Iterator[Any]], arguments: tuple, timeout: float | None) -> Iterator[Any]:
    """Yield what `work(*arguments)` yields in a child, and raise what it raises, or `Stopped`.

    The clock starts once the child is ready.
    """
    request = io.BytesIO()
    _AsWritten(request).dump((work, arguments))
    child: Any = _take()
    start, kind = time.monotonic(), "item"
    try:
        pickle.dump((timeout, request.getvalue()), child.stdin)
        child.stdin.flush()
        while True:
            kind, item = _receive(child)
            if kind != "item":
                break
            yield item
    except (EOFError, OSError, pickle.UnpicklingError):
        late = timeout is not None and time.monotonic() - start >= 0.9 * timeout
        raise Stopped(timeout if late else None) from None
    finally:
        if kind != "item" and len(_IDLE) < MAX_IDLE:
            _IDLE.append(child)
        else:
            _end(child)
    if kind == "error":
        raise item


def _fold_outside_totals(expr: sp.Expr) -> sp.Expr:
    """Bring Piecewise to the top of an integrand or a summand, but never out of an inner integral or sum.

    SymPy does that whenever it builds a nested one, and so moves a condition away from its bound variable.
    """
    masks = {total: sp.Dummy() for total in expr.atoms(expr_with_limits.ExprWithLimits)}
    return sp.piecewise_fold(expr.xreplace(masks)).xreplace({mask: total for total, mask in masks.items()})


def serve() -> None:
    """Answer requests until the parent closes the pipe."""
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C ends
    sys.set_int_max_str_digits(0)
    sys.setrecursionlimit(3000)
    warnings.simplefilter("ignore")
    expr_with_limits.piecewise_fold = _fold_outside_totals

    def reply(kind: str, item: Any = None) -> None:
        replies.write(pickle.dumps((kind, item)))
        replies.flush()

    def listen() -> None:
        # A thread of its own sees the parent end, also in the middle of a request with no time limit.
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        os._exit(0)

    requests: queue.SimpleQueue = queue.SimpleQueue()
    threading.Thread(target=listen, daemon=True).start()
    reply("ready")
    while True:
        timeout, request = requests.get()
        if timeout is not None:
            # This watchdog is a thread in C, which needs neither a signal nor the interpreter's lock.
            faulthandler.dump_traceback_later(min(max(timeout, 1e-3), threading.TIMEOUT_MAX / 2), exit=True)
        last: tuple = ("done",)
        try:
            work, arguments = pickle.loads(request)
            for item in work(*arguments):
                reply("item", item)
        except Exception as error:
            last = ("error", error)
        faulthandler.cancel_dump_traceback_later()
        reply(*last)
