"""The committed kernels are what the derivations emit, and a derivation cannot assert a false step."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import sympy as sp

from selinf_sym.derive.derivation import Derivation, StepFailed

ROOT = Path(__file__).parent.parent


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


def test_a_false_step_stops_a_derivation():
    x, page = sp.Symbol("x"), Derivation("A test")
    page.check("Double the angle.", sp.sin(2 * x), 2 * sp.sin(x) * sp.cos(x))
    assert r"\sin{\left(2 x \right)} = " in page._repr_markdown_()
    with pytest.raises(StepFailed, match="Take the root"):
        page.check("Take the root.", sp.sqrt(x**2), x)
