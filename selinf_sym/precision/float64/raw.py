"""The constants of float64, and NumPy's helpers with short cuts for scalars and equal shapes."""

from typing import Any

import numpy as np

UNIT = 2.0**-53
# Outside these sizes a result, or a step inside a complex operation, may have left the float64 range.
TINY = 2.0**-1000
HUGE = 2.0**1000


def common_shape(*parts: Any) -> tuple[int, ...]:
    """Return the shape to which arrays, scalars and None broadcast, quickly if the arrays agree."""
    shapes = {part.shape for part in parts if type(part) is np.ndarray}
    return max(shapes, default=()) if len(shapes) < 2 else np.broadcast_shapes(*shapes)


def flatten(array: Any, shape: tuple[int, ...]) -> Any:
    """Return the array broadcast to `shape`, in one row."""
    return (array if array.shape == shape else np.broadcast_to(array, shape)).ravel()


class Raw:
    """On scalars NumPy's own versions cost a microsecond or two each, which would be most of a call."""

    @staticmethod
    def all(mask: Any) -> bool:
        return bool(mask.all() if type(mask) is np.ndarray else mask)

    @staticmethod
    def any(mask: Any) -> bool:
        return bool(mask.any() if type(mask) is np.ndarray else mask)

    @staticmethod
    def where(mask: Any, a: Any, b: Any) -> Any:
        if type(mask) is np.ndarray:
            return np.where(mask, a, b)
        chosen = a if mask else b
        return np.float64(chosen) if type(chosen) in (int, float) else chosen

    @staticmethod
    def maximum(a: Any, b: Any) -> Any:
        if type(a) is np.ndarray or type(b) is np.ndarray:
            return np.maximum(a, b)
        return np.float64(a if a >= b or a != a else b)

    @staticmethod
    def minimum(a: Any, b: Any) -> Any:
        if type(a) is np.ndarray or type(b) is np.ndarray:
            return np.minimum(a, b)
        return np.float64(a if a <= b or a != a else b)
