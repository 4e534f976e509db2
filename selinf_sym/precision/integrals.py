from typing import Any


def enclose_integral(*a: Any) -> Any:
    raise NotImplementedError
