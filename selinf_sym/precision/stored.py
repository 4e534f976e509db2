"""All that a module written by `Derivation.write` imports. Such modules must open in every later release.

Nothing here, and no operation of an `Arithmetic`, may be removed or change its meaning. An addition raises
FORMAT. Every format begins with the same import and calls `require_format` before it needs anything newer.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import Arithmetic, Kernel, Number
from .arguments import convert, exactly, is_plain_number
from .conditions import breaks

__all__ = ["Arithmetic", "DerivedKernel", "Number", "require_format"]

FORMAT = 1


def require_format(version: int) -> None:
    """Raise ImportError if a module was written in a format that this release cannot read."""
    if version > FORMAT:
        raise ImportError(
            f"this module was written in format {version}, and the installed selinf-sym reads formats up to "
            f"{FORMAT}: upgrade selinf-sym, or run the derivation again to write the module anew."
        )


class DerivedKernel(Kernel):
    """A kernel whose checked calls refuse values for which its formula was not proved.

    `domain` holds conditions on one real argument each, such as "p > 2" or "n integer". `assume` pairs the
    text of any other conditions with a formula that is 1 where they hold and 0 elsewhere.
    """

    _REFUSAL = "{name} is proved only for {condition}, got {point}."

    def __init__(
        self,
        formula: Callable[..., Any],
        rtol: float = 1e-13,
        atol: float = 0.0,
        domain: Sequence[str] = (),
        assume: tuple[str, Callable[..., Any]] | None = None,
    ) -> None:
        super().__init__(formula, rtol, atol)
        self.__name__ = formula.__name__.removeprefix("_")
        self.domain = (*domain, assume[0]) if assume else tuple(domain)
        self._relations = Kernel(assume[1]) if assume else None
        self._conditions = [(text, *text.split(maxsplit=1)) for text in domain]

    def __repr__(self) -> str:
        domain = f" for {', '.join(self.domain)}" if self.domain else ""
        return f"<checked function {self.__name__}({', '.join(self.names)}){domain}>"

    def _in_order(self, args: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
        """Every checked call takes its arguments through here."""
        args = super()._in_order(args, named)
        given = dict(zip(self.names, args, strict=True))
        for text, name, kind in self._conditions:
            if is_plain_number(x := given[name]):
                if breaks(kind, x):
                    self._refuse(text, {name: x}, np.True_)
                continue
            if kind == "real" and isinstance(x, np.ndarray) and x.dtype.kind in "fiu":
                continue
            real, is_complex = _parts(name, x)
            with np.errstate(all="ignore"):
                if (broken := np.asarray(breaks(kind, real) | is_complex)).any():
                    self._refuse(text, {name: x}, broken)
        if self._relations and (broken := np.asarray(self._relations(*args) == 0)).any():
            self._refuse(self.domain[-1], given, broken)
        return args

    def _refuse(self, condition: str, given: dict[str, Any], broken: Any) -> None:
        place = np.unravel_index(np.argmax(broken), broken.shape)
        point = ", ".join(f"{name} = {np.broadcast_to(x, broken.shape)[place]}" for name, x in given.items())
        raise ValueError(self._REFUSAL.format(name=self.__name__, condition=condition, point=point))


def _parts(name: str, argument: Any) -> tuple[Any, Any]:
    """Return the exact real parts of an argument, and where it has an imaginary part."""
    value, error, given = convert(name, argument)
    if error is None or not np.any(error):
        return value.real, value.imag != 0 if value.dtype.kind == "c" else np.False_
    pairs = np.array([exactly(name, x) for x in given.ravel().tolist()], object).reshape(*given.shape, 2)
    return pairs[..., 0], np.asarray(pairs[..., 1] != 0)
