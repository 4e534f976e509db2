"""What another outcome and a follow-up have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Protocol, Self

import numpy as np

from ..._validate import Floats, Indices
from ...model import Estimates
from ...model.dependence import Noise
from ...model.labels import quote, quote_all, tidy
from ..case import Case, law_kind, nearly_normal


class Estimator(Protocol):
    """Gives the default estimates of the items at positions of shape (draws, k), and a sentence on them."""

    def mean(self, index: Indices) -> Floats: ...

    @property
    def note(self) -> str: ...


@dataclass(frozen=True, eq=False)
class Target(ABC):
    """The items of `first`, on which the choice is made, measured again in `second`.

    `places` holds each item's position in `second`, or -1. `members` are the positions of the items of one
    contest, or of a stack of them; without them, the target is for all the items.
    """

    first: Estimates
    second: Estimates
    places: Indices
    members: Indices | None = field(default=None, kw_only=True)

    # The name of this target in the table of guarantees.
    kind: ClassVar[str]

    @abstractmethod
    def shown(self, x: Floats, second: Floats) -> Floats:
        """Return the values that the rows report, from those of both measurements."""

    @property
    @abstractmethod
    def shown_noise(self) -> Noise:
        """The errors of those values."""

    @abstractmethod
    def estimator(self, arms: Floats | None, second_arms: Floats | None) -> Estimator:
        """Return the default estimator, for the data or for many draws of the arms of both measurements."""

    def case(self, case: Case, p: int) -> Case:
        """Return the case of both measurements together, with the law that is further from normal."""
        large = nearly_normal(self.noise, p)
        own = not large or case.law == "normal"
        law = law_kind(self.noise) if own else case.law
        return case._replace(law=law, target=self.kind, large=case.large and large)

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader should know of the second measurement."""
        return tuple(note for note in self.second.notes if note not in self.first.notes)

    def subset(self, members: Indices) -> Self:
        return replace(self, members=members)

    def own(self, values: np.ndarray) -> np.ndarray:
        """Return the entries of the `members`, from a value for each item of `first`."""
        return values if self.members is None else values[self.members]

    def values(self, second_arms: Floats | None = None) -> Floats:
        """Return the second measurement of each item of `first`, or NaN, with a row for each draw."""
        values = self.second.x[None] if second_arms is None else self.second.competing(second_arms)
        return np.where(self.places < 0, np.nan, values[:, self.places])

    @cached_property
    def noise(self) -> Noise:
        """The errors of the second measurement."""
        return self.second.noise if self.members is None else self.second.noise.subset(self.members)

    def require(self, selected: Indices) -> None:
        """Raise unless each of these items was measured again."""
        for item in selected[self.places[selected] < 0][:1]:
            raise ValueError(
                f"{named(self.first, item)} was selected, and followup= has only "
                f"{quote_all(self.second.labels, 6)}. Every selected item must be followed up, "
                f"under the same "
                "label: to leave some out is a further selection."
            )


def matched(first: Estimates, second: Estimates, name: str) -> Indices:
    """Return the position in `second` of each item of `first`, by its label and its group, or -1."""
    if (first.groups is None) != (second.groups is None):
        raise ValueError(f"{name}= must be in groups just when the estimates are: read both with by=.")
    own, other = _keys(first), _keys(second)
    if own == other:
        return np.arange(len(first))
    place = {key: at for at, key in enumerate(other)}
    if len(place) < len(other) or len(set(own)) < len(own):
        raise ValueError(f"labels repeat, so {name}= cannot be matched to the estimates.")
    return np.array([place.get(key, -1) for key in own], np.intp)


def named(data: Estimates, item: int) -> str:
    """Return an item's label, with its group if it has one, for a message."""
    label = quote(data.labels[[item]].tolist()[0])
    return (
        label if data.groups is None else f"{label} of the group {quote(data.groups.names[data.codes[item]])}"
    )


def _keys(data: Estimates) -> list[tuple[str, ...]]:
    columns = [data.labels] if data.groups is None else [data.groups.names[data.codes], data.labels]
    return list(zip(*([tidy(str(label)) for label in column.tolist()] for column in columns), strict=True))
