"""The built-in methods. Each file here lists its own in `METHODS`, and that is all it takes to add one."""

from collections import defaultdict
from importlib import import_module
from pkgutil import iter_modules

from ..method import PARTS, Method

REGISTRY: dict[str, dict[str, Method]] = {kind: {} for kind in PARTS}
# The methods for another outcome and for a follow-up, by target, kind and name.
SECOND: dict[tuple[str, str], dict[str, Method]] = defaultdict(dict)
for _file in iter_modules(__path__):
    for _method in import_module(f".{_file.name}", __name__).METHODS:
        _own = REGISTRY[_method.kind] if _method.target == "means" else SECOND[_method.target, _method.kind]
        _own[_method.name] = _method
