"""The fight and the fighters of any rules file, whatever fields it gives them."""

from ...engine.jit.memory import WORD, words
from ...engine.runtime_fight import RuntimeFight
from ...engine.state import Fighter
from ..bytecode import Kit, Program


class Player(Fighter):
    figures: Kit


class Bout(RuntimeFight[Player]):
    """Its groups are of no use: a game's own fields make each fighter wider than a `Player`."""

    @property
    def program(self) -> Program:
        return self.player(1).figures.program

    def player(self, who: int) -> Player:
        return Player(self.fighter_address(who), self.root)

    def stands(self, who: int) -> bool:
        return self.standing_set << 1 >> who & 1 == 1

    def field(self, who: int, field: int) -> int:
        """Its address."""
        return self.fighter_address(who) + WORD * field

    def clear_all(self, field: int) -> None:
        for who in range(1, self.table.headcount + 1):
            words(self.field(who, field))[0] = 0
