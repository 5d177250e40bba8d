"""BLAKE2b's compression function (RFC 7693), on the state of ../blake2b.c."""

from kernel import Block, kernel, table
from sha2 import SHA512
from values import ZERO, add, const, inputs, load, load_words, rotr, store_words, xor

ROUNDS = 12
# The order in which each round reads the message, a hex digit for each word.
SIGMA = (
    "0123456789abcdef",
    "ea489fd61c02b753",
    "b8c052fdae367194",
    "7931dcbe265a40f8",
    "905724afe1bc683d",
    "2c6a0b834d75fe19",
    "c51fed4a0763928b",
    "db7ec13950f4862a",
    "6fe9b308c2d714a5",
    "a2847615fb9e3cd0",
)
# Four columns, then four diagonals.
QUARTERS = [
    [4 * row + (first + row * slope) % 4 for row in range(4)]
    for slope in (0, 1)
    for first in range(4)
]


def compression(name: str, zeros: bool) -> str:
    """With `zeros` the block is not read, and taken to be all zero."""
    state, block = arguments = inputs(2)
    message = [ZERO] * 16 if zeros else load_words(block, 16)
    v = load_words(state, 8) + list(map(const, SHA512.initial_state()))
    v[12] = xor(load(state, 64), v[12])
    v[14] = xor(load(state, 72), v[14])
    for index in range(ROUNDS):
        words = (message[int(digit, 16)] for digit in SIGMA[index % len(SIGMA)])
        for a, b, c, d in QUARTERS:
            for first, second in ((32, 24), (16, 63)):
                v[a] = add(v[a], v[b], next(words))
                v[d] = rotr(xor(v[d], v[a]), first)
                v[c] = add(v[c], v[d])
                v[b] = rotr(xor(v[b], v[c]), second)
    result = [xor(v[i], v[i + 8], load(state, 8 * i)) for i in range(8)]
    code = kernel(name, [Block(arguments)], store_words(state, result))
    return code if zeros else code + table(f"{name}_iv", ".dword", SHA512.initial_state())
