"""From a file, a table, a fit or an array to `Estimates`.

`reader.read` is the way in. files/ turns a file or a frame into a `Sheet`, schema/ guesses a `Schema` for it
and loads it by that, and fits/ has an adapter for each class of model. vocabulary.toml has the words.
"""

from .reader import competing, guess_schema, read
from .schema.schema import Schema

__all__ = ["Schema", "competing", "guess_schema", "read"]
