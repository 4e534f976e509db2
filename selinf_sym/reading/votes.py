"""Votes between pairs of items, from a table or from arrays."""

import numpy as np

from .._validate import Floats
from ..model import Estimates, Scale
from ..model.labels import Labels, factorize, is_blank, matching, quote
from ..model.laws.votes import from_votes
from ..model.shares import Units
from .files.numbers import is_number
from .given import Given, assemble
from .items import Items
from .schema.schema import Schema
from .vocabulary import WORDS, column_key

_SHARES = {
    word: share
    for side, share in (("first", 1), ("tie", 0.5), ("second", 0))
    for word in WORDS["votes"][side]
}


def ratings(
    cells: Items, sides: list[Labels], outcome: Labels, units: Units, schema: Schema, given: Given
) -> Estimates:
    """Return the ratings from the kept `cells`, whose two `sides` and `outcome` are given for each."""
    labels, codes = factorize(np.ravel(np.array(sides, object), "F"))
    first, second = codes.reshape(-1, 2).T
    for at in np.flatnonzero(np.array([*map(is_blank, labels.tolist())])[codes])[:1] // 2:
        raise cells.error(cells.kept[at], "a vote lacks one of its two items.")
    won, dropped = _first_won(cells, sides, outcome), matching(list(schema.exclude), labels)
    used = (first != second) & ~dropped[first] & ~dropped[second]
    if not used.all():
        cells.source.note(f"{np.sum(~used)} votes are left out, on an item excluded or against itself.")
    if not used.any():
        raise cells.source.error("there is no vote between two items.")
    voted, codes = np.unique([first[used], second[used]], return_inverse=True)
    cluster = None if units.cluster is None else units.cluster[used]
    x, noise = from_votes(
        *codes.reshape(2, -1), won[used], labels[voted], cluster, units.noun * (cluster is not None)
    )  # type: ignore[call-arg]
    items = Items(cells.source, labels[voted], given.groups(voted.size, labels[voted]))
    items.choose(given.items, (), schema.include)
    noise = noise if items.kept.size == x.size else noise.subset(items.kept)
    return assemble(items, schema, given, x[items.kept], noise, Scale("Elo rating", arbitrary_zero=True))


def _first_won(cells: Items, sides: list[Labels], outcome: Labels) -> Floats:
    """Return the first item's share of each vote: a number, a word such as "left", or the winner's name."""
    words, codes = factorize(outcome)
    spelled = [str(word).casefold().removesuffix(".0") for word in words.tolist()]
    keys = [word if is_number(word) else column_key(word) for word in spelled]
    won = np.array([_SHARES.get(key, np.nan) for key in keys])[codes]
    if not set(keys) <= {"0", "0.5", "1"}:
        names = outcome.astype(str)
        choices = [won == 0.5, names == sides[0].astype(str), names == sides[1].astype(str)]
        named = np.select(choices, [0.5, 1.0, 0.0], np.nan)
        if not np.isnan(named + won).any() and (named != won).any():  # the items may be called A and B
            raise cells.source.error(
                "the outcomes may be the winners' names, or their sides. Write left and right."
            )
        won = min(won, named, key=lambda it: np.isnan(it).sum())
    for at in np.flatnonzero(np.isnan(won))[:1]:
        advice = "Give 1 if the first won, 0 if the second did and 0.5 for a tie, or left, right and tie."
        raise cells.error(cells.kept[at], f"the outcome {quote(outcome[at])} is not understood. {advice}")
    return won
