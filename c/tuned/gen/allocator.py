"""Decides which register holds each value of a block. `block.py` writes the instructions.

A block has no branches, so every future read of a value is known in advance. That makes one
forward pass enough:

- a value gets a register when it is computed, and gives it back at its last read;
- of the free registers it gets the one with the fewest drawbacks;
- when none is free, the value whose next read is furthest away must go to the stack.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from registers import COMPRESSIBLE, REGISTERS
from values import Value

# A value is short-lived if its last read is at most this many steps away.
SHORT_LIFE = 14


class Drawbacks(NamedTuple):
    """Why not to put a value in some register. Tuples compare in order, so the worst is first."""

    # These two cost a `mv` later, and so a cycle.
    is_not_its_destination: bool
    is_reserved: bool
    # The rest cost bytes. The two-byte `add` takes any register, but must overwrite an operand.
    misses_short_add: bool
    # The few compressible registers serve most instructions if short-lived values have them.
    does_not_suit_its_lifetime: bool
    # The other two-byte forms overwrite an operand too.
    is_not_an_operand: bool


class Allocator:
    """Where each live value is, as the steps of one block go by."""

    def __init__(self, steps: Sequence[Value], outputs: Sequence[Value], in_order: bool) -> None:
        """With `in_order`, the outputs aim for the first registers. Otherwise any will do."""
        self.register_of: dict[Value, str] = {}
        # The index of the step that is being written.
        self.now = 0
        # For each value, the indices of the steps that have yet to read it, soonest first.
        # The outputs count as read by one more step, past the end.
        self._reads: dict[Value, deque[int]] = defaultdict(deque)
        for index, operands in enumerate([*(step.args for step in steps), outputs]):
            for operand in operands:
                self._reads[operand].append(index)

        self._destination = self._find_destinations(steps, outputs if in_order else [])
        # A subroutine's arguments fill most registers, so other values keep out of them.
        has_call = any(step.op == "call" for step in steps)
        self._reserved = set(self._destination.values()) if has_call else set()

    def _find_destinations(
        self, steps: Sequence[Value], outputs: Sequence[Value]
    ) -> dict[Value, str]:
        """The register in which a value had best start, so that no move is needed later.

        Outputs and a call's arguments have fixed places. Going backwards, a step hands its place
        on to its first operand if it is that operand's last reader, and can so work in place.
        """
        destination = dict(zip(outputs, REGISTERS, strict=False))
        for index, step in reversed(list(enumerate(steps))):
            if step.op == "call":
                destination.update(zip(step.args, REGISTERS, strict=False))
            elif step in destination and step.args and self._reads[step.args[0]][-1] == index:
                destination.setdefault(step.args[0], destination[step])
        return destination

    def reads_left(self, value: Value) -> int:
        return len(self._reads[value])

    def note_reads(self, operands: Iterable[Value]) -> None:
        """The current step has read these. A value's last read frees its register."""
        for operand in operands:
            self._reads[operand].popleft()
            if not self._reads[operand]:
                self.register_of.pop(operand, None)

    def best_free_register(self, value: Value, operand_registers: Sequence[str]) -> str | None:
        """Where to put `value`, which is computed from those registers. None if all are taken."""
        short_lived = max(self._reads[value], default=0) - self.now <= SHORT_LIFE

        def drawbacks(register: str) -> Drawbacks:
            is_operand = register in operand_registers
            return Drawbacks(
                is_not_its_destination=register != self._destination.get(value),
                is_reserved=register in self._reserved,
                misses_short_add=not (value.op == "add" and is_operand),
                does_not_suit_its_lifetime=(register in COMPRESSIBLE) != short_lived,
                is_not_an_operand=not is_operand,
            )

        taken = set(self.register_of.values())
        free = (register for register in REGISTERS if register not in taken)
        return min(free, key=drawbacks, default=None)

    def needed_last(self, keep: Sequence[Value]) -> Value:
        """Of the values in registers, apart from `keep`, the one whose next read is the latest."""
        candidates = (value for value in self.register_of if value not in keep)
        return max(candidates, key=lambda value: self._reads[value][0])
