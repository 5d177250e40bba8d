"""Turns one straight-line block into instructions, and gives its values registers."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from values import Value, fits, instruction, signed

CALLER_SAVED = [*(f"a{i}" for i in range(8)), *(f"t{i}" for i in range(7))]
# CKB-VM has no signals or interrupts, so ra, gp and tp can be borrowed like the rest.
CALLEE_SAVED = [*(f"s{i}" for i in range(12)), "ra", "gp", "tp"]
# A block's inputs and outputs, like a C function's arguments, take these in order.
REGISTERS = CALLER_SAVED + CALLEE_SAVED
# A subroutine gets its return address here and keeps it in its caller's first slot.
LINK = REGISTERS[-1]
# Most two-byte instructions reach only these, so they go to values that live a few steps.
COMPRESSIBLE = {"a0", "a1", "a2", "a3", "a4", "a5", "s0", "s1"}
SHORT_LIFE = 14


@dataclass
class Frame:
    """What the blocks of one kernel share."""

    # Values that a later block reads, and the registers in which subroutines answer.
    shared: set[Value]
    results: dict[str, list[str]]
    slots: dict[Value, int] = field(default_factory=dict)
    constants: set[int] = field(default_factory=set)
    written: set[str] = field(default_factory=set)


def split_sums(steps: Sequence[Value], outputs: Sequence[Value]) -> list[Value]:
    """Rewrites each sum as additions of two operands or, where it can, of three.

    The three-operand form destroys its operands, so it takes only those that this block
    is done with.
    """
    last_user = {arg: step for step in steps for arg in step.args}
    split: list[Value] = []
    for step in steps:
        if step.op == "sum":
            spent = [
                arg
                for arg in step.args
                if last_user[arg] is step and arg not in outputs and step.args.count(arg) == 1
            ]
            pending = [arg for arg in step.args if arg not in spent] + spent
            while True:
                triple = len(pending) >= 3 and all(arg in spent for arg in pending[:3])
                op, taken = ("add3", 3) if triple else ("add", 2)
                if len(pending) == taken:
                    step.op, step.args = op, tuple(pending)
                    break
                partial = instruction(op, *pending[:taken])
                split.append(partial)
                spent.append(partial)
                pending = [partial, *pending[taken:]]
        split.append(step)
    return split


class BlockWriter:
    """One forward pass. When registers run out, the value needed last goes to the stack."""

    def __init__(self, frame: Frame, steps: Sequence[Value], outputs: Sequence[Value]) -> None:
        self.frame = frame
        self.steps = split_sums(steps, outputs)
        self.lines: list[str] = []
        self.register_of: dict[Value, str] = {}
        self.uses: dict[Value, deque[int]] = defaultdict(deque)
        for position, args in enumerate([*(step.args for step in self.steps), outputs]):
            for arg in args:
                self.uses[arg].append(position)

        # To save moves, a value aims for the register in which its heir must end up.
        self.wanted = dict(zip(outputs, REGISTERS, strict=False))
        for position, step in reversed(list(enumerate(self.steps))):
            if step.op == "call":
                self.wanted.update(zip(step.args, REGISTERS, strict=False))
            elif step in self.wanted and step.args and self.uses[step.args[0]][-1] == position:
                self.wanted.setdefault(step.args[0], self.wanted[step])
        # A subroutine's arguments fill most registers: other values keep out of them.
        calls = any(step.op == "call" for step in self.steps)
        self.reserved = set(self.wanted.values()) if calls else set()
        self.position = 0

    def write(self, inputs: Sequence[Value]) -> None:
        for value, register in zip(inputs, REGISTERS, strict=False):
            self._define(value, register)
        for position, step in enumerate(self.steps):
            self.position = position
            if step.op == "call":
                self._call(step)
            elif step.op == "result":
                self._define(step, self.frame.results[step.symbol][step.imm or 0])
            else:
                self._compute(step)

    def arrange(self, values: Sequence[Value]) -> None:
        """Puts `values` into the first registers. What the others hold may be lost."""
        targets = dict(zip(REGISTERS, values, strict=False))
        sources = {
            target: self.register_of[value]
            for target, value in targets.items()
            if value in self.register_of
        }
        moves = {target: source for target, source in sources.items() if target != source}
        while moves:
            target = next((target for target in moves if target not in moves.values()), None)
            if target is None:
                # Only cycles are left, so every register past the targets is free.
                target, spare = next(iter(moves)), REGISTERS[len(values)]
                self._emit("mv", spare, moves[target])
                moves[target] = spare
            else:
                self._emit("mv", target, moves.pop(target))
        for target, value in targets.items():
            if target not in sources:
                self._recover(value, target)

    def _emit(self, op: str, target: str, *operands: str | int) -> None:
        self.frame.written.add(target)
        self.lines.append(f"{op} {', '.join(map(str, [target, *operands]))}")

    def _define(self, value: Value, register: str) -> None:
        self.register_of[value] = register
        if value in self.frame.shared:
            self._save(value)
        if not self.uses[value]:
            del self.register_of[value]

    def _save(self, value: Value) -> None:
        if value.known is None and value not in self.frame.slots:
            self.frame.slots[value] = 8 * (len(self.frame.slots) + 1)
            self.lines.append(f"sd {self.register_of[value]}, {self.frame.slots[value]}(sp)")

    def _recover(self, value: Value, register: str) -> None:
        if value.known is None:
            self._emit("ld", register, f"{self.frame.slots[value]}(sp)")
        elif fits(value.known, 32):
            # At worst lui and addiw, which the VM fuses into one cycle.
            self._emit("li", register, signed(value.known))
        elif value.known.bit_count() == 1:
            self._emit("bseti", register, "zero", value.known.bit_length() - 1)
        else:
            self.frame.constants.add(value.known)
            self._emit("ld", register, f"%lo(.L{value.known:x})(zero)")

    def _free_register(self, value: Value, keep: Sequence[Value], spent: Sequence[str]) -> str:
        short_lived = max(self.uses[value], default=0) - self.position <= SHORT_LIFE

        def drawbacks(register: str) -> tuple[bool, ...]:
            """Moves cost cycles and come first. The rest is size: c.add takes any register."""
            return (
                register != self.wanted.get(value),
                register in self.reserved,
                not (value.op == "add" and register in spent),
                (register in COMPRESSIBLE) != short_lived,
                register not in spent,
            )

        free = [register for register in REGISTERS if register not in self.register_of.values()]
        if free:
            return min(free, key=drawbacks)
        victim = max(
            (held for held in self.register_of if held not in keep),
            key=lambda held: self.uses[held][0],
        )
        self._save(victim)
        return self.register_of.pop(victim)

    def _consume(self, args: Iterable[Value]) -> None:
        for arg in args:
            self.uses[arg].popleft()
            if not self.uses[arg]:
                self.register_of.pop(arg, None)

    def _call(self, call: Value) -> None:
        for value in self.register_of:
            if len(self.uses[value]) > call.args.count(value):
                self._save(value)
        self.arrange(call.args)
        self._consume(call.args)
        self.register_of.clear()
        self.frame.written.update(REGISTERS)
        self._emit("jal", LINK, call.symbol)

    def _compute(self, step: Value) -> None:
        for arg in step.args:
            if arg not in self.register_of:
                register = self._free_register(arg, step.args, [])
                self._recover(arg, register)
                self.register_of[arg] = register
        sources = [self.register_of[arg] for arg in step.args]
        self._consume(step.args)

        if step.op == "sd":
            self.lines.append(f"sd {sources[0]}, {step.imm}({sources[1]})")
        elif step.op == "add3":
            self._add_three(*sources)
            self._define(step, sources[0])
        else:
            target = self._free_register(step, [], sources)
            if step.op in ("ld", "lwu"):
                self._emit(step.op, target, f"{step.imm}({sources[0]})")
            else:
                extra = [part for part in (step.imm, step.symbol) if part not in (None, "")]
                self._emit(step.op, target, *sources, *map(str, extra))
            self._define(step, target)

    def _add_three(self, total: str, second: str, third: str) -> None:
        """The VM runs this add-with-carry idiom as one operation. The carries are unused."""
        for addend in (second, third):
            self._emit("add", total, total, addend)
            self._emit("sltu", addend, total, addend)
        self._emit("or", second, second, third)
