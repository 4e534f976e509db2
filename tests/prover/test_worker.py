"""The child process: its limits of time and memory, its channel, and its end."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import flint
import mpmath
import pytest
import sympy as sp

from selinf_sym import check_identity, gauss_jacobi
from selinf_sym.prover import worker

x = sp.Symbol("x", real=True)
TRUE = sp.sin(x) ** 2, 1 - sp.cos(x) ** 2
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="these limits are those of Linux")


@pytest.fixture
def start_up(tmp_path, monkeypatch):
    """Have the next child run some code as Python starts."""
    worker.end_idle()
    monkeypatch.syspath_prepend(tmp_path)
    yield (tmp_path / "sitecustomize.py").write_text
    worker.end_idle()


def test_the_time_limit_stops_a_long_call_into_c_from_a_thread():
    # Python's own power of integers, which would take hours and holds the interpreter's lock.
    with ThreadPoolExecutor(1) as pool, pytest.raises(worker.Stopped, match=r"time limit of 0\.3 s"):
        pool.submit(list, worker.run(map, (pow, [3], [10**9]), 0.3)).result()


def test_a_claim_that_runs_out_of_time_is_undecided():
    result = check_identity(
        sp.Integral(sp.exp(-x * x), (x, 0, 1)), sp.sqrt(sp.pi) * sp.erf(1) / 2, timeout=1e-4
    )
    assert (result.verdict, result.method) == ("undecided", "timeout")


def test_printed_text_cannot_corrupt_the_channel(start_up):
    start_up("import sys; print('a line'); sys.stdout.write('and no end'); sys.stdout.flush()")
    assert list(worker.run(map, (print, ["more"]), 300)) == [None]
    assert check_identity(*TRUE, timeout=300) == "proved"


def test_a_child_that_does_not_start_is_given_up(start_up, monkeypatch):
    start_up("import time; time.sleep(1000)")
    monkeypatch.setattr(worker, "START_SECONDS", 0.2)
    with pytest.raises(RuntimeError, match=r"did not start one within 0\.2 s"):
        check_identity(*TRUE, timeout=None)


@on_linux
def test_a_child_has_a_limit_on_its_memory():
    with pytest.raises(worker.Stopped, match="limit of memory"):
        list(worker.run(map, (bytes, [worker.MAX_BYTES + 1]), None))


PARENT = """
import operator, os
from functools import partial
from selinf_sym.prover import worker
for pid in worker.run(map, (operator.call, [os.getpid, partial(pow, 3, 10**9)]), None):
    print(pid, flush=True)
"""


@on_linux
def test_a_child_ends_with_its_parent_inside_a_call_into_c():
    with subprocess.Popen([sys.executable, "-c", PARENT], stdout=subprocess.PIPE) as parent:
        child = int(parent.stdout.readline())
        time.sleep(0.2)
        parent.kill()

    def is_running():
        try:
            return Path(f"/proc/{child}/stat").read_text().split()[2] != "Z"
        except OSError:
            return False

    deadline = time.monotonic() + 30
    while is_running() and time.monotonic() < deadline:
        time.sleep(0.05)
    if is_running():
        os.kill(child, 9)
        pytest.fail("the child ran on")


def test_a_check_leaves_a_certified_rule_in_another_thread_alone():
    alone, before, done = (
        gauss_jacobi(12, 0, 1, digits=100),
        (mpmath.mp.prec, flint.ctx.prec),
        threading.Event(),
    )

    def keep_checking():
        while not done.is_set():
            assert check_identity(sp.erf(x), sp.tanh(x), timeout=300) == "refuted"

    with ThreadPoolExecutor(1) as pool:
        checks = pool.submit(keep_checking)
        beside = [alone.integrate(mpmath.exp) for _ in range(30)]
        done.set()
        checks.result()
    assert set(beside) == {alone.integrate(mpmath.exp)}
    assert (mpmath.mp.prec, flint.ctx.prec) == before
