"""A scenario: a ruleset, its numbers and who is fighting."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field, ValidationError, create_model

from .armoury import Listed, listed_weapons, own_weapons, weapon_class
from .charts import Chart
from .dice import Die
from .errors import InputError, suggest
from .mistakes import describe
from .notation import DEPTH, terms_of
from .rulesets import ENV_IDS, find_ruleset
from .settings import MOST_FIGHTERS, SIDES, Settings, Sheet, Stakes
from .spelling import as_known

if TYPE_CHECKING:
    from .engine.ruleset import Ruleset

FORMAT = 1
TOP_KEYS = ("format", "ruleset", "weapons", "rules", "stakes", *SIDES)

Document = dict[str, Any]


@dataclass(frozen=True)
class Kind:
    """One `[[heroes]]` or `[[foes]]` entry, and the fighters that it stands for."""

    side: int
    entry: int
    name: str
    sheet: Sheet
    fighters: range  # their numbers
    weapon_name: str = field(default="", compare=False)  # where the entry gave one


@dataclass(frozen=True)
class Scenario:
    """Made by `tiltyard.load_scenario`. Only `name` and `to_dict` are public."""

    ruleset: "Ruleset" = field(repr=False)
    rules: Settings = field(repr=False)
    stakes: Stakes
    kinds: tuple[Kind, ...] = field(repr=False)
    name: str = field(compare=False)
    listed: Mapping[str, Listed] = field(default_factory=dict, repr=False, hash=False)

    @property
    def armoury(self) -> Mapping[str, Listed]:
        """The weapons of the scenario's sheet, or else the ruleset's own, by name."""
        return self.listed or own_weapons(self.ruleset)

    @property
    def sheets(self) -> list[Sheet]:
        """A sheet for each fighter, heroes first."""
        return [kind.sheet for kind in self.kinds for _ in kind.fighters]

    @cached_property
    def figures(self) -> list[Any]:
        """What the ruleset works out for each fighter, in the order of `sheets`."""
        worked_out = [self.ruleset.figures(self, kind) for kind in self.kinds]
        return [
            each for kind, each in zip(self.kinds, worked_out, strict=True) for _ in kind.fighters
        ]

    @property
    def headcounts(self) -> tuple[int, ...]:
        return tuple(sum(kind.sheet.count for kind in self.kinds_of(side)) for side in (0, 1))

    @property
    def fighter_names(self) -> list[str]:
        return [
            f"{kind.name} {copy + 1}" if kind.sheet.count > 1 else kind.name
            for kind in self.kinds
            for copy in range(kind.sheet.count)
        ]

    @property
    def assumptions(self) -> tuple[str, ...]:
        """The readings and stand-ins that any figure for this scenario rests on."""
        stakes = self.stakes.model_dump(exclude_none=True)
        prices = " and ".join(f"{name} {stake:g}" for name, stake in stakes.items())
        exits = f"Our stand-in: an exit has a stake ({prices}), where being put out costs 1."
        return (*self.ruleset.assumptions(self), *[exits] * bool(stakes), *self._caveats())

    def _caveats(self) -> Iterator[str]:
        for text in sorted({die.text for die in _dice_in((self.rules, *self.sheets))}):
            if "!" in text and any(pool.depth == DEPTH for pool in terms_of(text).pools):
                yield (
                    f"Our stand-in: an exploding die ({text}) is rolled again at most {DEPTH} "
                    'times. To stop sooner, which solves faster, write "!depth2".'
                )
        for name in sorted({kind.weapon_name for kind in self.kinds} - {"", *self.armoury}):
            yield f"'{name}' is not among the scenario's weapons, so it is the ruleset's own."

    def kinds_of(self, side: int) -> list[Kind]:
        return [kind for kind in self.kinds if kind.side == side]

    def fighters_of(self, side: int) -> range:
        kinds = self.kinds_of(side)
        return range(kinds[0].fighters.start, kinds[-1].fighters.stop)

    def to_dict(self) -> Document:
        """Every key with its value, as plain data that `load_scenario` accepts."""
        fighters = {
            name: [kind.sheet.model_dump(mode="json") for kind in self.kinds_of(side)]
            for side, name in enumerate(SIDES)
        }
        weapons = {name: each.to_dict() for name, each in self.listed.items()}
        return {
            "format": FORMAT,
            "ruleset": self.ruleset.name,
            **({"weapons": weapons} if weapons else {}),
            "rules": self.rules.model_dump(mode="json"),
            "stakes": self.stakes.model_dump(exclude_none=True),
            **fighters,
        }

    def with_weapon_names(self) -> Document:
        """As `to_dict`, but a weapon that was given by name still follows its list."""
        document = self.to_dict()
        for kind in self.kinds:
            if kind.weapon_name:
                document[SIDES[kind.side]][kind.entry]["weapon"] = kind.weapon_name
        return document

    def __reduce__(self) -> tuple[Any, ...]:
        return from_document, (self.with_weapon_names(), self.name)


def _dice_in(value: object) -> Iterator[Die]:
    if isinstance(value, Die):
        yield value
    elif isinstance(value, Chart):
        yield from _dice_in(value.rows)
    elif isinstance(value, Settings | tuple):  # a table gives its keys and values as pairs
        for part in value:
            yield from _dice_in(part)


def from_document(document: Mapping[str, Any], name: str) -> Scenario:
    """Check a scenario's data. The errors name the key, and the caller adds the file."""
    ruleset = ruleset_of(document)
    for side_name in SIDES:
        if isinstance(entries := document.get(side_name), list) and len(entries) > MOST_FIGHTERS:
            raise _headcount_error(side_name, f"{len(entries):,} entries")
    table = document.get("weapons")
    listed = {} if table is None else listed_weapons(table, ruleset)
    armed, weapon_names = _with_weapons(document, ruleset, listed)
    model = scenario_class(ruleset)
    try:
        checked: Any = model.model_validate(armed)
    except ValidationError as error:
        raise InputError(describe(error, model)) from None

    kinds: list[Kind] = []
    for side, side_name in enumerate(SIDES):
        sheets = getattr(checked, side_name)
        if not 1 <= (headcount := sum(sheet.count for sheet in sheets)) <= MOST_FIGHTERS:
            raise _headcount_error(side_name, f"{headcount} fighters")
        for entry, sheet in enumerate(sheets):
            letter = f" {chr(ord('A') + entry)}" if len(sheets) > 1 else ""
            first = kinds[-1].fighters.stop if kinds else 0
            called = sheet.name or ("Hero", "Foe")[side] + letter
            fighters, weapon = (
                range(first, first + sheet.count),
                weapon_names.get((side, entry), ""),
            )
            kinds.append(Kind(side, entry, called, sheet, fighters, weapon))
    return Scenario(ruleset, checked.rules, checked.stakes, tuple(kinds), name, listed)


