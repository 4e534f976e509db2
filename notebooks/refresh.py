"""Run every notebook and store its outputs, without the timestamps that `jupyter execute` would add."""

from pathlib import Path

import nbclient
import nbformat

for path in sorted(Path(__file__).parent.glob("*.ipynb")):
    notebook = nbformat.read(path, as_version=4)
    nbclient.execute(notebook, cwd=path.parent, record_timing=False, coalesce_streams=True)
    nbformat.write(notebook, path)
