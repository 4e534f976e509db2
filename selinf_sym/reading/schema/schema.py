"""How a table is to be read, as an object and as text."""

import json
import os
import tomllib
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..._validate import choice, floats, probability, scalar
from ...model.labels import listed

# The ways to the errors and the roles that each needs, the most direct first. "delta" is the standard error
# of a ratio itself, "shares" are rates with their sizes, and "given" leaves the errors to se= or cov=.
WAYS = {
    "se": ("estimate", "se"),
    "counts": ("visitors", "conversions"),
    "variance": ("estimate", "variance"),
    "sd": ("estimate", "sd", "n"),
    "sample_variance": ("estimate", "sample_variance", "n"),
    "limits": ("estimate", "lower", "upper"),
    "margin": ("estimate", "margin"),
    "statistic": ("estimate", "statistic"),
    "f": ("estimate", "f"),
    "shares": ("estimate", "n"),
    "delta": ("estimate", "se"),
    "given": ("estimate",),
}
# The roles that hold one number of an item's estimate or error, and those that describe the item.
MEASURES = (*dict.fromkeys(role for roles in WAYS.values() for role in roles), "p", "log_p", "df")
DESCRIPTIONS = ("new_se", "covariate")
VOTES = ("first", "second", "outcome")
ROLES = (
    "label",
    "by",
    *MEASURES,
    *DESCRIPTIONS,
    "question",
    "cluster",
    "scores",
    *VOTES,
    "response",
    "predictor",
)
CHOICES = {
    "layout": ("estimates", "pairs", "samples", "scores", "votes", "regression"),
    "errors": tuple(WAYS),
    "scale": ("linear", "ratio"),
    "dependence": ("independent", "unknown"),
    "decimal": ("point", "comma"),
}


@dataclass(frozen=True, repr=False)
class Schema:
    """Which column of a table plays which part, the scale, the law of the errors and the rows left out.

    `guess_schema` returns one, and `read` takes it back as `schema=`. It prints as TOML, which may be saved,
    edited and passed back too. The columns that it does not name then play no part. Any other field that
    is None, or has no line, is guessed.

    Attributes
    ----------
    layout, scale, level, df, own_df, decimal, repeats, exclude, include, where
        As for `read`.
    errors : str
        The columns that give the errors: "se", "counts", "variance", "sd", "sample_variance", "limits",
        "margin", "statistic", "f", "shares" or "delta". Other columns of numbers are checked against those.
    dependence : {"independent", "unknown"}
    reference : bool
        Whether the items are differences from a reference arm, which has no row.
    columns : mapping
        The headings that hold each role.
    """

    layout: str | None = None
    errors: str | None = None
    scale: str | None = None
    level: float | None = None
    df: float | None = None
    own_df: float | None = None
    dependence: str | None = None
    reference: bool | None = None
    decimal: str | None = None
    repeats: bool | None = None
    exclude: tuple[Hashable, ...] = ()
    include: tuple[Hashable, ...] = ()
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    where: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def corrected(self, **changes: object) -> "Schema":
        """Return this schema with some fields changed, or columns, as in `se_column="robust se"`.

        A column called "none" takes the role away. Labels to exclude or include are added to those there are.
        """
        roles = {name[:-7]: changes.pop(name) for name in list(changes) if name.endswith("_column")}
        named = _names("columns", changes.pop("columns", {})) | _names("columns", roles)
        columns = {choice("a role", role, ROLES): () if it == ("none",) else it for role, it in named.items()}
        fields = {name: _checked(name, value) for name, value in changes.items()}
        for name, other in ("exclude", "include"), ("include", "exclude"):
            earlier = (it for it in getattr(self, name) if it not in listed(changes.get(other, ())))
            fields[name] = (*earlier, *listed(changes.get(name, ())))
        return replace(self, **fields, columns={**self.columns, **columns})  # type: ignore[arg-type]

    def filled(self, **guesses: object) -> "Schema":
        """Return this schema with the guesses in those fields that are None."""
        return self.corrected(**{name: it for name, it in guesses.items() if getattr(self, name) is None})

    @property
    def law(self) -> str:
        """The law of the errors, in words."""
        if self.df is not None or self.own_df is not None:
            return "t, on the degrees of freedom given here"
        if self.errors in (None, "counts", "shares"):
            return "binomial" if self.errors else "that of the raw values"
        return "normal" if self.columns.keys().isdisjoint(("df", "n")) else "t, on each row's df, or n - 1"

    def __repr__(self) -> str:
        lines = [f"# The law of the errors is {self.law}."]
        for name, value in vars(self).items():
            if isinstance(value, Mapping):
                entries = (
                    f"{key if key in ROLES else _toml(key)} = {_toml(it)}" for key, it in value.items()
                )
                lines += ["", f"[{name}]", *entries] if value else []
            elif value not in (None, ()):
                others = f"  # {', '.join(CHOICES[name])}" if name in CHOICES and name != "errors" else ""
                lines.append(f"{name} = {_toml(value)}{others}")
        return "\n".join(lines)


def as_schema(source: object) -> Schema:
    """Return the schema that is given as such, as a dict, as its text, or as the path of a file of that."""
    if isinstance(source, Schema):
        return source
    try:
        if isinstance(source, str | os.PathLike):
            text = str(source) if "\n" in str(source) else Path(source).expanduser().read_text("utf-8-sig")
            source = tomllib.loads(text)
        return Schema().corrected(**source)  # type: ignore[arg-type]
    except (TypeError, ValueError) as error:
        raise ValueError(f"the schema cannot be read: {error}") from None


def _checked(name: str, value: object) -> object:
    if name not in Schema.__dataclass_fields__:
        raise TypeError(f"there is no option called {name!r}.")
    if value is None or name in ("exclude", "include"):
        return value
    if name in CHOICES:
        return choice(f"{name}=", {".": "point", ",": "comma"}.get(str(value), value), CHOICES[name])
    if name in ("level", "df", "own_df"):
        return scalar(name, (probability if name == "level" else floats)(name, value))
    if name in ("repeats", "reference") and value not in (True, False):
        raise ValueError(f"{name} must be true or false, got {value!r}.")
    return _names(name, value) if name == "where" else bool(value)


def _names(name: str, table: object) -> dict[str, tuple[str, ...]]:
    if not isinstance(table, Mapping):
        raise TypeError(f"{name} must be a dict, got {table!r}.")
    return {str(key): tuple(map(str, listed(it))) for key, it in table.items() if it is not None}


def _toml(value: object) -> str:
    if type(value) is tuple:
        items = [_toml(it if type(it) is int else str(it)) for it in value]
        return items[0] if len(items) == 1 else f"[{', '.join(items)}]"
    text = repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
    return "".join(it if it.isprintable() else f"\\U{ord(it):08x}" for it in text)