def _headcount_error(side: str, found: str) -> InputError:
    return InputError(f"{side}: has {found}. A side needs 1 to {MOST_FIGHTERS} fighters.")


def ruleset_of(document: Mapping[str, Any]) -> "Ruleset":
    version = document.get("format", FORMAT)
    if version != FORMAT or isinstance(version, bool):
        raise InputError(
            f"format: {version!r} is not one that this Tiltyard reads. "
            f"Write format = {FORMAT}, or upgrade Tiltyard."
        )
    if "ruleset" not in document:
        example = next(iter(ENV_IDS))
        raise InputError(f'ruleset: is missing. Start the file with ruleset = "{example}".')
    return find_ruleset(document["ruleset"])


@cache
def scenario_class(ruleset: "Ruleset") -> type[Settings]:
    sheet: Any = ruleset.sheet
    side: Any = Annotated[list[sheet], Field(default=[{}])]
    return create_model(
        "Scenario",
        __base__=Settings,
        format=(int, FORMAT),
        ruleset=str,
        weapons=(Any, None),
        rules=(ruleset.rules, {}),
        stakes=(Stakes, {}),
        heroes=side,
        foes=side,
    )


def weapons_named(document: Mapping[str, Any]) -> Iterator[tuple[int, int, str]]:
    """The side, the entry and the name, wherever a fighter's weapon is given by name."""
    for side, side_name in enumerate(SIDES):
        entries = document.get(side_name)
        for number, entry in enumerate(entries if isinstance(entries, list | tuple) else ()):
            weapon = entry.get(as_known("weapon", entry)) if isinstance(entry, Mapping) else None
            if isinstance(weapon, str):
                yield side, number, weapon


def _with_weapons(
    document: Mapping[str, Any], ruleset: "Ruleset", listed: Mapping[str, Listed]
) -> tuple[Document, dict[tuple[int, int], str]]:
    """The document with figures for each weapon's name, and those names by side and entry."""
    own = own_weapons(ruleset)
    armed, names = dict(document), {}
    for side, number, given in weapons_named(document) if weapon_class(ruleset) else ():
        name = names[side, number] = as_known(given, [*listed, *own])
        if not (found := listed.get(name, own.get(name))):
            where = "in the scenario's weapons, nor " if listed else ""
            raise InputError(
                f"{SIDES[side]}.{number}.weapon: '{name}' is not {where}a {ruleset.name} weapon. "
                f"{suggest(name, listed or own)}"
            )
        entries = armed[SIDES[side]] = list(armed[SIDES[side]])
        entries[number] = {**entries[number], as_known("weapon", entries[number]): found.weapon}
    return armed, names
