"""LLVM's IR as text, which is many times quicker to write than llvmlite's own objects."""

Value = int | str  # a constant, or a name in the IR
# What the module must end with: the marks of a constant, and of a rare branch
METADATA = "!0 = !{}", '!1 = !{!"branch_weights", i32 1, i32 2000}'


class Builder:
    def __init__(self) -> None:
        self.lines: list[str] = []

    def let(self, instruction: str) -> str:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {instruction}")
        return name

    def work_out(self, operator: str, left: Value, right: Value) -> str:
        return self.let(f"{operator} i64 {left}, {right}")

    def compare(self, relation: str, left: Value, right: Value) -> str:
        return self.let(f"icmp {relation} i64 {left}, {right}")

    def select(self, test: str, yes: Value, no: Value, kind: str = "i64") -> str:
        return self.let(f"select i1 {test}, {kind} {yes}, {kind} {no}")

    def word(self, record: str, slot: Value) -> str:
        return self.let(f"getelementptr i64, ptr {record}, i64 {slot}")

    def load(self, pointer: str) -> str:
        return self.let(f"load i64, ptr {pointer}")

    def read(self, record: str, slot: Value) -> str:
        return self.load(self.word(record, slot))

    def constant(self, record: str, slot: Value) -> str:
        return self.let(f"load i64, ptr {self.word(record, slot)}, !invariant.load !0")

    def store(self, value: Value, pointer: str) -> None:
        self.lines.append(f"store i64 {value}, ptr {pointer}")

    def label(self) -> str:
        self.lines.append("")
        return f"b{len(self.lines)}"

    def mark(self, label: str) -> None:
        self.lines.append(f"{label}:")

    def jump(self, label: str) -> None:
        self.lines.append(f"br label %{label}")

    def branch(self, test: str, yes: str, no: str, is_rare: bool = False) -> None:
        self.lines.append(f"br i1 {test}, label %{yes}, label %{no}" + ", !prof !1" * is_rare)

    def switch(self, value: str, labels: dict[int, str], otherwise: str) -> None:
        cases = " ".join(f"i64 {case}, label %{label}" for case, label in labels.items())
        self.lines.append(f"switch i64 {value}, label %{otherwise} [{cases}]")
