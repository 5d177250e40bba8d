"""Expressions over 64-bit words, from which the kernels are built.

A kernel is a few straight-line blocks, numbered from the outermost loop inwards. An
expression belongs to the last block that any of its operands does, so whatever a loop
leaves unchanged is computed before that loop. Constants fold away here.
"""

import functools
import itertools
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

MASK32 = (1 << 32) - 1
MASK64 = (1 << 64) - 1
CONSTANT_BLOCK = -1

_serials = itertools.count()


@dataclass(eq=False)
class Value:
    """The result of `op`: a mnemonic, or const, input, sum, call or result.

    Within a block, values are computed in the order in which they were made.
    """

    op: str
    args: tuple["Value", ...] = ()
    imm: int | None = None
    symbol: str = ""
    block: int = 0
    serial: int = field(default_factory=lambda: next(_serials))

    @property
    def known(self) -> int | None:
        return self.imm if self.op == "const" else None


def signed(number: int, bits: int = 64) -> int:
    half = 1 << (bits - 1)
    return (number + half) % (1 << bits) - half


def fits(number: int, bits: int) -> bool:
    """Whether sign extension from `bits` bits gives this word."""
    return signed(number, bits) == signed(number)


@functools.cache
def const(number: int) -> Value:
    return Value("const", imm=number & MASK64, block=CONSTANT_BLOCK)


ZERO = const(0)


def inputs(count: int, block: int = 0) -> list[Value]:
    return [Value("input", block=block) for _ in range(count)]


def instruction(op: str, *args: Value, imm: int | None = None, symbol: str = "") -> Value:
    return Value(op, args, imm, symbol, block=max([0, *(arg.block for arg in args)]))


def address_of(symbol: str) -> Value:
    return instruction("lla", symbol=symbol)


def load(pointer: Value, offset: int = 0, op: str = "ld") -> Value:
    """Loads may move to an earlier block: a kernel must not read what it has stored."""
    return instruction(op, pointer, imm=offset)


def load_words(pointer: Value, count: int) -> list[Value]:
    return [load(pointer, 8 * i) for i in range(count)]


def store_words(pointer: Value, words: Sequence[Value]) -> list[Value]:
    return [instruction("sd", word, pointer, imm=8 * i) for i, word in enumerate(words)]


def _shifter(op: str, fold: Callable[[int, int], int]) -> Callable[[Value, int], Value]:
    def shift(value: Value, amount: int) -> Value:
        if value.known is not None:
            return const(fold(value.known, amount))
        return instruction(op, value, imm=amount) if amount else value

    return shift


shl = _shifter("slli", lambda x, k: x << k)
shr = _shifter("srli", lambda x, k: x >> k)
rotr = _shifter("rori", lambda x, k: x >> k | x << (64 - k))
# A 32-bit word may have anything in the upper half of its register: these ignore it.
shr32 = _shifter("srliw", lambda x, k: (x & MASK32) >> k)
rotr32 = _shifter("roriw", lambda x, k: (x & MASK32) >> k | (x & MASK32) << (32 - k))


def rotl(value: Value, amount: int) -> Value:
    return rotr(value, -amount % 64)


def reverse_bytes(value: Value) -> Value:
    return instruction("rev8", value)


def and_(left: Value, right: Value) -> Value:
    if left.known is not None and right.known is not None:
        return const(left.known & right.known)
    return instruction("and", left, right)


def and_not(left: Value, right: Value) -> Value:
    if left.known is not None and right.known is not None:
        return const(left.known & ~right.known)
    return instruction("andn", left, right)


def join32(low: Value, high: Value) -> Value:
    """The word whose halves are the lower halves of these two."""
    return instruction("add.uw", low, shl(high, 32))


def _gather(
    terms: Sequence[Value], fold: Callable[[int, int], int], combine: Callable[..., Value]
) -> tuple[list[Value], int]:
    """Returns the terms of the last block, with all earlier ones as one, and a constant."""
    variables = [term for term in terms if term.known is None]
    last = max((term.block for term in variables), default=CONSTANT_BLOCK)
    earlier = [term for term in terms if term.block < last]
    if any(term.known is None for term in earlier):
        return [term for term in terms if term.block == last] + [combine(*earlier)], 0
    return variables, functools.reduce(fold, (term.known or 0 for term in terms))


def xor(*terms: Value) -> Value:
    variables, number = _gather(terms, operator.xor, xor)
    if not variables:
        return const(number)
    result = functools.reduce(lambda left, right: instruction("xor", left, right), variables)
    low_bits = number & 0x7FF
    high_bits = [bit for bit in range(11, 64) if number >> bit & 1]
    if bool(low_bits) + len(high_bits) > 2:
        return instruction("xor", result, const(number))
    for bit in high_bits:
        result = instruction("binvi", result, imm=bit)
    return instruction("xori", result, imm=low_bits) if low_bits else result


def add(*terms: Value, bits: int = 64) -> Value:
    """A sum whose lowest `bits` bits are right."""
    variables, number = _gather(terms, operator.add, functools.partial(add, bits=bits))
    number = signed(number, bits)
    if len(variables) == 1 and number and fits(number, 12):
        return instruction("addi", variables[0], imm=number)
    if number or not variables:
        variables.append(const(number))
    return instruction("sum", *variables) if len(variables) > 1 else variables[0]
