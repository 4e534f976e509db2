"""The committed kernels are what the derivations emit, each is tied to its proof, and the pages read well."""

import re
import shutil
import subprocess
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from unittest import mock

import pytest
import sympy as sp
from scipy.special import eval_hermitenorm

import selinf_sym as ss
from derivations.__main__ import SCRIPTS
from selinf_sym import prover
from selinf_sym.derive import remainders
from selinf_sym.derive.branches import Proofs
from selinf_sym.derive.derivation import Derivation, StepFailed
from selinf_sym.derive.notation import used_steps, written_out
from selinf_sym.expressions.binders import evaluated_call
from selinf_sym.kernels import any_weight
from selinf_sym.precision.primitives import approximation

ROOT = Path(__file__).parent.parent
SLIP = sp.Rational(1, 1000)
# The cited formulas, each of which has a test of its own here.
PINNED = {"three_term"}
each_script = pytest.mark.parametrize("script", SCRIPTS)


def sources(folder):
    return {path.name: path.read_text("utf-8") for path in folder.glob("*.py")}


def test_kernels_regenerate_from_an_empty_folder(tmp_path):
    for package in ("derivations", "selinf_sym"):
        shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("kernels"))
    subprocess.run([sys.executable, "-m", "derivations"], cwd=tmp_path, check=True)
    assert sources(tmp_path / "selinf_sym/kernels") == sources(ROOT / "selinf_sym/kernels")


def test_the_library_uses_every_kernel():
    library = "".join(
        path.read_text("utf-8")
        for path in (ROOT / "selinf_sym").rglob("*.py")
        if path.parent.name != "kernels"
    )
    emitted = re.findall(
        r"^(\w+) = DerivedKernel", "".join(sources(ROOT / "selinf_sym/kernels").values()), re.MULTILINE
    )
    assert emitted
    assert [name for name in emitted if not re.search(rf"\.{name}\b", library)] == []


@cache
def rehearsal(script):
    """Return a script's page and its calls of `emit`, taking on trust the proofs that regeneration runs."""
    with (
        mock.patch.object(prover, "check_identity", return_value="proved"),
        mock.patch.object(Proofs, "inequality"),
        mock.patch.object(remainders, "sample", return_value=1),
        mock.patch.object(Derivation, "emit", autospec=True, side_effect=Derivation.emit) as emit,
    ):
        page = import_module(f"derivations.{script}").derive()
    return page, [
        dict(zip(("name", "args", "expr"), c.args[1:], strict=False), **c.kwargs) for c in emit.mock_calls
    ]


def listed(value):
    return list(value) if isinstance(value, list | tuple | sp.Tuple) else [value]


def slips(expr):
    """Yield the expression with a slip in each branch, and in each approximate value, in turn."""
    for place, part in enumerate(expr.args):
        inner = slips(part)
        if isinstance(expr, sp.functions.elementary.piecewise.ExprCondPair | approximation):
            inner = [] if place else [part + SLIP, *inner]
        for changed in inner:
            yield evaluated_call(expr.func, [*expr.args[:place], changed, *expr.args[place + 1 :]])


def alterations(call):
    """Yield the call of `emit` for one output at a time, with a slip in that output or in one branch."""
    where, done = {symbol: sp.S(step) for symbol, step in call.get("where", {}).items()}, set()
    for output, definition in zip(map(sp.S, listed(call["expr"])), listed(call["equals"]), strict=True):
        single = {**call, "where": where, "expr": output, "equals": definition}
        for changed in (output + SLIP, *slips(output)):
            yield {**single, "expr": changed}
        for symbol in sorted(used_steps([output], where).keys() - done, key=str):
            done.add(symbol)
            for changed in slips(where[symbol]):
                yield {**single, "where": {**where, symbol: changed}}


@each_script
def test_an_altered_formula_fails_its_derivation(script):
    page, calls = rehearsal(script)
    for call in calls:
        for altered in alterations(call) if "equals" in call else ():
            # An altered approximation is a new one, whose bound is tested at points like the old one's.
            steps = used_steps([altered["expr"]], altered["where"])
            forms = sp.Tuple(altered["expr"], *steps.values()).atoms(approximation)
            with pytest.raises(StepFailed, match="refuted"):
                page.emit(**{**altered, "cited_bounds": dict.fromkeys(forms, "a test")})


@each_script
def test_no_definition_repeats_its_formula(script):
    for call in rehearsal(script)[1]:
        if "equals" not in call:
            assert call["name"] in PINNED, "no proof would catch a slip in a cited formula: pin it below"
            continue
        for output, definition in zip(listed(call["expr"]), listed(call["equals"]), strict=True):
            assert definition not in (output, written_out(sp.S(output), call.get("where"))), call["name"]


def test_the_cited_recurrence_gives_hermite_polynomials():
    lower, upper, true = eval_hermitenorm([3, 4, 5], 0.75)
    # Moving the origin by 2 makes alpha 2.
    assert any_weight.three_term(2.75 * upper, upper, lower, 2, 4) == pytest.approx(true, rel=1e-14)


@each_script
def test_no_step_reads_x_equals_x(script):
    steps = rehearsal(script)[0].steps
    pairs = [(step, sides) for step in steps for sides in step.displays if len(sides) == 2]
    assert [step.text for step, (left, right) in pairs if sp.latex(left) == sp.latex(right)] == []


@each_script
def test_no_code_names_in_the_mathematics(script):
    for step in rehearsal(script)[0].steps:
        words = (
            r"\\mathrm\{\w+\}|_\{[a-z]{4,}|\\operatorname\{(?!erf|a?(?:sin|cos|tan)h?\}|sign\}|sinc\}|B\})\w+"
        )
        assert re.findall(words, " ".join(step.lines())) == [], step.text
        assert set(re.findall(r"(?<!\*\*Kernel\*\* )`(\w+)`", step.text)) <= set(ss.__all__)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="no TeX")
def test_every_display_fits_a_page(tmp_path):
    lines = [line for script in SCRIPTS for step in rehearsal(script)[0].steps for line in step.lines()]
    boxes = "\n".join(rf"\sbox0{{$\displaystyle {line}$}}\typeout{{WIDTH \the\wd0}}" for line in lines)
    preamble = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
    (tmp_path / "page.tex").write_text(rf"{preamble}{boxes}\end{{document}}", "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "page"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    widths = [float(points) / 72.27 * 2.54 for points in re.findall(r"WIDTH ([\d.]+)pt", log)]
    assert [line for line, centimetres in zip(lines, widths, strict=True) if centimetres > 16] == []
