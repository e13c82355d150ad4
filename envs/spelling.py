"""When two spellings of a key, a word or a name are the same one."""

import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

_BRITISH = {"armor": "armour", "defense": "defence", "maneuver": "manoeuvre"}


def folded(text: object) -> str:
    """What `Armor Class`, `armour-class` and `armour_class` have in common."""
    shown = "".join(letter for letter in str(text) if unicodedata.category(letter) != "Cf")
    plain = "_".join(unicodedata.normalize("NFKC", shown).casefold().split()).replace("-", "_")
    for american, british in _BRITISH.items():
        plain = plain.replace(american, british)
    return plain


def as_known(given: str, known: Iterable[str]) -> str:
    """The known name that this spells, or else itself."""
    wanted = folded(given)
    return next((name for name in known if folded(name) == wanted), given)


def respelt(table: Mapping[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    """The table with its keys spelt as these are."""
    known = list(keys)
    given: dict[str, str] = {}
    for key in table:
        ours = key if key in known else as_known(key, known)
        if given.setdefault(ours, key) != key:
            raise ValueError(f"'{given[ours]}' and '{key}' are the same key. Give it once.")
    return {ours: table[key] for ours, key in given.items()}
