"""Groups of options that several commands share, and the spelling of an option in a message."""

import functools
import inspect
import re
from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Any

import typer

_QUOTED = r"""(?<!\w)(?:'[^']*'|"[^"]*")"""
# Not k=3 or alpha=0.1, which may well be an item's label.
_ARGUMENT = re.compile(rf"{_QUOTED}|(?<![\w/.-])([a-z_]+)=({_QUOTED}|True\b|inf\b|(?=[\s,;)]|\.?$|\.\s))")
# Python's plurals are options that repeat.
_SINGULAR = {"items": "item", "ignore_columns": "ignore_column"}
_NAMES: set[str] = set(_SINGULAR)


def option(metavar: str, help: str, *names: str) -> Any:
    """Return an option that takes a value."""
    return typer.Option(*names, metavar=metavar, help=help)


def with_groups(command: Callable[..., Any]) -> Callable[..., Any]:
    """Give a command the options of each dataclass among its parameters, and hand it the filled dataclass."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {name: it.annotation for name, it in own.items() if is_dataclass(it.annotation)}
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}
    parameters = [it for name, it in own.items() if name not in groups]
    parameters += [it for group in members.values() for it in group.values()]
    _NAMES.update(it.name for it in parameters)

    @functools.wraps(command)
    def run(**values: Any) -> Any:
        filled = {
            name: groups[name](**{key: values.pop(key) for key in keys}) for name, keys in members.items()
        }
        return command(**filled, **values)

    flat = [it.replace(kind=it.KEYWORD_ONLY) for it in parameters]
    run.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    run.__annotations__ = {it.name: it.annotation for it in flat}
    return run


def given(**options: Any) -> dict[str, Any]:
    """Return the options that the user gave, so that every default is the library's."""
    return {name: value for name, value in options.items() if value is not None and value is not False}


def as_options(message: str) -> str:
    """Spell the library's arguments as options. Text in quotes is the user's, and is left alone.

    >>> from . import infer
    >>> print(as_options("'df=3' is odd. Pass exclude='df=3', repeats=True or se_column=."))
    'df=3' is odd. Pass --exclude 'df=3', --repeats or --se-column.
    """

    def respell(found: re.Match[str]) -> str:
        name, value = found.groups()
        if name not in _NAMES:
            return found[0]
        flag = "--" + _SINGULAR.get(name, name).replace("_", "-")
        return flag if value in ("", "True") else f"{flag} {value}"

    return _ARGUMENT.sub(respell, message)
