"""Run the prover in a child process, with limits on its start, its time and its memory.

Nothing else stops a long call into C, from any thread and on any system. It also keeps the process-wide
precision of mpmath and FLINT, which SymPy changes as it works, away from the caller's threads. A child that
answers in time serves the next call too.
"""

import atexit
import ctypes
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
from typing import IO, TypeVar

import sympy as sp
from sympy.concrete import expr_with_limits
from sympy.core.function import Application, AppliedUndef
from sympy.functions.elementary.piecewise import ExprCondPair

from ..expressions.binders import TOTALS, total, unevaluated
from ..expressions.table import ROWS

Item = TypeVar("Item")

# Children beyond this many are ended when they fall idle. Each holds about 100 MB.
MAX_IDLE = 4
START_SECONDS = 60.0
# The address space that a child may take.
MAX_BYTES = 4 * 2**30
# Whatever is printed as Python starts comes before this line. From then on only replies reach the pipe.
_READY = b"selinf-sym prover ready\n"
_PR_SET_PDEATHSIG = 1


class Stopped(Exception):
    """The child ended before its work did. The message says why."""

    def __init__(self, limit: float | None) -> None:
        self.late = limit is not None
        early = "The prover's process ended early, as it does at its limit of memory."
        super().__init__(f"The time limit of {limit:g} s was reached." if self.late else early)


def _undefined(name: str, facts: dict[str, bool], arguments: tuple[sp.Expr, ...]) -> sp.Expr:
    return sp.Function(name, **facts)(*arguments)


def _bare(kind: type, arguments: tuple[sp.Basic, ...]) -> sp.Basic:
    return total(kind, *arguments) if kind in TOTALS else sp.Basic.__new__(kind, *arguments)


class _AsWritten(pickle.Pickler):
    """Send expressions as they stand, which plain pickling would evaluate again.

    A function class of the caller's, which the child could not import, goes as an undefined function.
    """

    def reducer_override(self, expr: object) -> tuple[Callable[..., sp.Basic], tuple[object, ...]]:
        kind = type(expr)
        if isinstance(expr, AppliedUndef):
            facts = {fact: truth for fact, truth in expr.func._kwargs.items() if isinstance(truth, bool)}
            return _undefined, (expr.name, facts, expr.args)
        if isinstance(expr, Application) and kind not in ROWS and not kind.__module__.startswith("sympy."):
            return _undefined, (f"{kind.__name__}_{id(kind)}", {}, expr.args)
        if isinstance(expr, (*TOTALS, sp.Piecewise, ExprCondPair)):
            return _bare, (kind, expr.args)
        if isinstance(expr, sp.Add | sp.Mul | sp.Pow | sp.Function | sp.Max | sp.Min | sp.Rel):
            return unevaluated, (kind, expr.args)
        return NotImplemented


