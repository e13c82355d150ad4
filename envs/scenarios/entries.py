"""A fighter's entry: the ruleset's sheet, and the keys that every ruleset's fighters have."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import count
from typing import Annotated, Any

from pydantic import (
    BeforeValidator,
    Field,
    PlainValidator,
    SerializerFunctionWrapHandler,
    WithJsonSchema,
    create_model,
    model_serializer,
)

from ..engine.ruleset import Ruleset
from ..engine.scenario import Kind, Scenario
from ..engine.slots import Slot, fighter_slots
from ..engine.table import MAX_ROUNDS
from ..errors import InputError, choose_from, suggest
from ..settings import Settings, Sheet, keys_of
from ..spelling import as_known, folded, shortened
from .lists import entry_key
from .maps import Names
from .stat_blocks import reader_of

MOST_KEPT = 128  # rulesets whose classes are kept. Each edit of a rules file makes another
_MOST_NAMED = 1000  # values of a field whose names are searched


def _a_value(given: object) -> object:
    if given is not None and not isinstance(given, int | str):
        raise ValueError(f"must be a whole number, true, false or a word, not {shortened(given)}.")
    return given


def _a_list(given: object) -> object:
    """A sheet's cell, or `--set`, gives the names as one text."""
    if isinstance(given, str):
        return [name.strip() for name in given.strip("[]").split(",") if name.strip()]
    if given is None or isinstance(given, list | tuple):
        return given
    raise ValueError('must be a list of names, such as ["potion"], or [] for none.')


_Value = Annotated[
    Any, PlainValidator(_a_value), WithJsonSchema({"type": ["integer", "boolean", "string"]})
]
_Names = Annotated[tuple[str, ...] | None, BeforeValidator(_a_list)]


