"""The processes that make users' data. Each file here lists its own in `PROCESSES`."""

from importlib import import_module
from pkgutil import iter_modules

from .process import Process

PROCESSES: list[Process] = [
    process
    for file in iter_modules(__path__)
    for process in getattr(import_module(f".{file.name}", __name__), "PROCESSES", ())
]
