"""Environments of their own for peers that need old pins or R, made on first use."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from .harness import Measurement, NotRun

ROOT = Path(__file__).parent / ".peers"


def _run(*command: str | Path, text: str = "") -> str:
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    if done.returncode:
        raise NotRun((done.stderr.strip().splitlines() or [f"exit status {done.returncode}"])[-1])
    return done.stdout


def python_with(name: str, *requirements: str) -> Path:
    """Return the interpreter of a virtual environment that holds `requirements`."""
    home = ROOT / name
    if not (home / "ready").exists():
        _run(sys.executable, "-m", "venv", home)
        _run(home / "bin/python", "-m", "pip", "install", "-q", *requirements)
        (home / "ready").touch()
    return home / "bin/python"


def rscript_with(name: str, *packages: str) -> Path:
    """Return Rscript from a conda-forge environment that holds `packages`."""
    home = ROOT / name
    if not (home / "ready").exists():
        if not shutil.which("micromamba"):
            raise NotRun("micromamba is not installed")
        _run("micromamba", "create", "-y", "-q", "-p", home, "-c", "conda-forge", *packages)
        (home / "ready").touch()
    return home / "bin/Rscript"


def run_peer(interpreter: Path, script: Path, job: Any) -> Measurement:
    """Run a script that reads `job` as JSON and prints a Measurement as JSON on its last line."""
    return Measurement(**json.loads(_run(interpreter, script, text=json.dumps(job)).splitlines()[-1]))
