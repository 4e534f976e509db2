"""Sorting the arguments of `read` into a schema, which names things, and the values that are given."""

from dataclasses import fields, replace

import numpy as np

from ..model.labels import is_table
from .files.opening import is_file
from .given import Given
from .schema.schema import CHOICES, WAYS, Schema, as_schema

# The arguments that may name columns of a table, and the roles that those then have.
NAMING = {"se": "se", "labels": "label", "by": "by", "new_se": "new_se", "covariates": "covariate"}
NAMING |= {"cluster": "cluster", "df": "df", "own_df": "df"}


def is_tabular(source: object) -> bool:
    """Tell whether a source has columns."""
    return is_file(source) or is_table(source)


def separate(source: object, arguments: dict[str, object]) -> tuple[Schema, Given]:
    """Return what the arguments say of the source's schema, and the rest of them."""
    options = {name: value for name, value in arguments.items() if value is not None}
    cov = options.get("cov")
    if isinstance(cov, str) and cov in CHOICES["dependence"]:
        options["dependence"] = options.pop("cov")
    elif isinstance(source, str) and isinstance(cov, str) and source == cov == "-":
        raise ValueError("only one of the estimates and the covariance can come from standard input.")
    for first, second in ("se", "cov"), ("df", "own_df"):
        if first in options and second in options:
            raise ValueError(f"give {first}= or {second}=, not both.")
    for name, role in NAMING.items():
        if (
            name in options
            and _are_names(options[name], name == "covariates")
            and (is_tabular(source) or name != "se")
        ):
            options[f"{role}_column"] = options.pop(name)
    values = {it.name: options.pop(it.name) for it in fields(Given) if it.name in options.keys() - {"df"}}
    for name in options.keys() & {"df", "own_df"}:
        if np.ndim(options[name]) or hasattr(options[name], "keys"):  # type: ignore[arg-type]
            values["df"] = options.pop(name)
    base = as_schema(options.pop("schema", {}))
    given = Given(**values, closed=bool(base.columns))  # type: ignore[arg-type]
    return _overruled(base, options, given).corrected(**options), given


def _are_names(value: object, several: bool) -> bool:
    names = value if several and isinstance(value, list | tuple) else [value]
    return all(isinstance(name, str) for name in names)


def _overruled(schema: Schema, options: dict[str, object], given: Given) -> Schema:
    """Return a schema without what the other arguments take the place of."""
    named = {name.removesuffix("_column") for name in options} - {"estimate", "n"}
    if way := next((way for way, roles in WAYS.items() if named.intersection(roles)), None):
        schema = replace(schema, errors=way if schema.errors else None)
    if options.keys() & {"df", "own_df", "df_column"}:
        schema = replace(schema, df=None, own_df=None)
    return schema if given.cov is None else replace(schema, dependence=None)
