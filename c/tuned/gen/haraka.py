"""Haraka v2 with 16-bit table look-ups, and its instance of F.

A column is stored with its rows in the order 0, 2, 1, 3. ShiftRows sends rows 0 and 2 of
one column to columns that lie two apart, and rows 1 and 3 likewise. So if a register holds
columns 0 and 2, or 1 and 3, one look-up handles two bytes. ../haraka.c fills the tables.
"""

from collections.abc import Sequence
from typing import NamedTuple

from kernel import Block, ChainHash, ChainStep, chains_kernel, kernel, table
from values import (
    MASK32,
    ZERO,
    Value,
    add,
    address_of,
    and_,
    const,
    inputs,
    instruction,
    load,
    load_words,
    rotr,
    shl,
    shr,
    shr32,
    store_words,
    xor,
)

ROW_ORDER = (0, 2, 1, 3)
ROUND_KEYS = 40
# For a state of 8 or 16 columns: the old place of each after a round's mixing.
MIX = {
    8: (0, 4, 1, 5, 2, 6, 3, 7),
    16: (3, 11, 7, 15, 8, 0, 12, 4, 9, 1, 13, 5, 2, 10, 6, 14),
}


class Column(NamedTuple):
    word: Value
    upper: bool

    def even_rows(self) -> Value:
        return instruction("zext.h", shr(self.word, 32) if self.upper else self.word)

    def odd_rows(self) -> Value:
        return shr(self.word, 48) if self.upper else shr32(self.word, 16)


def _columns(words: Sequence[Value]) -> list[Column]:
    return [Column(word, upper) for word in words for upper in (False, True)]


def _join(low: Column, high: Column) -> Value:
    top = and_(high.word, const(MASK32 << 32)) if high.upper else shl(high.word, 32)
    return add(shr(low.word, 32), top) if low.upper else instruction("add.uw", low.word, top)


def _reorder(words: Sequence[Value]) -> list[Value]:
    """Swaps rows 1 and 2 in each column, which turns either order into the other."""

    def swap(word: Value) -> Value:
        difference = and_(xor(word, shr(word, 8)), const(0x0000FF000000FF00))
        return xor(word, difference, shl(difference, 8))

    return list(map(swap, words))


class Permutation:
    def __init__(self) -> None:
        self.even_table = address_of("tuned_haraka_even_rows")
        self.odd_table = address_of("tuned_haraka_odd_rows")
        self.keys = address_of("tuned_haraka_keys")

    def _look_up(self, even: Column, odd: Column) -> list[Value]:
        return [
            load(instruction("sh3add", even.even_rows(), self.even_table)),
            load(instruction("sh3add", odd.odd_rows(), self.odd_table)),
        ]

    def _aes_round(self, block: Sequence[Column], key: int) -> list[Column]:
        words = []
        for c in (0, 1):
            far = rotr(xor(*self._look_up(block[c + 2], block[(c + 3) % 4])), 32)
            near = self._look_up(block[c], block[c + 1])
            words.append(xor(far, *near, load(self.keys, 16 * key + 8 * c)))
        return [Column(word, upper) for upper in (False, True) for word in words]

    def __call__(self, words: Sequence[Value]) -> list[Value]:
        """Haraka-256's permutation for four words, Haraka-512's for eight."""
        state = _columns(words)
        blocks = len(state) // 4
        for first_key in range(0, 10 * blocks, 2 * blocks):
            for b in range(blocks):
                block = self._aes_round(state[4 * b : 4 * b + 4], first_key + b)
                state[4 * b : 4 * b + 4] = self._aes_round(block, first_key + blocks + b)
            state = [state[source] for source in MIX[len(state)]]
        return list(map(_join, state[::2], state[1::2]))


def chains(name: str, n: int, robust: bool) -> str:
    """F = Haraka512(ADRS || M || zeros). Robust: M is XORed with Haraka256(ADRS)."""

    def f(step: ChainStep) -> list[Value]:
        permute = Permutation()
        # Both counters are in row 3, which the reordering leaves in place.
        address = step.count_in(_reorder(load_words(step.address, 4)))
        data = step.node
        if robust:
            data = list(map(xor, data, permute(address), address))
        block = address + data + [ZERO] * (4 - len(data))
        fed_forward = list(map(xor, permute(block), block))
        return [fed_forward[kept] for kept in (1, 3, 4, 6)][: len(data)]

    return chains_kernel(name, ChainHash(n, f, _reorder, _reorder))


def _multiply(left: int, right: int) -> int:
    """In AES's field."""
    product = 0
    for bit in reversed(range(8)):
        product = product << 1 ^ (product >> 7) * 0x11B ^ (right >> bit & 1) * left
    return product


def _substitute(byte: int) -> int:
    inverse = next((other for other in range(256) if _multiply(byte, other) == 1), 0)
    result = 0x63
    for amount in range(5):
        result ^= (inverse << amount | inverse >> (8 - amount)) & 0xFF
    return result


def _row_tables() -> list[int]:
    """For each row and byte, the column that SubBytes and MixColumns make of it."""
    sbox = list(map(_substitute, range(256)))
    factors = (2, 1, 1, 3)
    columns = (
        bytes(_multiply(byte, factors[(out - row) % 4]) for out in ROW_ORDER)
        for row in range(4)
        for byte in sbox
    )
    return [int.from_bytes(column, "little") for column in columns]


def _standard_keys() -> bytes:
    """Bit i of the round constants is the parity of the i-th decimal of pi."""
    count, guard = 128 * ROUND_KEYS, 20
    one: int = 10 ** (count + guard)

    def arccot(x: int) -> int:
        total, power, divisor = 0, one // x, 1
        while power:
            total += power // divisor if divisor % 4 == 1 else -(power // divisor)
            power, divisor = power // x**2, divisor + 2
        return total

    decimals: int = (16 * arccot(5) - 4 * arccot(239)) // 10**guard
    bits = 0
    for _ in range(count):
        # Ten is even, so the number's parity is that of its last decimal.
        bits, decimals = bits << 1 | decimals & 1, decimals // 10
    return bits.to_bytes(count // 8, "little")


def permutation(name: str) -> str:
    (state,) = arguments = inputs(1)
    stores = store_words(state, Permutation()(load_words(state, 8)))
    return (
        kernel(name, [Block(arguments)], stores)
        + table("tuned_haraka_row_tables", ".word", _row_tables())
        + table("tuned_haraka_standard_keys", ".byte", _standard_keys())
    )
