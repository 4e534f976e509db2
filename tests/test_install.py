"""The built wheel holds all that the library needs, away from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parent.parent
# Runs the cells in this process, which sees only the wheel. tests/test_manual.py runs them in Jupyter.
NOTEBOOK = """
import json
for name in "spike.ipynb", "laplace.ipynb":
    for cell in json.load(open(name, encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]))
assert ss.__file__.startswith(str(Path.cwd()))
assert abs(result.estimate.mean() - true.mean()) < abs(result.observed.mean() - true.mean()) / 3
"""


def test_wheel_runs_outside_the_checkout(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    site = tmp_path / "site"
    zipfile.ZipFile(wheel).extractall(site)
    assert [path.name for path in site.iterdir() if path.suffix != ".dist-info"] == ["selinf_sym"]

    def run(*args):
        environment = {**os.environ, "PYTHONPATH": str(site)}
        done = subprocess.run(
            [sys.executable, *args], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    code = "import selinf_sym as ss; print(ss.__file__); print(ss.harmonic_estimate([2, 1, 0, 0])[0])"
    where, estimate = run("-c", code).splitlines()
    assert Path(where).is_relative_to(site) and estimate.startswith("1.37885")
    assert "erratum" in run("-m", "selinf_sym", "verify", "3.56")
    assert (
        len(
            run(
                "-m", "selinf_sym", "table", "radial", "--m=8", "--k=5", "--digits=50", "--format=csv"
            ).split()
        )
        == 10
    )
    shutil.copy(ROOT / "examples/eight_schools.csv", tmp_path)
    assert "28" in run("-m", "selinf_sym", "infer", "eight_schools.csv")
    for name in "spike", "laplace":
        shutil.copy(ROOT / f"notebooks/{name}.ipynb", tmp_path)
    run("-c", NOTEBOOK)
    run("-m", "selinf_sym", "reproduce", "table-3.1", "-o", "report")
    assert any((tmp_path / "report").glob("*.csv"))