class _Child:
    """A process, and a thread that starts it and then passes on its replies until it ends."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self._replies: queue.SimpleQueue[tuple[str, object]] = queue.SimpleQueue()
        threading.Thread(target=self._attend, daemon=True).start()
        try:
            if self.receive(time.monotonic() + START_SECONDS)[0] != "ready":
                raise RuntimeError(
                    f"the prover needs a child process, and {sys.executable} did not start one within "
                    f"{START_SECONDS:g} s."
                )
        except BaseException:
            self.end()
            raise

    def _attend(self) -> None:
        # The same modules as here, and the same order of sets at every run.
        path = os.pathsep.join(map(os.path.abspath, sys.path))
        environment = {**os.environ, "PYTHONPATH": path, "PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"}
        with (
            suppress(Exception),  # A reply that is cut off can fail to load in any way.
            subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=environment,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            ) as self.process,
        ):
            if self.process.stdout and any(line.endswith(_READY) for line in self.process.stdout):
                self._replies.put(("ready", None))
                while True:
                    self._replies.put(pickle.load(self.process.stdout))
        self._replies.put(("ended", None))

    def send(self, message: object) -> None:
        with suppress(OSError, ValueError):  # It has ended, which its thread reports.
            if self.process and self.process.stdin:
                pickle.dump(message, self.process.stdin)
                self.process.stdin.flush()

    def receive(self, deadline: float | None) -> tuple[str, object]:
        try:
            return self._replies.get(timeout=deadline and max(deadline - time.monotonic(), 0))
        except queue.Empty:
            return "late", None

    def end(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()


_IDLE: list[_Child] = []


def _take() -> _Child:
    with suppress(IndexError):
        while (child := _IDLE.pop()).process is None or child.process.poll() is not None:
            child.end()
        return child
    return _Child()


@atexit.register
def end_idle() -> None:
    """End the children that wait for work."""
    while _IDLE:
        _IDLE.pop().end()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_IDLE.clear)


def run(
    work: Callable[..., Iterator[Item]], arguments: tuple[object, ...], timeout: float | None
) -> Iterator[Item]:
    """Yield what `work(*arguments)` yields in a child, and raise what it raises, or `Stopped`.

    The clock starts once the child is ready.
    """
    request = io.BytesIO()
    _AsWritten(request).dump((work, arguments))
    child, kind = _take(), "item"
    timeout = timeout and min(timeout, threading.TIMEOUT_MAX / 4)
    deadline = timeout and time.monotonic() + timeout
    try:
        child.send((timeout, request.getvalue()))
        while (reply := child.receive(deadline))[0] == "item":
            yield reply[1]  # type: ignore[misc]
        kind, error = reply
    finally:
        if kind in ("done", "error") and len(_IDLE) < MAX_IDLE:
            _IDLE.append(child)
        else:
            child.end()
    if isinstance(error, Exception) and not isinstance(error, MemoryError):
        raise error
    if kind != "done":
        raise Stopped(timeout if kind == "late" else None)


def _fold_outside_totals(expr: sp.Expr) -> sp.Expr:
    """Bring Piecewise to the top of an integrand or a summand, but never out of an inner integral or sum.

    SymPy does that whenever it builds a nested one, and so moves a condition away from its bound variable.
    """
    masks = {part: sp.Dummy() for part in expr.atoms(*TOTALS)}
    return sp.piecewise_fold(expr.xreplace(masks)).xreplace({mask: part for part, mask in masks.items()})


def _confine() -> IO[bytes]:
    """Set up the child, and return the pipe for its replies."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C ends
    if sys.platform == "linux":
        import resource

        # It ends with the thread that started it, even inside a call into C.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        limits = [limit for limit in resource.getrlimit(resource.RLIMIT_AS) if limit >= 0]
        resource.setrlimit(resource.RLIMIT_AS, (min([MAX_BYTES, *limits]),) * 2)
    sys.set_int_max_str_digits(0)
    sys.setrecursionlimit(3000)
    warnings.simplefilter("ignore")
    expr_with_limits.piecewise_fold = _fold_outside_totals
    # SymPy takes the sign of a number from its digits, and would get those of a total by quadrature.
    expr_with_limits.ExprWithLimits.is_number = False
    return replies


def serve() -> None:
    """Answer requests until the parent closes the pipe."""
    replies = _confine()

    def reply(message: bytes) -> None:
        replies.write(message)
        replies.flush()

    def listen() -> None:
        # A thread of its own sees the parent end, also in the middle of a request with no time limit.
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        os._exit(0)

    requests: queue.SimpleQueue[tuple[float | None, bytes]] = queue.SimpleQueue()
    threading.Thread(target=listen, daemon=True).start()
    reply(_READY)
    while True:
        timeout, request = requests.get()
        if timeout is not None:
            # In case the parent is gone: a thread in C, which needs no signal and no interpreter lock.
            faulthandler.dump_traceback_later(2 * timeout + 1, exit=True)
        last: tuple[str, Exception | None] = "done", None
        try:
            work, arguments = pickle.loads(request)
            for item in work(*arguments):
                reply(pickle.dumps(("item", item)))
        except Exception as error:
            last = "error", error
        faulthandler.cancel_dump_traceback_later()
        reply(pickle.dumps(last))
