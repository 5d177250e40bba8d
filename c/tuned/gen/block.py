"""Turns one straight-line block of values into instructions.

A step is a value that this block computes. For each step in turn the writer brings its operands
into registers, asks `allocator.py` where the result goes, and prints the instruction.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import fusion
from allocator import Allocator
from registers import LINK, REGISTERS
from values import Value, fits, signed


@dataclass
class Frame:
    """What the blocks of one kernel share."""

    # Values that a later block reads. They get there through the stack.
    shared: set[Value]
    # For each subroutine, the registers in which it answers.
    results: dict[str, list[str]]
    # Each saved value's offset from sp. Offset 0 is for a subroutine's return address.
    slots: dict[Value, int] = field(default_factory=dict)
    # Numbers that are loaded from memory, as no single operation makes them.
    constants: set[int] = field(default_factory=set)
    # Registers that the kernel changes, and so may have to restore for its caller.
    written: set[str] = field(default_factory=set)


class BlockWriter:
    """Collects a block's instructions in `lines`."""

    def __init__(
        self, frame: Frame, steps: Sequence[Value], outputs: Sequence[Value], in_order: bool = True
    ) -> None:
        """With `in_order`, the outputs end in the first registers. Otherwise they stay put."""
        self.lines: list[str] = []
        self._frame = frame
        self._steps = fusion.split_sums(steps, outputs)
        self._outputs = outputs
        self._in_order = in_order
        self._allocator = Allocator(self._steps, outputs, in_order)
        self.register_of = self._allocator.register_of

    def write(self, inputs: Sequence[Value]) -> None:
        """Writes the whole block. `inputs` arrive in the first registers."""
        for value, register in zip(inputs, REGISTERS, strict=False):
            self._define(value, register)
        for index, step in enumerate(self._steps):
            self._allocator.now = index
            if step.op == "call":
                self._call(step)
            elif step.op == "result":
                self._define(step, self._frame.results[step.symbol][step.imm or 0])
            else:
                self._compute(step)
        if self._in_order:
            self._line_up(self._outputs)

    # --- One step

    def _compute(self, step: Value) -> None:
        sources = self._fetch_operands(step)
        # Before the result is placed, so that it can take the register of a dying operand.
        self._allocator.note_reads(step.args)

        if step.op == "sd":
            word, pointer = sources
            self.lines.append(f"sd {word}, {step.imm}({pointer})")
        elif step.op == "add3":
            self.lines += fusion.add3(*sources)
            self._frame.written.update(sources)
            self._define(step, sources[0])
        else:
            target = self._take_register(step, operand_registers=sources)
            if step.op in ("ld", "lwu"):
                self._emit(step.op, target, f"{step.imm}({sources[0]})")
            else:
                literals = [str(part) for part in (step.imm, step.symbol) if part not in (None, "")]
                self._emit(step.op, target, *sources, *literals)
            self._define(step, target)

    def _fetch_operands(self, step: Value) -> list[str]:
        """Brings the step's operands into registers, and returns those."""
        for operand in step.args:
            if operand not in self.register_of:
                register = self._take_register(operand, keep=step.args)
                self._reload(operand, register)
                self.register_of[operand] = register
        return [self.register_of[operand] for operand in step.args]

    def _call(self, call: Value) -> None:
        """A subroutine may change every register, so what outlives the call goes to the stack."""
        for value in self.register_of:
            if self._allocator.reads_left(value) > call.args.count(value):
                self._save(value)
        self._line_up(call.args)
        self._allocator.note_reads(call.args)
        self.register_of.clear()
        self._frame.written.update(REGISTERS)
        self._emit("jal", LINK, call.symbol)

    def _define(self, value: Value, register: str) -> None:
        """Notes that `value` has just arrived in `register`."""
        self.register_of[value] = register
        if value in self._frame.shared:
            self._save(value)
        if not self._allocator.reads_left(value):
            del self.register_of[value]

    def _emit(self, op: str, target: str, *operands: str | int) -> None:
        self._frame.written.add(target)
        self.lines.append(f"{op} {', '.join(map(str, [target, *operands]))}")

    # --- Between registers and the stack

    def _take_register(
        self, value: Value, operand_registers: Sequence[str] = (), keep: Sequence[Value] = ()
    ) -> str:
        """A register for `value`. If none is free, a value that is not in `keep` makes way."""
        if register := self._allocator.best_free_register(value, operand_registers):
            return register
        evicted = self._allocator.needed_last(keep)
        self._save(evicted)
        return self.register_of.pop(evicted)

    def _save(self, value: Value) -> None:
        """Values never change, so each is stored once at most, and a constant never."""
        slots = self._frame.slots
        if value.known is None and value not in slots:
            slots[value] = 8 * (len(slots) + 1)
            self.lines.append(f"sd {self.register_of[value]}, {slots[value]}(sp)")

    def _reload(self, value: Value, register: str) -> None:
        """Gets a saved value back, or makes a constant in the cheapest way."""
        if value.known is None:
            self._emit("ld", register, f"{self._frame.slots[value]}(sp)")
        elif fits(value.known, 32):
            # At worst lui and addiw, which the VM fuses into one cycle.
            self._emit("li", register, signed(value.known))
        elif value.known.bit_count() == 1:
            self._emit("bseti", register, "zero", value.known.bit_length() - 1)
        else:
            self._frame.constants.add(value.known)
            self._emit("ld", register, f"%lo(.L{value.known:x})(zero)")

    # --- Handing values to a subroutine or to the next block

    def _line_up(self, values: Sequence[Value]) -> None:
        """Puts `values` into the first registers. What the others hold may be lost."""
        places = list(zip(REGISTERS, values, strict=False))
        source_of = {
            target: self.register_of[value] for target, value in places if value in self.register_of
        }
        self._move_together(source_of, spare=REGISTERS[len(values)])
        for target, value in places:
            if target not in source_of:
                self._reload(value, target)

    def _move_together(self, source_of: dict[str, str], spare: str) -> None:
        """Copies registers as if all at once: none is overwritten before it has been read."""
        pending = {target: source for target, source in source_of.items() if target != source}
        while pending:
            safe = next((target for target in pending if target not in pending.values()), None)
            if safe:
                self._emit("mv", safe, pending.pop(safe))
            else:
                # Only cycles among the targets are left, so `spare` is free to break one.
                target = next(iter(pending))
                self._emit("mv", spare, pending[target])
                pending[target] = spare