def _leaving_out_unset(keys: Iterable[str]) -> dict[str, Any]:
    optional = set(keys)

    def dump(self: Settings, handler: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        given = handler(self).items()
        return {key: value for key, value in given if value is not None or key not in optional}

    return {"_dump": model_serializer(mode="wrap")(dump)}


@lru_cache(maxsize=MOST_KEPT)
def entry_class(ruleset: Ruleset) -> type[Sheet]:
    """Where the ruleset's sheet has a key of one of these names, its own meaning wins."""
    sheet, keys = ruleset.sheet, dict[str, Any]()
    if _is_free(sheet, "starts") and (fields := _may_start(ruleset)):
        # By alias, since a field may have the name of something that pydantic's models have
        values: dict[str, Any] = {
            f"field_{number}": (_Value, Field(default=None, alias=name))
            for number, name in enumerate(fields)
        }
        starts = create_model(
            "Starts", __base__=Settings, __validators__=_leaving_out_unset(fields), **values
        )
        harm = ruleset.study.harm.fields if ruleset.study.harm else ()
        note = (
            "How the fighter begins, where that is not fresh. Healing and rest still go up to the "
            f"sheet's figures. The fields: {', '.join(fields)}."
        )
        example = {next((name for name in harm if name in fields), fields[0]): 1}
        keys["starts"] = (starts | None, Field(None, description=note, examples=[example]))
    if _is_free(sheet, "manoeuvres") and any(each.varied for each in ruleset.decisions.values()):
        note = "The names of the manoeuvres that the fighter may take: all, if this is left out."
        keys["manoeuvres"] = (_Names, Field(None, description=note, examples=[[]]))
    if _is_free(sheet, "left_out") and reader_of(ruleset):
        note = "What the fighter's stat block has that is not played. It is only shown."
        keys["left_out"] = (_Names, Field(None, description=note, examples=[[]]))
    if ruleset.is_rules_file and _is_free(sheet, "at"):
        note = "Their place on the map, or a list with a place for each of a count."
        keys["at"] = (Names | None, Field(None, description=note, examples=["A1"]))
    if ruleset.is_rules_file and _is_free(sheet, "arrives"):
        note = "The round in which they come: 1, if this is left out."
        round_ = Annotated[int, Field(strict=True, ge=1, le=MAX_ROUNDS - 1)]
        keys["arrives"] = (round_ | None, Field(None, description=note, examples=[2]))
    optional = [*keys, *ruleset.lists]
    keys |= {f"list_{name}": entry_key(name, each) for name, each in ruleset.lists.items()}
    return create_model(
        sheet.__name__,
        __base__=sheet,
        __doc__=sheet.__doc__,
        __validators__=_leaving_out_unset(optional),
        **keys,
    )


def _is_free(sheet: type[Sheet], key: str) -> bool:
    taken = [*keys_of(sheet), *sheet.model_fields]
    return not hasattr(sheet, key) and folded(key) not in map(folded, taken)


def _may_start(ruleset: Ruleset) -> list[str]:
    """Not the rules' own bookkeeping, such as a place in line, which must agree with the rest."""
    fighter = ruleset.fighter
    closed = {*fighter._bookkeeping, *ruleset.study.bookkeeping} - set(ruleset.carried)
    return [name for name in ruleset.fields if name not in closed and not name.startswith("_")]


def with_own_keys(scenario: Scenario) -> Scenario:
    """With each kind's `manoeuvres`, `at` and `arrives` read as the engine needs them."""
    kinds = []
    for kind in scenario.kinds:
        names, at, arrives = (_own(scenario, kind, key) for key in ("manoeuvres", "at", "arrives"))
        closed = 0 if names is None else _closed_rows(scenario, kind, names)
        kinds.append(replace(kind, closed_rows=closed, at=at or (), arrives=arrives or 1))
    return replace(scenario, kinds=tuple(kinds))


def with_starts(scenario: Scenario) -> Scenario:
    """Last, since the ranges of the fields turn on all else."""
    given = [(kind, _own(scenario, kind, "starts")) for kind in scenario.kinds]
    kinds = (replace(x, starts=_starts(scenario, x, y.model_dump())) if y else x for x, y in given)
    return replace(scenario, kinds=tuple(kinds))


def _own(scenario: Scenario, kind: Kind, key: str) -> Any:
    return getattr(kind.sheet, key, None) if _is_free(scenario.ruleset.sheet, key) else None


def _closed_rows(scenario: Scenario, kind: Kind, names: Iterable[str]) -> int:
    moves = getattr(scenario.rules, "moves")  # noqa: B009 - only such rules have the key
    rows = {move.name: row for row, move in enumerate(moves) if row}
    closed = sum(1 << row for row in rows.values())
    for name in names:
        if as_known(name, rows) not in rows:
            raise InputError(
                f"{kind.key}.manoeuvres: {shortened(name)} is not among the rules' manoeuvres. "
                + (suggest(name, rows) if rows else "Add it under [[rules.manoeuvres]].")
            )
        closed &= ~(1 << rows[as_known(name, rows)])
    return closed


def _starts(scenario: Scenario, kind: Kind, given: dict[str, Any]) -> tuple[tuple[str, int], ...]:
    slots = {slot.name: slot for slot in fighter_slots(scenario)}
    values = {}
    for name, value in given.items():
        try:
            if name not in slots:
                raise ValueError("plays no part in this scenario. Remove it.")
            values[name] = _value_of(_within_capacity(scenario, kind, slots[name]), value)
        except ValueError as error:
            raise InputError(f"{kind.key}.starts.{name}: {error}") from None
    harm = scenario.ruleset.study.harm
    wounds = sum(values.get(name, 0) for name in harm.wounds) if harm and harm.capacity else 0
    if wounds and wounds >= scenario.capacity_of(kind):
        raise InputError(f"{kind.key}.starts: would put the fighter out. Give fewer wounds.")
    return tuple(values.items())


def _within_capacity(scenario: Scenario, kind: Kind, slot: Slot) -> Slot:
    """A field's range is wide enough for everyone. This fighter must be up, and at most whole."""
    harm = scenario.ruleset.study.harm
    if harm is None or harm.capacity is None or slot.name not in (*harm.wounds, *harm.health):
        return slot
    capacity, full = scenario.capacity_of(kind), scenario.full_health_of(kind)
    if slot.name in harm.wounds:
        return replace(slot, high=min(slot.high, capacity - 1))
    low = max(slot.low, full - capacity + 1) if len(harm.health) == 1 else slot.low
    return replace(slot, low=low, high=min(slot.high, full))


def _value_of(slot: Slot, given: object) -> int:
    values = range(slot.low, slot.high + 1)
    if slot.is_flag:
        if not isinstance(given, bool):
            raise ValueError(f"must be true or false, without quotes, not {shortened(given)}.")
        return int(given)
    if type(given) is int and given in values:
        return given
    if slot.words:
        words = {str(slot.words(value)): value for value in values[:_MOST_NAMED]}
        if (word := as_known(str(given), words)) in words:
            return words[word]
        raise ValueError(f"{shortened(given)} is not known here. {choose_from(list(words))}")
    if len(values) == 1:
        raise ValueError(f"is always {slot.low} in this scenario. Remove it.")
    raise ValueError(
        f"must be a whole number from {slot.low} to {slot.high} for this fighter, "
        f"not {shortened(given)}."
    )


def told_apart(kinds: list[Kind]) -> Iterator[Kind]:
    """Namesakes are numbered, or a report's rows and a fight's story could not be read."""

    def names(kind: Kind) -> set[str]:
        return {name.casefold() for name in (kind.name, *kind.fighter_names)}

    taken = set().union(*map(names, kinds))
    for kind in kinds:
        if any(other is not kind and names(other) & names(kind) for other in kinds):
            numbered = (replace(kind, name=f"{kind.name} ({n})") for n in count(1))
            renamed = next(each for each in numbered if not names(each) & taken)
            taken |= names(renamed)
            yield renamed
        else:
            yield kind
