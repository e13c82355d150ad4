"""The fight in words. Like the other kinds, it follows from the position alone."""

import string
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces

from ...engine.drawing import map_in_text
from ...engine.fights import Columns, State
from ...engine.game import Game
from ...engine.jit.memory import Ints
from ...engine.maps import Map
from ...engine.slots import Slot
from ...engine.state import Fate
from ...errors import InputError, choose_from
from ...settings import SIDES
from ...spelling import folded, shortened
from ..wording import name_of_pick
from .flat import Flat, Masks, Observations, Observer, sides_seeing
from .keys import in_words

_LONGEST = 200_000  # letters
_NOTHING = ("no", "nobody", "none", "nothing", "nowhere")
_SAID_APART = ("fate", "encounter")
_FEW_ROWS = 8  # of a list, whose figures are then on the sheet


class UnknownNameError(InputError):
    """The words name no option, fighter or place."""


class AnyText(spaces.Text):
    """Names may be in any script, so its letters are only those that it samples from."""

    def __init__(self) -> None:
        super().__init__(_LONGEST, charset=string.printable)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and self.min_length <= len(x) <= self.max_length


class TextObserver(Observer):
    is_flat, takes_names = False, True

    def __init__(self, game: Game, side: int | None = None) -> None:
        super().__init__(game, side)
        self.feature_names = ()
        self._arrivals = [kind.arrives for kind in game.scenario.kinds for _ in kind.fighters]

    def observation_space(self) -> spaces.Space[Any]:
        return AnyText()

    def show(self, fights: Ints, flat: Flat, masks: Masks) -> tuple[Observations, Masks]:
        texts = np.empty(len(fights), object)
        for each, side in enumerate(sides_seeing(flat).tolist()):
            texts[each] = "\n".join(self._lines(fights[each], side, masks[each]))
        return texts, masks

    def show_one(self, fights: Ints, flat: Flat, masks: Masks) -> tuple[Observations, Masks]:
        return self.show(fights, flat, masks)[0][0], masks

    def named(self, fight: Ints, mask: Masks, name: str) -> int:
        legal = {name_of_pick(self.game, fight, x): x for x in np.flatnonzero(mask).tolist()}
        for known in (legal, {_plain(each): action for each, action in legal.items()}):
            if (action := known.get(name, known.get(_plain(name)))) is not None:
                return int(action)
        if _plain(name) not in self._by_name:
            raise UnknownNameError(f"{shortened(name)} is no action. {choose_from(list(legal))}")
        return self._by_name[_plain(name)]

    @cached_property
    def _by_name(self) -> dict[str, int]:
        """What a name means where it is not on offer, or is written in full."""
        game = self.game
        names = dict.fromkeys(game.scenario.fighter_names, 0)
        for action, name in enumerate(game.action_names):
            names[name] = action
            if not name.startswith("target/"):
                names.setdefault(name.rpartition("/")[2], action)
        return {_plain(name): action for name, action in names.items()}

    def _lines(self, row: Ints, side: int, mask: Masks) -> Iterator[str]:
        game, scenario = self.game, self.game.scenario
        fight, values = State(row.ctypes.data, self._machine.root), row.tolist()
        yield f"The game is {game.ruleset.name}, and you play the {SIDES[side]}."
        yield "Whatever is not listed is 0, or no."
        yield from self._terms
        if scenario.encounters:
            yield f"This is encounter {fight.encounter + 1} of {len(scenario.encounters)}."
        if scenario.maps:
            yield from self._maps[fight.encounter]
            if scenario.maps[fight.encounter].grid:
                places = Columns(row[None]).places(game)[0].tolist()
                yield from map_in_text(scenario, fight.encounter, places)
        if said := ", ".join(self._fields(game.fight_slots, values, of_fighter=False)):
            yield f"The fight: {said}."
        roles = {"acting": fight.actor, "targeted": fight.target}
        first, width = len(game.fight_slots), len(game.fighter_slots)
        for own, heading in ((side, "Your side:"), (1 - side, "The enemy:")):
            yield heading
            present = scenario.fighters_of(own)
            if own and scenario.encounters:
                present = scenario.encounters[fight.encounter].foes
            for number in present:
                notes = [role for role, who in roles.items() if who == number]
                if fight.waiting >> number & 1:
                    notes.append(f"yet to come, in round {self._arrivals[number]}")
                fields = values[first + number * width :][:width]
                is_veiled = fight.is_secret and own != side
                yield f"  {self._fighter(number, notes, fields, is_veiled)}"
        if fight.chooser < 0:
            yield "There is nothing to choose."
        elif fight.side != side:
            yield "The enemy is choosing."
        else:
            yield from self._choice(row, fight, mask)

    def _fighter(self, number: int, notes: list[str], values: list[int], is_veiled: bool) -> str:
        game = self.game
        name = game.scenario.fighter_names[number]
        if (fate := Fate(values[game.slot_of("fate")])) != Fate.FIGHTING:
            return f"{name}: {fate}."
        notes += self._fields(game.fighter_slots, values, of_fighter=True, is_veiled=is_veiled)
        return f"{name}: {', '.join(notes) or 'fighting'}.{self._sheets[number]}"

    def _fields(
        self, slots: Sequence[Slot], values: list[int], *, of_fighter: bool, is_veiled: bool = False
    ) -> Iterator[str]:
        """Those that are not 0, and a fighter's health or stance even where it is."""
        harm = self.game.ruleset.study.harm
        for slot, value in zip(slots, values, strict=False):
            name = (slot.observed_as or slot.name).replace("_", " ")
            is_hidden = name[0] == " " or name in _SAID_APART or (is_veiled and slot.is_secret)
            if is_hidden or not slot.is_state:
                continue
            if slot.is_flag:
                yield from [name] * value
            elif slot.holds == "fighter":
                yield from [f"{name} {self.game.scenario.fighter_names[value - 1]}"] * (value > 0)
            elif value or (of_fighter and not slot.is_secret and slot.low < slot.high):
                word = str((slot.words or int)(value))
                is_health = harm and slot.name in harm.health
                if value or is_health or (slot.words and word not in _NOTHING):
                    yield name if word == "yes" else f"{name} {word}"

    def _choice(self, row: Ints, fight: State, mask: Masks) -> Iterator[str]:
        game, rows = self.game, self._rows[fight.chooser]
        names = [name_of_pick(game, row, action) for action in np.flatnonzero(mask).tolist()]
        if about := [rows[name] for name in names if name in rows]:
            yield f"On offer: {', '.join(about)}."
        decision = list(game.ruleset.decisions.values())[fight.decision].name
        secretly = ", in secret" * bool(fight.is_secret)
        chooser = game.scenario.fighter_names[fight.chooser]
        yield f"{chooser} must choose ({decision.replace('-', ' ')}{secretly}). The options:"
        yield from (f"- {name}" for name in names)

    @cached_property
    def _terms(self) -> list[str]:
        scenario = self.game.scenario
        tables = {
            "What leaving costs the heroes, where being put out costs 1": scenario.stakes.of(0),
            "What leaving costs the foes": scenario.stakes.of(1),
            "The share of their result that harm costs the heroes": scenario.costs,
            "The chance that a pick is made at random": scenario.slips,
            "The rules' numbers": scenario.rules,
        }
        return [f"{what}: {said}." for what, each in tables.items() if (said := in_words(each))]

    @cached_property
    def _sheets(self) -> list[str]:
        """By fighter: what never changes."""
        found = []
        for kind in self.game.scenario.kinds:
            parts = {"Sheet": in_words(kind.sheet)}
            for list_name in self.game.ruleset.lists:
                rows = kind.rows_of(list_name)
                told = map(_about, rows, rows.values()) if len(rows) <= _FEW_ROWS else rows
                parts[list_name.replace("_", " ").capitalize()] = ", ".join(told)
            said = "".join(f" {what}: {words}." for what, words in parts.items() if words)
            found += [said] * len(kind.fighters)
        return found

    @cached_property
    def _rows(self) -> list[dict[str, str]]:
        """By fighter and option: the figures of a manoeuvre, or a row that their sheet left out."""
        scenario = self.game.scenario
        moves = {each.name: each for each in getattr(scenario.rules, "manoeuvres", ())}
        found = []
        for kind in scenario.kinds:
            rows = dict(moves)
            for own in map(kind.rows_of, self.game.ruleset.lists):
                rows |= own if len(own) > _FEW_ROWS else {}
            found += [{name: _about(name, row) for name, row in rows.items()}] * len(kind.fighters)
        return found

    @cached_property
    def _maps(self) -> list[list[str]]:
        return [list(_links_in_words(each)) for each in self.game.scenario.maps]


def _about(name: str, row: object) -> str:
    return f"{name} ({said})" if (said := in_words(row)) else name


def _links_in_words(board: Map) -> Iterator[str]:
    if board.grid:
        yield "The map's squares are named as a spreadsheet's cells. # is a wall."
    else:
        yield f"The map's links: {', '.join(f'{one} to {other}' for one, other in board.links)}."
        yield from (f"{place} holds {room}." for place, room in board.holds)
    yield from (f"Tagged {tag}: {', '.join(places)}." for tag, places in board.tags if places)


def _plain(name: str) -> str:
    """As a language model may write it: "- Power attack." or "**dodge**"."""
    return folded(name.strip(string.whitespace + "-*`'\"."))
