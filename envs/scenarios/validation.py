"""Checks a scenario's data. The errors name the key and the fix."""

import copyreg
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Annotated, Any

from pydantic import Field, ValidationError, create_model

from ..engine.ruleset import Ruleset
from ..engine.scenario import (
    FORMAT,
    Document,
    Encounter,
    Kind,
    Listed,
    Scenario,
    entries_in,
    own_weapons,
)
from ..errors import InputError, suggest
from ..plugins.loading import plugin_of
from ..rulesets import ENV_IDS
from ..settings import MOST_FIGHTERS, MOST_FOES, SIDES, Costs, Name, Settings, Slips, Stakes, Switch
from ..spelling import as_known
from .armoury import listed_weapons, weapon_class
from .catalogue import find_ruleset
from .entries import MOST_KEPT, entry_class, told_apart, with_own_keys, with_starts
from .lists import with_lists
from .maps import MapKeys, Names, map_of, with_fighters_placed
from .mistakes import describe
from .roster import with_rows_filled_in

TOP_KEYS = (
    "format", "ruleset", "rules_text", "weapons", "rules", "stakes", "costs", "slips", *SIDES,
    "encounters", "roster", "columns", "roster_columns", "encoding", "map", "lists",
)  # fmt: skip


def from_document(document: Mapping[str, Any], name: str) -> Scenario:
    """Check a scenario's data. The errors name the key, and the caller adds the file."""
    ruleset = ruleset_of(document)
    _check_outline(document)
    if not ruleset.is_rules_file and document.get("map") is not None:
        raise InputError(
            f"map: only rules files have places, and {ruleset.name} is none. Remove it."
        )
    document, rows = with_rows_filled_in(document, ruleset, entry_class(ruleset), entries_in)
    table = document.get("weapons")
    listed = {} if table is None else listed_weapons(table, ruleset)
    weapon_names = _arm(document, ruleset, listed)
    model = scenario_class(ruleset)
    try:
        checked: Any = model.model_validate(document)
    except ValidationError as error:
        raise InputError(describe(error, model)) from None

    kinds, encounters = _line_up(checked, weapon_names, ruleset)
    scenario = Scenario(
        ruleset,
        checked.rules,
        checked.stakes,
        tuple(told_apart(kinds)),
        name,
        listed,
        costs=checked.costs,
        slips=checked.slips,
        encounters=tuple(encounters),
        rows=rows,
        map=map_of(getattr(checked, "map", None), "map", ruleset),
    )
    scenario = with_fighters_placed(with_lists(with_own_keys(scenario), checked.lists))
    if ruleset.fitted:
        scenario = replace(scenario, ruleset=ruleset.fitted(scenario))
    if scenario.costs.hurt:
        scenario.capacity_of(scenario.kinds[0])  # which says what the ruleset lacks
    return with_starts(scenario)


def _check_outline(document: Mapping[str, Any]) -> None:
    """Before the entries, which may be too many to check."""
    for side in SIDES:
        if isinstance(entries := document.get(side), list) and len(entries) > MOST_FIGHTERS:
            raise _headcount_error(side, f"{len(entries):,} entries")
    if (day := document.get("encounters")) is None:
        return
    if "foes" in document:
        raise InputError(
            "foes: cannot stand beside encounters, which each have their own. Write foes = [...] "
            "or [[encounters.foes]] in one, or change one of those, as in encounters.0.foes.0."
        )
    if isinstance(day, list | tuple) and not 1 <= len(day) <= MOST_FOES:
        raise InputError(f"encounters: has {len(day):,}. A day needs 1 to {MOST_FOES}.")
    if (count := sum(key.startswith("encounters") for key, _ in entries_in(document))) > MOST_FOES:
        raise _too_many_foes(count)


def _line_up(
    checked: Any, weapon_names: Mapping[str, str], ruleset: Ruleset
) -> tuple[list[Kind], list[Encounter]]:
    """Everyone in the order of their numbers: the heroes, and then each encounter's foes."""
    day = checked.encounters or []
    groups: list[tuple[int, int | None, str, Any]] = [(0, None, "heroes", checked.heroes)]
    groups += [(1, n, f"encounters.{n}.foes", each.foes) for n, each in enumerate(day)]
    groups += [] if day else [(1, None, "foes", checked.foes)]
    kinds: list[Kind] = []
    encounters: list[Encounter] = []
    number = 0
    for side, encounter, place, sheets in groups:
        if not 1 <= (headcount := sum(sheet.count for sheet in sheets)) <= MOST_FIGHTERS:
            raise _headcount_error(place, f"{headcount} fighters")
        if encounter is not None:
            foes = range(number, number + headcount)
            keys, key = day[encounter], f"encounters.{encounter}.map"
            board = map_of(getattr(keys, "map", None), key, ruleset)
            heroes_at = getattr(keys, "heroes_at", None) or ()
            encounters.append(Encounter(keys.name, keys.rest, foes, board, heroes_at))
        is_alone = len([each for group in groups if group[0] == side for each in group[3]]) == 1
        for entry, sheet in enumerate(sheets):
            mark = "" if is_alone else f" {_letter(sum(kind.side == side for kind in kinds))}"
            called = sheet.name or ("Hero", "Foe")[side] + mark
            fighters, number = range(number, number + sheet.count), number + sheet.count
            weapon = weapon_names.get(f"{place}.{entry}", "")
            kinds.append(Kind(side, entry, called, sheet, fighters, weapon, encounter))
    if (count := sum(len(each.foes) for each in encounters)) > MOST_FOES:
        raise _too_many_foes(count)
    return kinds, encounters


