"""A progress bar on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .escape import escape_terminal


@contextmanager
def progress_bar(description: str, total: float, show: bool | None = None) -> Iterator[Callable[..., None]]:
    """Yield `advance(steps=1)`, which moves a bar towards `total`.

    By default the bar shows only when standard error is a terminal, and is erased at the end. With
    `show=True` a log file gets its last state as one line.
    """
    terminal = sys.stderr is not None and sys.stderr.isatty()
    if not (terminal if show is None else show):
        yield lambda steps=1: None
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=terminal,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(escape_terminal(description), total=total)
        yield lambda steps=1: bar.advance(task, steps)
