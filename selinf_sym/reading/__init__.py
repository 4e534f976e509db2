"""From a file, a table, a fit or an array to `Estimates`.

`reader.read` is the way in. A file or a frame becomes a `Sheet`; `columns` finds what each column holds,
`choice` which rows compete, and `layouts` turns them into `Estimates`.
"""

from .reader import competing, read

__all__ = ["competing", "read"]