def _letter(number: int) -> str:
    return chr(ord("A") + number % 26) * (1 + number // 26)


def _unpickled(_plugin: object, document: Document, name: str, has_our_stakes: bool) -> Scenario:
    return replace(from_document(document, name), has_our_stakes=has_our_stakes)


# A scenario is pickled as its data, after any plug-in, which runs as it is unpickled.
copyreg.pickle(
    Scenario, lambda x: (_unpickled, (plugin_of(x.ruleset), x.as_given(), x.name, x.has_our_stakes))
)


def _headcount_error(side: str, found: str) -> InputError:
    return InputError(f"{side}: has {found}. A side needs 1 to {MOST_FIGHTERS} fighters.")


def _too_many_foes(count: int) -> InputError:
    return InputError(f"encounters: has {count:,} foes in all. A day may have {MOST_FOES}.")


def ruleset_of(document: Mapping[str, Any]) -> Ruleset:
    version = document.get("format", FORMAT)
    if version != FORMAT or isinstance(version, bool):
        raise InputError(
            f"format: {version!r} is not one that this Tiltyard reads. "
            f"Write format = {FORMAT}, or upgrade Tiltyard."
        )
    if "ruleset" not in document:
        example = next(iter(ENV_IDS))
        raise InputError(f'ruleset: is missing. Start the file with ruleset = "{example}".')
    if isinstance(text := document.get("rules_text"), str):
        return find_ruleset(document["ruleset"], text)
    return find_ruleset(document["ruleset"])


@lru_cache(maxsize=MOST_KEPT)
def scenario_class(ruleset: Ruleset) -> type[Settings]:
    entry: Any = entry_class(ruleset)
    note = f"An entry for each kind of fighter. A side has 1 to {MOST_FIGHTERS} fighters."
    side: Any = Annotated[list[entry], Field(default=[{}], description=note)]
    rest = "Whether the heroes rest after it. The ruleset says what a rest restores."
    board: Any = {"map": (MapKeys | None, None)} if ruleset.is_rules_file else {}
    places = "The place of each hero on this encounter's map, or one for them all."
    heroes_at = {"heroes_at": (Names | None, Field(None, description=places))} if board else {}
    encounter: Any = create_model(
        "Encounter",
        __base__=Settings,
        name=(Name, Field("", description="What the report calls this encounter.")),
        rest=(Switch, Field(False, description=rest)),
        foes=side,
        **board | heroes_at,
    )
    day = "Fights in a row, in place of foes. Harm, spent uses and who is out carry over."
    return create_model(
        "Scenario",
        __base__=Settings,
        format=(int, FORMAT),
        ruleset=str,
        rules_text=(str | None, None),  # of a rules file, so that a copy needs no other file
        weapons=(Any, None),
        roster=(Any, None),
        columns=(Any, None),  # loading uses up this and the next two
        roster_columns=(Any, None),
        encoding=(Any, None),
        lists=(Any, None),
        rules=(ruleset.rules, {}),
        stakes=(Stakes, {}),
        costs=(Costs, {}),
        slips=(Slips, {}),
        heroes=side,
        foes=side,
        encounters=(list[encounter] | None, Field(None, description=day)),
        **board,
    )


def weapons_named(document: Mapping[str, Any]) -> Iterator[tuple[str, Any, str]]:
    """The entry's key, the entry and the name, wherever a fighter's weapon is given by name."""
    for key, entry in entries_in(document):
        if isinstance(weapon := entry.get(as_known("weapon", entry)), str):
            yield key, entry, weapon


def _arm(document: Document, ruleset: Ruleset, listed: Mapping[str, Listed]) -> dict[str, str]:
    """Put figures in place of each weapon's name. Gives those names, by their entries' keys."""
    own, names = own_weapons(ruleset), {}
    for key, entry, given in weapons_named(document) if weapon_class(ruleset) else ():
        name = names[key] = as_known(given, [*listed, *own])
        if not (found := listed.get(name, own.get(name))):
            where = "in the scenario's weapons, nor " if listed else ""
            raise InputError(
                f"{key}.weapon: '{name}' is not {where}a {ruleset.name} weapon. "
                f"{suggest(name, listed or own)}"
            )
        entry[as_known("weapon", entry)] = found.weapon
    return names
