"""What headings and labels mean. The words are in vocabulary.toml."""

import re
import tomllib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
# Answers are kept for a header of this many columns.
REMEMBERED = 8192
UNIT = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]$")
_BETWEEN_WORDS = re.compile(r"[\W_]+(?:of[\W_]+)?|(?<=[a-z])(?=[A-Z\d])")
# Headings whose punctuation matters. R's limits get the keys of statsmodels' "[0.025" and "0.975]".
_KEYS = {"2.5%": "0025", "97.5%": "0975", "exp(-coef)": "inverse"}


@lru_cache(maxsize=REMEMBERED)
def column_key(heading: str) -> str:
    """Return a heading in lower case, without spaces or punctuation.

    >>> column_key("Std. Error")
    'stderror'
    """
    return _KEYS.get(heading.replace(" ", "")) or re.sub(r"[\W_]", "", heading).casefold()


def keys_of(heading: str) -> tuple[str, str]:
    """Return the key of a heading, in full and without a unit in brackets."""
    return column_key(heading), column_key(UNIT.sub("", heading))


def fits(patterns: Iterable[str], *texts: str) -> bool:
    """Tell whether any of the patterns matches the whole of any text, in any letter case."""
    return any(map(re.compile("|".join(patterns), re.IGNORECASE).fullmatch, texts))


@lru_cache(maxsize=4 * REMEMBERED)
def is_a(kind: str, heading: str) -> bool:
    """Tell whether a heading is of one of the kinds under [headings]."""
    return fits(WORDS["headings"][kind], *keys_of(heading))


def is_identifier(heading: str) -> bool:
    """Tell whether the numbers under a heading name things, and measure nothing."""
    return _BETWEEN_WORDS.split(heading)[-1].lower() == "id" or is_a("identifier", heading)


def names_summary(label: str) -> bool:
    """Tell whether a label is that of a total or an average."""
    return fits([*WORDS["rows"]["summary"], *WORDS["rows"]["mean"]], label)


def plural(heading: str) -> str:
    """Return a word for the things that a column names.

    >>> plural("passage_id"), plural("Story"), plural("column 1")
    ('passages', 'stories', '')
    """
    word = re.sub("(id|idx|index|no|number)$", "", column_key(heading))
    return re.sub("y$", "ie", word) + "s" if word.isalpha() and len(word) > 3 else ""


def ratio_name(heading: str) -> str | None:
    """Return the kind of ratio that a heading names, if any."""
    return next((name for name, words in WORDS["ratios"].items() if fits(words, *keys_of(heading))), None)


class Meaning(NamedTuple):
    """A `role` that a column may have, for the quantity `stem` if it names one. Tier 0 is the surest."""

    role: str
    stem: str
    tier: int = 0


@lru_cache(maxsize=REMEMBERED)
def meanings(heading: str) -> list[Meaning]:
    """Return what a heading may mean, as a whole or else as a role beside a name.

    >>> meanings("SE (kg)"), meanings("sd_weight")
    ([Meaning(role='se', stem='', tier=0)], [Meaning(role='sd', stem='weight', tier=0)])
    """
    for key in keys_of(heading):
        if found := _roles(key, ""):
            return found
    words = _BETWEEN_WORDS.split(UNIT.sub("", heading), 10)
    for cut in range(1, len(words)) if len(words) <= 10 else ():
        head, tail = column_key("".join(words[:cut])), column_key("".join(words[cut:]))
        for word, stem in ((head, tail), (tail, head)) if head and tail else ():
            found += [it for it in _roles(word, stem) if it.role != "estimate"]
            found += [Meaning("estimate", stem)] if is_a("quantity", word) else []
    return found


@lru_cache(maxsize=1)
def _patterns() -> list[tuple[str, int, re.Pattern[str]]]:
    roles = WORDS["roles"].items()
    return [(role, tier, re.compile("|".join(it))) for role, tiers in roles for tier, it in enumerate(tiers)]


def _roles(key: str, stem: str) -> list[Meaning]:
    return [Meaning(role, stem, tier) for role, tier, pattern in _patterns() if pattern.fullmatch(key)]


def means_role(role: str, heading: str) -> bool:
    """Tell whether a heading as a whole is one of a role's."""
    return any(it.role == role and not it.stem for it in meanings(heading))


@dataclass(frozen=True)
class Tool:
    """What is known of a table from the program that wrote it. vocabulary.toml explains the fields."""

    has: Sequence[str] = ()
    roles: Mapping[str, str] = field(default_factory=dict)
    labels: Sequence[Sequence[str]] = ()
    keep: Mapping[str, Sequence[str]] = field(default_factory=dict)
    refuse: str = ""
    level: float | None = None
    correlated: str = ""
    reference: bool = False


def tool_of(headings: Collection[str]) -> Tool:
    """Return all the entries that fit these headings as one. A later entry overrides an earlier one."""
    keys = list(map(column_key, headings))
    entries = (it for it in WORDS["tools"].values() if all(fits([word], *keys) for word in it["has"]))
    return Tool(**{name: value for entry in entries for name, value in entry.items()})


def stated_level(*headings: str) -> float | None:
    """Return the confidence level in the headings of limits or a margin: None for none, NaN if it is unclear.

    >>> stated_level("L90", "U90"), stated_level("lower 5%", "upper 95%"), stated_level("lo", "hi")
    (0.9, 0.9, None)
    """
    found = [re.search(r"\d*[.,]?\d+", heading) for heading in (headings[0], headings[-1])]
    if not any(found):
        return None
    low, high = (float(it[0].replace(",", ".") if it else "nan") for it in found)
    low, high = (low / 100, high / 100) if high > 1 else (low, high)
    level = high if low == high else high - low if abs(low + high - 1) < 1e-9 else 0
    return round(level, 12) if 0.5 <= level < 1 else float("nan")
