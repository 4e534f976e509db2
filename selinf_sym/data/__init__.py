"""Estimates with their labels and the law of their errors, from any source.

`reader.read` is the way in. A file or a frame becomes a `Sheet`; `columns` finds what each column holds,
`choice` which rows compete, and `layouts` turns them into `Estimates`.
"""

from .estimates import Estimates, Groups, Scale
from .labels import Labels, align
from .reader import competing, read

__all__ = ["Estimates", "Groups", "Labels", "Scale", "align", "competing", "read"]
