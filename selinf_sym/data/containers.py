"""Old import path, until its users have moved."""

from .labels import Labels, align

__all__ = ["Labels", "align"]
