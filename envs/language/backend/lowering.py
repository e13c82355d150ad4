"""Writes a program as one function of LLVM's IR, which the engine calls as any ruleset's routine.

Arithmetic, jumps and the fight's own values are written out. The rest are calls of `runtime`.
Only whole numbers reach the text, so nothing that a file says can be taken for code.
"""

from typing import NamedTuple

from ...engine.game import RowLayout
from ...engine.jit.views import layout
from ...engine.state import Fighter
from ...engine.table import OVER, Table
from ..bytecode import (
    LARGEST,
    MOST_LOOPS,
    TRAPS,
    Bytecode,
    Code,
    Kit,
    Mode,
    Op,
    Pause,
    Program,
    Trap,
)
from ..compiling.assembly import JUMPS
from .ir import METADATA, Builder, Value

ENTRY = "perform"

_TABLE, _FIGHTER, _KIT, _PROGRAM = (
    {name: field.slot for name, field in layout(each).items()}
    for each in (Table, Fighter, Kit, Program)
)
_SUMS = {Op.ADD: "add", Op.SUBTRACT: "sub"}
_EXTREMES = {Op.HIGHEST: "sgt", Op.LOWEST: "slt"}
_COMPARISONS = {
    Op.IF_LESS: "slt",
    Op.IF_AT_MOST: "sle",
    Op.IF_MORE: "sgt",
    Op.IF_AT_LEAST: "sge",
    Op.IF_EQUAL: "eq",
    Op.IF_UNEQUAL: "ne",
}
# The runtime says whether these jump.
_TESTS = {Op.IF_OVER, Op.IF_AWAITING, Op.UNLESS_OFFERED, Op.NEXT_TURN, Op.ASK}
_JUMPS = JUMPS | {Op.JUMP}


def symbol_of(op: Op) -> str:
    """It takes the arguments of `runtime.perform`."""
    return f"tiltyard.{op.name}"


def lowered(bytecode: Bytecode, row: RowLayout) -> str:
    """Without the declarations of the symbols that it calls."""
    return _Function(bytecode, row).text()


class _Named(NamedTuple):
    """A fighter whom a slot names. Nobody's fields and keys are all 0."""

    who: str
    is_nobody: str
    record: str


