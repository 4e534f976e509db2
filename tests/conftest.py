import json
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("MPLBACKEND", "Agg")
# The suite runs one worker per core already.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "quick", derandomize=True, max_examples=40, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def reference():
    """Load a file of independently computed values from tests/reference by its stem."""
    return lambda name: json.loads((Path(__file__).parent / "reference" / f"{name}.json").read_text())
