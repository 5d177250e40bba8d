"""Keccak-f[1600] (FIPS 202) and the SHAKE256 instances of F and H. Lane (x, y) is x + 5y."""

import functools
from collections.abc import Iterator, Sequence

from kernel import (
    Block,
    ChainHash,
    ChainStep,
    PathStep,
    Subroutine,
    chains_kernel,
    kernel,
    path_kernel,
)
from values import (
    ZERO,
    Value,
    and_not,
    const,
    inputs,
    load_words,
    reverse_bytes,
    rotl,
    shl,
    shr,
    store_words,
    xor,
)

LANES = 25
ROUNDS = 24
RATE_LANES = 17


def _round_constants() -> Iterator[int]:
    register = 1
    for _ in range(ROUNDS):
        constant = 0
        for j in range(7):
            constant |= (register & 1) << (2**j - 1)
            register = register << 1 ^ (register >> 7) * 0x171
        yield constant


def _rotations() -> dict[int, int]:
    rotations, x, y = {0: 0}, 1, 0
    for t in range(LANES - 1):
        rotations[x + 5 * y] = (t + 1) * (t + 2) // 2 % 64
        x, y = y, (2 * x + 3 * y) % 5
    return rotations


ROUND_CONSTANTS = list(_round_constants())
ROTATIONS = _rotations()


def _theta(state: Sequence[Value]) -> list[Value]:
    """The columns are taken in an order that needs only five spare registers."""
    parity = functools.cache(lambda x: xor(*state[x::5]))

    @functools.cache
    def effect(x: int) -> Value:
        left, right = parity((x - 1) % 5), parity((x + 1) % 5)
        return xor(rotl(right, 1), left)

    mixed = list(state)
    effect(1)
    effect(3)
    for x in (1, 0, 3, 2, 4):
        parity(x)
        mixed[x::5] = [xor(lane, effect(x)) for lane in state[x::5]]
    return mixed


def _round(state: Sequence[Value], index: int) -> list[Value]:
    mixed = _theta(state)
    result: list[Value] = []
    for y in range(5):
        # Pi costs nothing: it only says which lanes form the row.
        sources = [(x + 3 * y) % 5 + 5 * x for x in range(5)]
        row = [rotl(mixed[source], ROTATIONS[source]) for source in sources]
        products = [and_not(row[(x + 2) % 5], row[(x + 1) % 5]) for x in range(5)]
        result += map(xor, row, products)
    result[0] = xor(result[0], const(ROUND_CONSTANTS[index]))
    return result


@functools.cache
def inner_rounds() -> Subroutine:
    """All rounds but the first and last, which gain from knowing their caller."""
    return Subroutine(
        "tuned_keccak_rounds",
        LANES,
        lambda state: functools.reduce(_round, range(1, ROUNDS - 1), state),
    )


def _permute(state: Sequence[Value]) -> list[Value]:
    return _round(inner_rounds()(_round(state, 0)), ROUNDS - 1)


def _shake256(message: Sequence[Value], words: int) -> list[Value]:
    """For a message and an output of less than one block."""
    state = [*message, const(0x1F)]
    state += [ZERO] * (LANES - len(state))
    state[RATE_LANES - 1] = xor(state[RATE_LANES - 1], const(0x80 << 56))
    return _permute(state)[:words]


def _thash(seed: list[Value], address: list[Value], data: list[Value], robust: bool) -> list[Value]:
    """SHAKE256(PK.seed || ADRS || M). Robust: M is XORed with SHAKE256(PK.seed || ADRS)."""
    if robust:
        data = list(map(xor, data, _shake256(seed + address, len(data))))
    return _shake256(seed + address + data, len(seed))


def chains(name: str, n: int, robust: bool, w: int = 16) -> str:
    def f(step: ChainStep) -> list[Value]:
        address = step.count_in(load_words(step.address, 4))
        return _thash(load_words(step.context, n // 8), address, step.node, robust)

    return chains_kernel(name, ChainHash(n, f), w)


def node(name: str, n: int, robust: bool) -> str:
    out, left, right, context, address = arguments = inputs(5)
    children = load_words(left, n // 8) + load_words(right, n // 8)
    parent = _thash(load_words(context, n // 8), load_words(address, 4), children, robust)
    return kernel(name, [Block(arguments)], store_words(out, parent))


def simple_path(name: str, n: int) -> str:
    def h(step: PathStep) -> list[Value]:
        # Byte 27 of ADRS is the height, and bytes 28 to 31 are the index, big endian.
        *address, last = load_words(step.address, 4)
        address.append(xor(shr(shl(last, 40), 40), shl(step.height, 24), reverse_bytes(step.index)))
        return _thash(load_words(step.context, n // 8), address, step.children, robust=False)

    return path_kernel(name, n, h)


def permutation(name: str) -> str:
    (state,) = arguments = inputs(1)
    return kernel(name, [Block(arguments)], store_words(state, _permute(load_words(state, LANES))))