class _Function(Builder):
    def __init__(self, bytecode: Bytecode, row: RowLayout) -> None:
        super().__init__()
        self._bytecode, self._row, self._place = bytecode, row, 0
        self._held: Value | None = None  # None while it is only in memory
        self._is_small = False  # whether that is known to be within `LARGEST`
        self._named: dict[int, _Named] = {}  # by slot, since the last label

    def text(self) -> str:
        code, starts = self._bytecode.code, self._bytecode.starts
        self._enter()
        labelled = {x.target for x in code if x.op in _JUMPS} | {x for y in starts for x in y}
        for self._place, each in enumerate(code):
            if self._place in labelled:
                self._leave_for(f"at{self._place}")
                self._begin(f"at{self._place}")
            self._write(each)
        self.lines.append("unreachable")
        self._leave()
        zeros = max(self._row.fighter_width, *(x.number + 1 for x in code if x.mode is Mode.KEY), 1)
        return "\n".join(
            [
                f"@zeros = private constant [{zeros} x i64] zeroinitializer",
                f"define i64 @{ENTRY}(i64 %root, i64 %address, i64 %step, i64 %choice) nounwind {{",
                *self.lines,
                "}",
                *METADATA,
            ]
        )

    # The way in, and the ways out

    def _enter(self) -> None:
        bytecode = self._bytecode
        own = "held", "loops", "fault", *(f"r{n}" for n in range(bytecode.registers))
        self.lines += [f"%{name} = alloca i64" for name in own]
        self.lines += ["%table = inttoptr i64 %root to ptr", "%row = inttoptr i64 %address to ptr"]
        self.store("%choice", "%held")
        self.store(MOST_LOOPS, "%loops")
        occasion = self.load(pointer := self._slot(bytecode.occasion))
        is_step = self.compare("eq", "%step", self.read("%row", self._row.step))
        self.store(self.select(is_step, 0, occasion), pointer)  # a habit leaves the choice waiting
        last = self.word("%table", _TABLE["last_step"])
        self.store(self.select(is_step, "%step", self.load(last)), last)
        self.switch(
            "%step", {step: f"step{step}" for step in range(len(bytecode.starts))}, "failed"
        )
        for step, starts in enumerate(bytecode.starts):
            self.mark(f"step{step}")
            if 0 in starts:  # nothing else reads a register before it is written
                for register in range(bytecode.registers):
                    self.store(0, self._slot(~register))
            self.switch(occasion, {n: f"at{x}" for n, x in enumerate(starts)}, "failed")
        self._begin(self.label())

    def _leave(self) -> None:
        self.mark("finish")  # as `Table.finish`
        calls = self.word("%table", _TABLE["calls_open"])
        self.store(self.work_out("sub", self.load(calls), 1), calls)
        self.lines.append(f"ret i64 {self.load('%held')}")
        self.mark("trap")
        self.store(self.load("%fault"), self.word("%table", _TABLE["fault"]))
        self.store(self.load("%held"), self.word("%table", _TABLE["bad_value"]))
        self.jump("failed")
        self.mark("failed")
        self.lines.append(f"ret i64 {OVER}")

    def _begin(self, label: str) -> None:
        self.mark(label)
        self._held, self._is_small, self._named = None, False, {}

    def _leave_for(self, label: str) -> None:
        self._spill()
        self.jump(label)

    def _end_with(self, label: str) -> None:
        self._leave_for(label)
        self._begin(self.label())

    def _spill(self) -> None:
        if self._held is not None:
            self.store(self._held, "%held")

    @property
    def held(self) -> Value:
        if self._held is None:
            self._held = self.load("%held")
        return self._held

    def _trap(self, fault: Trap, value: Value = 0) -> None:
        self.store(self._place * TRAPS + fault, "%fault")
        self.store(value, "%held")
        self.jump("trap")

    def _trap_if(self, test: str, fault: Trap, value: Value = 0) -> None:
        self.branch(test, wrong := self.label(), right := self.label(), is_rare=True)
        self.mark(wrong)
        self._trap(fault, value)
        self.mark(right)

    # Operands

    def _slot(self, slot: int) -> str:
        return self.word("%row", slot) if slot >= 0 else f"%r{~slot}"

    def _operand(self, code: Code) -> Value:
        match code.mode:
            case Mode.NUMBER:
                return int(code.number)
            case Mode.SLOT:
                return self.load(self._slot(code.number))
            case Mode.FIELD:
                return self.read(self._fighter(code.owner).record, code.number)
            case Mode.KEY:
                return self._key(code.owner, code.number)
            case Mode.SETTING:
                return self.constant(self._items(self._kit(), _KIT["numbers"]), code.number)
        row = self._row_named(code.owner)
        program = self._follow(self._kit(), _KIT["program"])
        numbers = self._items(program, _PROGRAM["row_numbers"])
        return self.constant(numbers, self.work_out("add", row, code.number))

    def _fighter(self, slot: int) -> _Named:
        if slot not in self._named:
            who = self.load(self._slot(slot))
            is_nobody = self._expect_somebody(who)
            first, width = self._row.first_fighter, self._row.fighter_width
            start = self.work_out("add", self.work_out("mul", who, width), first - width)
            record = self.select(is_nobody, "@zeros", self.word("%row", start), "ptr")
            self._named[slot] = _Named(who, is_nobody, record)
        return self._named[slot]

    def _expect_somebody(self, who: Value) -> str:
        """Where a side is gone, it is no mistake that there was nobody to pick."""
        is_nobody = self.compare("eq", who, 0)
        self.branch(is_nobody, nobody := self.label(), after := self.label(), is_rare=True)
        self.mark(nobody)
        self._trap_if(self.compare("eq", self._call(Op.IF_LACKING_A_SIDE), 0), Trap.NOBODY)
        self.jump(after)
        self.mark(after)
        return is_nobody

    def _row_named(self, slot: int) -> str:
        row = self.load(self._slot(slot))
        self._trap_if(self.compare("eq", row, 0), Trap.NOBODY)
        return row

    def _key(self, owner: int, key: int) -> str:
        fighter = self._fighter(owner)
        kit = self.word("%table", self.read(fighter.record, _FIGHTER["figures"]))
        numbers = self._items(kit, _KIT["numbers"])
        return self.constant(self.select(fighter.is_nobody, "@zeros", numbers, "ptr"), key)

    def _kit(self) -> str:
        """The first fighter's."""
        slot = self._row.first_fighter + _FIGHTER["figures"]
        return self.word("%table", self.read("%row", slot))

    def _follow(self, record: str, slot: int) -> str:
        return self.word("%table", self.constant(record, slot))

    def _items(self, record: str, slot: int) -> str:
        """Of a tuple, which come after its length."""
        return self.word(self._follow(record, slot), 1)

    def _is_among(self, who: Value, *sets: int) -> str:
        members = self.read("%row", sets[0])
        for slot in sets[1:]:
            members = self.work_out("or", members, self.read("%row", slot))
        bits = self.work_out("lshr", self.work_out("shl", members, 1), who)
        return self.compare("ne", self.work_out("and", bits, 1), 0)

    def _call(self, op: Op, *arguments: Value) -> str:
        """The arguments are `held`, `value`, `extra` and `target`."""
        given = ("%root", "%address", int(op), *arguments, 0, 0, 0, 0)[:7]
        listed = ", ".join(f"i64 {each}" for each in (*given, self._place))
        return self.let(f"call i64 @{symbol_of(op)}({listed})")

    # Instructions

    def _write(self, code: Code) -> None:
        op = code.op
        if op in (Op.STORE, Op.CLEAR, Op.COUNT):
            self._change(code)
        elif op in _JUMPS:
            self._jump(code)
        elif op is Op.LOAD:
            self._held, self._is_small = self._operand(code), True
        elif op in (*_SUMS, *_EXTREMES, Op.TAKE_FROM, Op.MULTIPLY, Op.DIVIDE):
            self._held = self._combine(op, self.held, self._operand(code))
            self._is_small &= op in _EXTREMES or op is Op.DIVIDE
        elif op is Op.GUARD:
            self._guard(code)
        elif op is Op.STOP:
            self._stop(code)
        elif op is Op.RETURN:
            self._end_with("finish")
        elif op is Op.FAIL:
            self._trap(Trap.STATED, self.held)
            self._begin(self.label())
        else:
            self._held = self._perform(code)

    def _stop(self, code: Code) -> None:
        if code.target != Pause.ALWAYS:
            self._held = self._call(Op.STOP, 0, 0, code.extra, int(code.target))
            self._spill()
            goes_on = self.compare("sge", self._held, 0)
            self.branch(goes_on, f"at{self._place + 1}", stops := self.label())
            self.mark(stops)
        self.store(self._operand(code), self._slot(self._bytecode.occasion))
        self._held = code.extra
        self._end_with("finish")

    def _perform(self, code: Code) -> str:
        op, held, value = code.op, self.held, self._operand(code)
        target: Value = code.target
        if op is Op.ROLL_ONE_OF:
            self._trap_if(self.compare("uge", held, target), Trap.NO_SUCH_DIE, held)
        if op in (Op.ROLL, Op.ROLL_ONE_OF, Op.ROLL_AT_MOST):
            self._expect_somebody(value)
        elif op is Op.ROLL_ROW:
            target = self._row_named(code.target)
        elif op in (Op.TOWARD, Op.AWAY):
            target = self.load(self._slot(code.target))
        elif op in (Op.NEXT_TURN, Op.END_TURNS):  # they change the actor
            self._named.clear()
        return self._call(op, held, value, code.extra, target)

    def _combine(self, op: Op, held: Value, value: Value) -> str:
        if op in _SUMS:
            return self.work_out(_SUMS[op], held, value)
        if op in _EXTREMES:
            return self.select(self.compare(_EXTREMES[op], held, value), held, value)
        if op is Op.TAKE_FROM:
            return self.work_out("sub", value, held)
        if op is Op.MULTIPLY:  # a product that would wrap is still seen as a real number
            left, right = (self.let(f"sitofp i64 {each} to double") for each in (held, value))
            product = self.let(f"fmul double {left}, {right}")
            size = self.let(f"fmul double {product}, {product}")
            self._trap_if(self.let(f"fcmp ogt double {size}, {LARGEST**2}.0"), Trap.TOO_LARGE)
            return self.work_out("mul", held, value)
        self._trap_if(self.compare("eq", value, 0), Trap.BY_ZERO)
        quotient, rest = (self.work_out(each, held, value) for each in ("sdiv", "srem"))
        sign = self.work_out("ashr", self.work_out("xor", rest, value), 63)
        return self.work_out("add", quotient, self.select(self.compare("eq", rest, 0), 0, sign))

    def _change(self, code: Code) -> None:
        if code.op is Op.STORE and not self._is_small:
            beyond = self.compare("ugt", self.work_out("add", self.held, LARGEST), 2 * LARGEST)
            self._trap_if(beyond, Trap.TOO_LARGE)
            self._is_small = True
        value = self.held if code.op is Op.STORE else 0
        if code.mode is Mode.SLOT:
            self._put(code, value, self._slot(code.number))
            self._named.pop(code.number, None)
            return
        # What is done to nobody, or to one who has gone, is lost.
        fighter, change, after = self._fighter(code.owner), self.label(), self.label()
        self.branch(
            self._is_among(fighter.who, self._row.standing, self._row.waiting), change, after
        )
        self.mark(change)
        self._put(code, value, self.word(fighter.record, code.number))
        self.jump(after)
        self.mark(after)

    def _put(self, code: Code, value: Value, pointer: str) -> None:
        if code.op is Op.COUNT:
            self.store(self.work_out("add", self.load(pointer), 1), pointer)
        elif code.op is Op.STORE and code.extra >= 0:
            address = self.let(f"ptrtoint ptr {pointer} to i64")
            self._call(Op.STORE, value, address, code.extra, code.target)
        else:
            self.store(value, pointer)

    def _guard(self, code: Code) -> None:
        if code.mode is Mode.FIELD:
            after, before, full = (
                self.work_out("mul", each, code.target)
                for each in (self.held, self._operand(code), self._key(code.owner, code.extra))
            )
            heals = self.compare("sgt", after, self._combine(Op.HIGHEST, before, full))
            stands = self._is_among(self._fighter(code.owner).who, self._row.standing)
            is_wrong = self.let(f"and i1 {heals}, {stands}")
            self._trap_if(is_wrong, Trap.HEALED, self.work_out("sub", after, before))

    def _jump(self, code: Code) -> None:
        op, taken, after = code.op, self.label(), self.label()
        if op is Op.JUMP:
            test = "true"
        elif op in _COMPARISONS:
            test = self.compare(_COMPARISONS[op], self.held, self._operand(code))
        elif op is Op.IF_SILENT:
            test = self.compare("eq", self.read("%table", _TABLE["narrator"]), 0)
        elif op in _TESTS:
            test = self.compare("ne", self._perform(code), 0)
        else:
            test = self._is_among(self._operand(code), self._row.standing)
            test = self.let(f"xor i1 {test}, true") if op is Op.IF_GONE else test
        self._spill()
        if code.target > self._place:
            self.branch(test, f"at{code.target}", after)
        else:  # every loop has such a jump, so none can hang
            self.branch(test, taken, after)
            self.mark(taken)
            self.store(left := self.work_out("sub", self.load("%loops"), 1), "%loops")
            self._trap_if(self.compare("eq", left, 0), Trap.ENDLESS)
            self.jump(f"at{code.target}")
        self.mark(after)
