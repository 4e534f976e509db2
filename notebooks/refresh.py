"""Run the named notebooks, or all, and store their outputs without the timestamps of `jupyter execute`."""

import os
import sys
from pathlib import Path

import nbclient
import nbformat

# Another backend would leave the figures out.
os.environ.pop("MPLBACKEND", None)

HERE = Path(__file__).parent
for path in [HERE / f"{name}.ipynb" for name in sys.argv[1:]] or sorted(HERE.glob("*.ipynb")):
    notebook = nbformat.read(path, as_version=4)
    nbclient.execute(notebook, cwd=HERE, record_timing=False, coalesce_streams=True)
    nbformat.write(notebook, path)
