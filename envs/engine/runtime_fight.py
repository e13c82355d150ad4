"""A fight as the runtime of rules files sees it, which knows no game's own fields.

Fighters go by name, which is their number + 1, and places count from 1. In both, 0 is none.
"""

from typing import Generic

from . import places
from .jit.memory import count_bits, lowest_bit, words
from .picks import (
    close_offer,
    is_among_picks,
    next_pick,
    offered_word,
    picked_fighter,
    set_offered_word,
    withdraw_offer,
)
from .state import NO_WINNER, F, Fight
from .table import BITS, PASS, Table


class RuntimeFight(Fight[F], Generic[F]):
    @property
    def table(self) -> Table:
        return self._table

    @property
    def address(self) -> int:
        return self._address

    @property
    def root(self) -> int:
        return self._root

    @property
    def encounter(self) -> int:
        return self._encounter

    @property
    def standing_set(self) -> int:
        """As bits of fighters' numbers, as is the next."""
        return self._standing

    @property
    def waiting_set(self) -> int:
        """Those who are yet to come."""
        return self._waiting

    def set_standing(self, fighters: int) -> None:
        """To count the waiting in for a moment. Put it back before the step ends."""
        self._standing = fighters

    @property
    def actor_name(self) -> int:
        return self._actor

    def set_actor(self, who: int) -> None:
        self._actor = who

    def fighter_address(self, who: int) -> int:
        return self._fighter(who - 1)._address

    # Choices. A pick counts from 0 within its decision.

    def offer_pick(self, pick: int) -> None:
        word, bit = divmod(pick, BITS)
        set_offered_word(self, word, offered_word(self, word) | 1 << bit)

    def is_pick_offered(self, pick: int) -> bool:
        """In the choice that is waiting."""
        return is_among_picks(self, pick, False)

    def next_offered(self, pick: int) -> int:
        """In the choice that is waiting. From -1 it gives the first, and after the last -1."""
        first = self._table.steps[self._step].first_action
        action = next_pick(self, first + pick, False)
        return -1 if action == PASS else action - first

    def ask_name(self, who: int, step: int) -> bool:
        """Whether anything on offer is open to them."""
        self._chooser = who
        return close_offer(self, step) > 0

    def take_only_pick(self, step: int) -> int:
        """As `proceed` would, where just one is on offer and nobody is to be told. Otherwise -1."""
        pick = lowest_bit(self._offered)
        if self._table.narrator or count_bits(self._offered) != 1 or self._table.offer_words > 1:
            return -1
        withdraw_offer(self)
        self._step = step
        return pick

    def picked_name(self, pick: int) -> int:
        """Whom a pick stands for, in a choice of a fighter."""
        return picked_fighter(self, self._table.first_target + pick).number + 1

    # Endings and events

    def declare(self, winner: int, ending: int) -> None:
        """End the fight with one of the ruleset's `endings`, whoever has fallen.

        The winner is a side, or `NO_WINNER`. The first declaration stands.
        """
        if self._ending == 0:
            self._ending = 1 + winner + (NO_WINNER + 1) * ending
            heroes = self._table.heroes
            self._dismiss(~heroes if winner == 0 else heroes if winner == 1 else -1)

    def note(self, who: int, event: int) -> None:
        """One of the ruleset's `events` has happened to them."""
        words(self.fighter_address(who))[self._table.events_slot] |= 1 << event

    # The map

    @property
    def places(self) -> int:
        """How many there are: 0 with no map."""
        return places.board_of(self).size - 1

    def place_of(self, who: int) -> int:
        return places.place_of(self, who - 1) if who else 0

    def put(self, who: int, place: int) -> None:
        places.put(self, who - 1, place)

    def distance(self, one: int, other: int) -> int:
        return places.board_of(self).distance(one, other)

    def in_sight(self, one: int, other: int) -> bool:
        return places.board_of(self).in_sight(one, other)

    def has_tag(self, place: int, tag: int) -> bool:
        return places.board_of(self).has_tag(place, tag)

    def is_on_map(self, place: int) -> bool:
        """A day's places are numbered together, and each encounter's map has some of them."""
        return words(places.board_of(self).holds)[place] > 0

    def has_room(self, place: int) -> bool:
        return places.has_room(self, place)

    def find_routes(self, start: int, links: int) -> None:
        places.find_routes(self, start, links)

    def route_length(self, place: int) -> int:
        """As last found, or `FAR`. `toward` and `away` find routes too."""
        return words(places.board_of(self).routes)[place]

    def toward(self, start: int, goal: int, links: int) -> int:
        return places.best_move(self, start, goal, links, 1)

    def away(self, start: int, threat: int, links: int) -> int:
        return places.best_move(self, start, threat, links, -1)
