"""SHA-256 and SHA-512 (FIPS 180-4), and their instances of F and H."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from kernel import Block, ChainHash, ChainStep, chains_kernel, kernel, table
from values import (
    ZERO,
    Value,
    add,
    and_,
    and_not,
    const,
    inputs,
    instruction,
    join32,
    load,
    load_words,
    rotr,
    rotr32,
    shl,
    shr,
    shr32,
    store_words,
    xor,
)

Amounts = tuple[int, int, int]

ADDRESS_SIZE = 22


def root_fractions(degree: int, count: int, bits: int) -> list[int]:
    """The first `bits` bits of the fraction of that root of each of the first primes."""
    primes = (p for p in itertools.count(2) if all(p % d for d in range(2, p)))
    fractions = []
    for prime in itertools.islice(primes, count):
        root = 0
        for bit in reversed(range(bits + 8)):
            if (root | 1 << bit) ** degree <= prime << (bits * degree):
                root |= 1 << bit
        fractions.append(root % (1 << bits))
    return fractions


@dataclass(frozen=True)
class Sha2:
    bits: int
    rounds: int
    big_sigma0: Amounts
    big_sigma1: Amounts
    # The last amount of these two is a shift.
    small_sigma0: Amounts
    small_sigma1: Amounts

    def initial_state(self) -> list[int]:
        return root_fractions(2, 8, self.bits)

    def _sigma(self, word: Value, amounts: Amounts, small: bool = False) -> Value:
        rotate, shift = (rotr32, shr32) if self.bits == 32 else (rotr, shr)
        partial = xor(rotate(word, amounts[0]), rotate(word, amounts[1]))
        return xor(partial, (shift if small else rotate)(word, amounts[2]))

    def advance(self, state: Sequence[Value], block: Sequence[Value]) -> list[Value]:
        """The working variables after the last round."""
        total = functools.partial(add, bits=self.bits)
        w = list(block)
        a, b, c, d, e, f, g, h = state
        b_xor_c = xor(b, c)
        for t, k in enumerate(root_fractions(3, self.rounds, self.bits)):
            # Expanding first makes this round the last reader of w[t]; see split_sums.
            if len(w) < self.rounds:
                sigma0 = self._sigma(w[t + 1], self.small_sigma0, small=True)
                sigma1 = self._sigma(w[t + 14], self.small_sigma1, small=True)
                w.append(total(w[t], w[t + 9], sigma0, sigma1))
            sigma = self._sigma(e, self.big_sigma1)
            if w[t].block < e.block:
                # w[t] merges with k, which leaves a place in the sum for Ch's two halves.
                choice = [and_(e, f), and_not(g, e)]
            else:
                choice = [xor(and_(xor(f, g), e), g)]
            t1 = total(h, sigma, *choice, w[t], const(k))
            h, g, f, e = g, f, e, total(d, t1)
            a_xor_b = xor(a, b)
            majority = xor(and_(b_xor_c, a_xor_b), b)
            d, c, b, a = c, b, a, total(t1, self._sigma(a, self.big_sigma0), majority)
            b_xor_c = a_xor_b
        return [a, b, c, d, e, f, g, h]

    def feed_forward(self, state: Sequence[Value], working: Sequence[Value]) -> list[Value]:
        return [add(old, new, bits=self.bits) for old, new in zip(state, working, strict=True)]

    def finish(self, state: list[Value], words: list[Value], size: int) -> list[Value]:
        """The hash of `size` bytes in all. `words` are the last of them, and the 0x80 after."""
        words = words + [ZERO] * (-(len(words) + 2) % 16) + [ZERO, const(8 * size)]
        for start in range(0, len(words), 16):
            state = self.feed_forward(state, self.advance(state, words[start : start + 16]))
        return state

    def decode(self, doublewords: Sequence[Value]) -> list[Value]:
        """Big-endian words from what `ld` gives."""
        swapped = [instruction("rev8", doubleword) for doubleword in doublewords]
        if self.bits == 64:
            return swapped
        return [word for pair in swapped for word in (shr(pair, 32), pair)]

    def encode(self, words: Sequence[Value]) -> list[Value]:
        pairs = words if self.bits == 64 else map(join32, words[1::2], words[::2])
        return [instruction("rev8", pair) for pair in pairs]

    def load(self, pointer: Value, count: int) -> list[Value]:
        return self.decode(load_words(pointer, count * self.bits // 64))


SHA256 = Sha2(32, 64, (2, 13, 22), (6, 11, 25), (7, 18, 3), (17, 19, 10))
SHA512 = Sha2(64, 80, (28, 34, 39), (14, 18, 41), (1, 8, 7), (19, 61, 6))


def _splice(sha: Sha2, address: list[Value], data: Sequence[Value]) -> list[Value]:
    """ADRSc || data || 0x80 as words. ADRSc ends two bytes before the end of its last word."""
    shift = shr32 if sha.bits == 32 else shr
    *words, tail = address
    for word in data:
        words.append(xor(tail, shift(word, sha.bits - 16)))
        tail = shl(word, 16)
    return [*words, xor(tail, const(0x8000))]


def _address(sha: Sha2, pointer: Value) -> list[Value]:
    *words, last = sha.load(pointer, 24 * 8 // sha.bits)
    return [*words, shl(shr(last, 16), 16)]


def _seeded_state(sha: Sha2, context: Value, n: int) -> list[Value]:
    """In spx_ctx two seeds come first, then SHA-256's 40 bytes of state, then SHA-512's."""
    start = 2 * n + (40 if sha is SHA512 else 0)
    return sha.decode([load(context, start + i) for i in range(0, sha.bits, 8)])


def chains(name: str, n: int, robust: bool) -> str:
    """F = SHA-256(PK.seed || zeros || ADRSc || M), resumed after the first block.

    Robust: M is XORed with SHA-256(PK.seed || ADRSc || 0x00000000), MGF1's first block.
    """
    sha = SHA256

    def f(step: ChainStep) -> list[Value]:
        # Bytes 17 and 21 of ADRSc count chains and steps.
        address = _address(sha, step.address)
        address[4] = xor(address[4], shl(step.chain, 16))
        address[5] = xor(address[5], shl(step.position, 16))

        data = step.node
        if robust:
            words = sha.load(step.context, len(data)) + _splice(sha, address, [ZERO])
            mask = sha.finish(list(map(const, sha.initial_state())), words, n + ADDRESS_SIZE + 4)
            data = list(map(xor, data, mask))
        state = _seeded_state(sha, step.context, n)
        return sha.finish(state, _splice(sha, address, data), 64 + ADDRESS_SIZE + n)[: len(data)]

    return chains_kernel(name, ChainHash(n, f, sha.decode, sha.encode))


def simple_node(name: str, n: int) -> str:
    """H of the simple sets: like F, on two nodes, and with SHA-512 for n above 16."""
    sha = SHA256 if n == 16 else SHA512
    count = 8 * n // sha.bits
    out, left, right, context, address = arguments = inputs(5)
    words = _splice(sha, _address(sha, address), sha.load(left, count) + sha.load(right, count))
    size = 2 * sha.bits + ADDRESS_SIZE + 2 * n
    parent = sha.finish(_seeded_state(sha, context, n), words, size)[:count]
    return kernel(name, [Block(arguments)], store_words(out, sha.encode(parent)))


def compression(name: str, sha: Sha2) -> str:
    out, state, block = arguments = inputs(3)
    working = sha.advance(sha.load(state, 8), sha.load(block, 16))
    result = sha.feed_forward(sha.load(state, 8), working)
    initial = b"".join(word.to_bytes(sha.bits // 8, "big") for word in sha.initial_state())
    code = kernel(name, [Block(arguments)], store_words(out, sha.encode(result)))
    return code + table(f"{name}_iv", ".byte", initial)
