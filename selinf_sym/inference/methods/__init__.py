"""The built-in methods. Each file here lists its own in `METHODS`, and that is all it takes to add one."""

from importlib import import_module
from pkgutil import iter_modules

from ..method import PARTS, Method

REGISTRY: dict[str, dict[str, Method]] = {kind: {} for kind in PARTS}
for _file in iter_modules(__path__):
    for _method in import_module(f".{_file.name}", __name__).METHODS:
        REGISTRY[_method.kind][_method.name] = _method
