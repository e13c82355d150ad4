"""Joins the parts of a rules file into one program: setting up, and then round after round."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ...engine.ruleset import Roll
from ...engine.table import OVER
from ..bytecode import Circle, Op
from ..reading import syntax as s
from ..reading.headings import AFTER, ROUND, START, TURN
from .assembler import Scope
from .assembly import Assembly, Instruction, Reference, Sort, Stop, Variable
from .groups import everyone
from .liveness import forget_the_dead, successors
from .secrets import Secrets
from .sheets import declare

# The values that the runtime keeps
OCCASION, TURNS_TAKEN, ORDER, INITIATIVE = "occasion", "turns_taken", "order", "_initiative"

_UNSET = Sort.FIGHTER, Sort.ROW  # they begin as nobody, or none


def assemble(book: s.Rulebook, tags: Sequence[str] = ()) -> Assembly:
    """A book with optional keys gives only an outline, until it is folded for a scenario."""
    assembly = declare(book)
    assembly.is_outline = not book.is_folded and any(x.is_optional for x in book.entries)
    assembly.tags += tags
    _Rounds(assembly).write()
    forget_the_dead(assembly)
    return assembly


class _Rounds(Secrets):
    def write(self) -> None:
        book, initiative = self.book, self.book.initiative
        self.assembly.variables += [self.actor, self.target, *self.duellists.values()]
        self._own(OCCASION)
        self._own(TURNS_TAKEN)
        self.new_stop(Stop("setting up", book.at))
        if initiative:
            if TURN not in book.times:
                raise initiative.at.error("this game has no turns to order. Add 'each turn'.")
            order, self._totals = self._own(ORDER, True), self._own(INITIATIVE, True)
        if START in book.times:
            # Starts and what is carried over are put in place at the first stop.
            with self.within(book.times[START]):
                self.before_roll("the start")
            with self._with_latecomers():
                self._part(START)
        if initiative and not initiative.is_each_round:
            with self._with_latecomers():
                self._roll_initiative(initiative)

        top, after = self.mark(), self.label()
        self.emit(Op.IF_OVER, 0, self.the_end)
        self.emit(Op.STOP, extra=self.new_stop(Stop("a new round", book.at, opens_round=True)))
        waiting = self.emit(Op.IF_AWAITING, 0, over := self.label())
        self.ends["round"] = after
        if initiative and initiative.is_each_round:
            self._roll_initiative(initiative)
        self._part(ROUND)
        if TURN in book.times:
            self._turns(after)
        self.mark(after)
        self.emit(Op.END_TURNS)
        if initiative and initiative.is_each_round:
            self.emit(Op.CLEAR_ALL, variable=order)
        if AFTER in book.times:
            self.emit(Op.IF_OVER, 0, self.the_end)
            self.ends["round"] = over
            self._part(AFTER)
        self.mark(over)
        self._count_round()
        self.jump(top)
        self.mark(self.the_end)
        self.emit(Op.LOAD, OVER)
        self.emit(Op.RETURN, extra=True)
        if not self.assembly.duel_because:  # a duel waits for both
            self.assembly.code.remove(waiting)
        self._part_secrets()
        self._check_whole()
        self._set_up()

    @contextmanager
    def _with_latecomers(self) -> Iterator[None]:
        self.takes_latecomers = True
        yield
        self.takes_latecomers = False

    def _count_round(self) -> None:
        if self.assembly.rounds:
            count, last = self.assembly.rounds
            self.emit(Op.LOAD, count)
            self.emit(Op.ADD, 1)
            if last:
                following = self.keep()
                self.number(last)
                self.emit(Op.LOWEST, following)
            self.store(Reference(count), is_told=False)

    def _own(self, name: str, is_fighters: bool = False) -> Variable:
        return self.add(Variable(name, Sort.NUMBER, self.at, is_fighters, is_engines=True))

    def _set_up(self) -> None:
        """It comes first, and is written last, when it is known which values change."""
        rest, self.assembly.code, self.at = self.assembly.code, [], self.book.at
        changing = [x for x in self.listed.values() if x.changes and x.sort not in _UNSET]
        each = self.borrow("_each", Sort.FIGHTER)
        for variable in changing:
            if not variable.is_fighters:
                self.set(variable, Reference(variable, is_full=True))
        with self.each_of(each, Circle.EVERYONE):
            for variable in changing:
                if variable.is_fighters:
                    self.emit(Op.LOAD, Reference(variable, each, is_full=True))
                    self.emit(Op.STORE, Reference(variable, each))
        self.assembly.code += rest

    def _part(self, heading: str, names: dict[str, Variable] | None = None) -> None:
        if part := self.book.times.get(heading):
            scope = Scope(heading.split()[-1] + " ", names or {})
            self.follows_choice, self.unplaced = False, []
            with self.within(part), self.scoped(scope):
                self._introduce(scope)
                self.body(part.body)

    def _introduce(self, scope: Scope) -> None:
        """Say who is who. What is never read is dropped later."""
        hero, foe = self.duellists.values()
        self.set(hero, 1)
        self.emit(Op.OPPONENT, 1)
        self.emit(Op.STORE, foe)
        if self.picks_enemies:
            scope.names["enemy"] = self.target
            scope.own.append(self.target)
        elif "me" in scope.names:
            scope.names["enemy"] = self.target
            scope.fixed.add("enemy")
            self.emit(Op.OPPONENT, self.actor)
            self.emit(Op.STORE, self.target)

    def _turns(self, after: Instruction) -> None:
        initiative, cut_short = self.book.initiative, self.label()
        top, self.ends = self.mark(), {"turn": self.label(), "round": cut_short}
        self.emit(Op.IF_OVER, 0, self.the_end)
        self.emit(Op.NEXT_TURN, 0, after, extra=not (initiative and initiative.is_each_round))
        self._part(TURN, {"me": self.actor})
        for label, then in ((self.ends.pop("turn"), top), (cut_short, after)):
            self.mark(label)
            self._count_down()
            self.jump(then)

    def _count_down(self) -> None:
        for variable in self.listed.values():
            if variable.is_timed:
                place, lasts, end = Reference(variable, self.actor), self.label(), self.label()
                self.emit(Op.LOAD, place)
                self.emit(Op.IF_AT_MOST, 1, end)
                self.emit(Op.SUBTRACT, 1)
                self.emit(Op.IF_MORE, 1, lasts)
                self.emit(Op.LOAD, 0)
                self.store(place)
                self.jump(end)
                self.mark(lasts)
                self.store(place, is_told=False)
                self.mark(end)

    def _roll_initiative(self, initiative: s.TurnOrder) -> None:
        scope, die = Scope("initiative "), None
        with self.line(initiative), self.scoped(scope), self.one_step("initiative", "input"):
            self._introduce(scope)
            with self.among(everyone(initiative.at)) as (each, _):
                total, split = initiative.total, self.die_and_rest(initiative.total)
                if split and not split[0].owner:  # the same die for all: see `Dice.roll_for_order`
                    die, total = split[0].variable, split[1]
                self.number(total)
                self.emit(Op.STORE, Reference(self._totals, each))
            self.emit(Op.LINE_UP, int(not initiative.ties_in_order), variable=die)

    def _part_secrets(self) -> None:
        """Stop after a reveal that can lead straight to more secrets, which would seem one run."""
        code = self.assembly.code
        for reveal in [each for each in code if each.op is Op.REVEAL]:
            places = self.assembly.places()
            waiting, seen = [places[reveal]], set[int]()
            while waiting and code[place := waiting.pop()].op is not Op.HIDE:
                is_sure_to_stop = code[place].op is Op.STOP and not code[place].target
                waiting += () if is_sure_to_stop else {*successors(code, places, place)} - seen
                seen.update(waiting)
            if code[place].op is Op.HIDE:
                step = self.new_stop(Stop("the reveal", reveal.at, Roll("the reveal", "output")))
                code.insert(places[reveal] + 1, Instruction(Op.STOP, reveal.at, extra=step))

    def _check_whole(self) -> None:
        for name, part in self.book.procedures.items():
            if name not in self.called and not self.book.is_folded:
                raise part.at.error(
                    f"nothing uses this procedure. Write '{part.at.text}' where it should happen."
                )
        wins = (x for x in self.book.everything() if isinstance(x, s.Wins) and x.who != "nobody")
        can_end = any(wins) or any(each.op is Op.REMOVE for each in self.assembly.code)
        if not (can_end or self.book.is_folded):
            raise self.book.at.error(
                "nobody can ever lose this game. Add ', out at 0' to a value that falls, as in "
                "'health 10, out at 0', or a line such as 'if ..., enemy is out'."
            )
