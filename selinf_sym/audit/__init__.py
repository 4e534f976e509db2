"""What the sources print, held against what is derived and computed here. Names load on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .entry import Entry as Entry
    from .reproduction import reproduce as reproduce
    from .verdicts import Report as Report
    from .verification import verify as verify

_HOMES = {"Entry": "entry", "Report": "verdicts", "reproduce": "reproduction", "verify": "verification"}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
