"""SHA-256 and SHA-512 (FIPS 180-4), and the SPHINCS+ functions F and H on them.

The names a to h, W, K, T1, Ch, Maj and the sigmas are the standard's. Two things make the rounds
cheaper than a compiler's, and explain where they depart from the standard's order:

- Three terms are added in one cycle if nothing reads them again (`fusion.py`). A sum of three
  terms takes one cycle, and a sum of four or five takes two.
- What a loop does not change is computed before that loop (`values.py`). In F that is all of
  the hashed block but two counters and the node.

Values are computed in the order in which this file makes them, so reordering lines changes a lock.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from kernel import Block, ChainHash, ChainStep, PathStep, chains_kernel, kernel, path_kernel, table
from values import (
    ZERO,
    Value,
    add,
    and_,
    and_not,
    const,
    inputs,
    join32,
    load,
    load_words,
    reverse_bytes,
    rotr,
    rotr32,
    shl,
    shr,
    shr32,
    store_words,
    xor,
)

Amounts = tuple[int, int, int]

BLOCK_WORDS = 16
# The bytes of ADRSc, the compressed address that tells each hash in a key from all others.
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
    """One of the two functions: its word size, its rounds and how far each sigma rotates."""

    bits: int
    rounds: int
    big_sigma0: Amounts
    big_sigma1: Amounts
    # The last amount of these two is a shift.
    small_sigma0: Amounts
    small_sigma1: Amounts

    @property
    def block_size(self) -> int:
        return BLOCK_WORDS * self.bits // 8

    def initial_state(self) -> list[int]:
        return root_fractions(2, 8, self.bits)

    def _sum(self, *terms: Value) -> Value:
        return add(*terms, bits=self.bits)

    def _sigma(self, word: Value, amounts: Amounts, small: bool = False) -> Value:
        rotate, shift = (rotr32, shr32) if self.bits == 32 else (rotr, shr)
        partial = xor(rotate(word, amounts[0]), rotate(word, amounts[1]))
        return xor(partial, (shift if small else rotate)(word, amounts[2]))

    def _next_word(self, w: Sequence[Value]) -> Value:
        """W[t] = W[t-16] + W[t-7] + sigma0(W[t-15]) + sigma1(W[t-2]), where `w` ends at t-1."""
        sigma0 = self._sigma(w[-15], self.small_sigma0, small=True)
        sigma1 = self._sigma(w[-2], self.small_sigma1, small=True)
        return self._sum(w[-16], w[-7], sigma0, sigma1)

    def _t1(self, e: Value, f: Value, g: Value, h: Value, word: Value, k: int) -> Value:
        """T1 = h + Sigma1(e) + Ch(e, f, g) + W + K, as five terms, which take two cycles."""
        sigma1 = self._sigma(e, self.big_sigma1)
        word_is_known_earlier = word.block < e.block
        if word_is_known_earlier:
            # W + K is added ahead of time and is one term, so Ch may be two. Its halves share
            # no bit, so adding them is the same as XORing them, and that XOR is saved.
            return self._sum(h, sigma1, and_(e, f), and_not(g, e), word, const(k))
        ch = xor(and_(xor(f, g), e), g)
        return self._sum(h, sigma1, ch, word, const(k))

    def run_rounds(self, state: Sequence[Value], block: Sequence[Value]) -> list[Value]:
        """The working variables after the last round."""
        w = list(block)
        a, b, c, d, e, f, g, h = state
        b_xor_c = xor(b, c)
        for t, k in enumerate(root_fractions(3, self.rounds, self.bits)):
            # W[t+16] reads W[t] too. Making it now leaves T1 as the last reader of W[t],
            # so that T1's sum can be fused.
            if len(w) < self.rounds:
                w.append(self._next_word(w))
            t1 = self._t1(e, f, g, h, w[t], k)
            new_e = self._sum(d, t1)

            # Maj(a, b, c) = ((a ^ b) & (b ^ c)) ^ b, and this a ^ b is the next round's b ^ c.
            a_xor_b = xor(a, b)
            maj = xor(and_(b_xor_c, a_xor_b), b)
            b_xor_c = a_xor_b
            # This comes after new_e so that it is the last reader of T1, and is fused too.
            new_a = self._sum(t1, self._sigma(a, self.big_sigma0), maj)

            a, b, c, d, e, f, g, h = new_a, a, b, c, new_e, e, f, g
        return [a, b, c, d, e, f, g, h]

    def feed_forward(self, state: Sequence[Value], working: Sequence[Value]) -> list[Value]:
        return [self._sum(old, new) for old, new in zip(state, working, strict=True)]

    def finish(self, state: list[Value], words: list[Value], size: int) -> list[Value]:
        """The hash of a message of `size` bytes, resumed from `state`.

        `words` are the bytes that are not hashed yet, and the padding's first byte, 0x80.
        """
        length = [ZERO, const(8 * size)]
        zeros = [ZERO] * (-(len(words) + len(length)) % BLOCK_WORDS)
        padded = words + zeros + length
        for start in range(0, len(padded), BLOCK_WORDS):
            block = padded[start : start + BLOCK_WORDS]
            state = self.feed_forward(state, self.run_rounds(state, block))
        return state

    def decode(self, doublewords: Sequence[Value]) -> list[Value]:
        """Big-endian words from what `ld` gives."""
        swapped = list(map(reverse_bytes, doublewords))
        if self.bits == 64:
            return swapped
        return [word for pair in swapped for word in (shr(pair, 32), pair)]

    def encode(self, words: Sequence[Value]) -> list[Value]:
        pairs = words if self.bits == 64 else map(join32, words[1::2], words[::2])
        return list(map(reverse_bytes, pairs))

    def load(self, pointer: Value, count: int) -> list[Value]:
        return self.decode(load_words(pointer, count * self.bits // 64))


SHA256 = Sha2(32, 64, (2, 13, 22), (6, 11, 25), (7, 18, 3), (17, 19, 10))
SHA512 = Sha2(64, 80, (28, 34, 39), (14, 18, 41), (1, 8, 7), (19, 61, 6))


def _after_address(sha: Sha2, address: list[Value], data: Sequence[Value]) -> list[Value]:
    """ADRSc || data || 0x80, as words.

    ADRSc ends two bytes short of a word. So each word of `data` gives its first two bytes to
    the word before, and the rest of it moves up.
    """
    shift_right = shr32 if sha.bits == 32 else shr
    *words, unfinished = address
    for word in data:
        words.append(xor(unfinished, shift_right(word, sha.bits - 16)))
        unfinished = shl(word, 16)
    return [*words, xor(unfinished, const(0x8000))]


def _load_address(sha: Sha2, pointer: Value) -> list[Value]:
    """ADRSc as words, with the two bytes past its end cleared."""
    *words, last = sha.load(pointer, (ADDRESS_SIZE + 2) * 8 // sha.bits)
    return [*words, shl(shr(last, 16), 16)]


def _seeded_state(sha: Sha2, context: Value, n: int) -> list[Value]:
    """The state after the first block, PK.seed || zeros, which is the same for a whole key.

    Upstream's spx_ctx has two seeds, then SHA-256's 40 bytes of state, then SHA-512's.
    """
    start = 2 * n + (40 if sha is SHA512 else 0)
    return sha.decode([load(context, start + i) for i in range(0, sha.bits, 8)])


def chains(name: str, n: int, robust: bool, w: int = 16) -> str:
    """F = SHA-256(PK.seed || zeros || ADRSc || M), resumed after the first block.

    Robust: M is XORed with SHA-256(PK.seed || ADRSc || 0x00000000), MGF1's first block.
    """
    sha = SHA256

    def f(step: ChainStep) -> list[Value]:
        # Bytes 17 and 21 of ADRSc count chains and steps.
        address = _load_address(sha, step.address)
        address[4] = xor(address[4], shl(step.chain, 16))
        address[5] = xor(address[5], shl(step.position, 16))

        data = step.node
        if robust:
            words = sha.load(step.context, len(data)) + _after_address(sha, address, [ZERO])
            mask = sha.finish(list(map(const, sha.initial_state())), words, n + ADDRESS_SIZE + 4)
            data = list(map(xor, data, mask))
        state = _seeded_state(sha, step.context, n)
        words = _after_address(sha, address, data)
        return sha.finish(state, words, sha.block_size + ADDRESS_SIZE + n)[: len(data)]

    return chains_kernel(name, ChainHash(n, f, sha.decode, sha.encode), w)


def simple_node(name: str, n: int) -> str:
    """H of the simple sets: like F, on two nodes, and with SHA-512 for n above 16."""
    sha = SHA256 if n == 16 else SHA512
    node_words = 8 * n // sha.bits
    out, left, right, context, address = arguments = inputs(5)
    address_words = _load_address(sha, address)
    children = sha.load(left, node_words) + sha.load(right, node_words)
    words = _after_address(sha, address_words, children)
    size = sha.block_size + ADDRESS_SIZE + 2 * n
    parent = sha.finish(_seeded_state(sha, context, n), words, size)[:node_words]
    return kernel(name, [Block(arguments)], store_words(out, sha.encode(parent)))


def simple_path(name: str) -> str:
    """H of the simple sets with n = 16, up a tree.

    Nodes stay big-endian doublewords, like SHA-512's words, until they are in their places.
    That halves the work of swapping and shifting them.
    """
    sha, n = SHA256, 16

    def h(step: PathStep) -> list[Value]:
        # Byte 17 of ADRSc is the height, and bytes 18 to 21 are the index.
        *address, last = SHA512.load(step.address, 3)
        address.append(xor(shl(shr(last, 56), 56), shl(step.height, 48), shl(step.index, 16)))
        pairs = _after_address(SHA512, address, step.children)
        words = [word for pair in pairs for word in (shr(pair, 32), pair)]
        size = sha.block_size + ADDRESS_SIZE + 2 * n
        a, b, c, d, *_ = sha.finish(_seeded_state(sha, step.context, n), words, size)
        return [join32(b, a), join32(d, c)]

    return path_kernel(name, n, h, reverse_bytes)


def compression(name: str, sha: Sha2) -> str:
    """One block of any message, and the table of the initial state."""
    out, state, block = arguments = inputs(3)
    working = sha.run_rounds(sha.load(state, 8), sha.load(block, BLOCK_WORDS))
    # Loading the state again is cheaper than keeping it through the rounds.
    result = sha.feed_forward(sha.load(state, 8), working)
    initial = b"".join(word.to_bytes(sha.bits // 8, "big") for word in sha.initial_state())
    code = kernel(name, [Block(arguments)], store_words(out, sha.encode(result)))
    return code + table(f"{name}_iv", ".byte", initial)
