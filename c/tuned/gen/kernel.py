"""Whole kernels: their blocks, their stack frame and the calling convention."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from block import BlockWriter, Frame
from registers import CALLEE_SAVED, LINK, REGISTERS
from values import (
    Value,
    add,
    and_,
    const,
    inputs,
    instruction,
    load,
    load_words,
    shl,
    store_words,
    xor,
)

# For each subroutine made so far, the registers that hold its results.
_results: dict[str, list[str]] = {}


@dataclass
class Block:
    """Gets `inputs` in the first registers, leaves `outputs` there and runs `branch`."""

    inputs: Sequence[Value]
    outputs: Sequence[Value] = ()
    label: str = ""
    branch: str = ""


def _schedule(blocks: Sequence[Block], stores: Iterable[Value]) -> tuple[Frame, list[list[Value]]]:
    """Lists each block's steps, without those on which no output or store depends."""
    needed: set[Value] = set()
    shared: set[Value] = set()
    pending = [(store, store.block) for store in stores]
    pending += [(value, index) for index, block in enumerate(blocks) for value in block.outputs]
    while pending:
        value, reader = pending.pop()
        if value.block < reader:
            shared.add(value)
        if value not in needed:
            needed.add(value)
            pending += [(arg, value.block) for arg in value.args]
    steps = sorted(
        (value for value in needed if value.op not in ("const", "input")),
        key=lambda value: value.serial,
    )
    by_block = [[step for step in steps if step.block == index] for index in range(len(blocks))]
    return Frame(shared, _results), by_block


def _function(name: str, frame: Frame, lines: Iterable[str]) -> str:
    pool = [f".L{number:x}: .dword {number:#x}" for number in sorted(frame.constants)]
    return "\n".join(
        [
            # The linker keeps one copy of each constant, within reach of x0.
            '.section .kernel_constants, "aM", @progbits, 8',
            ".balign 8",
            *pool,
            f'.section .text.{name}, "ax", @progbits',
            ".balign 2",
            f".globl {name}",
            f".type {name}, @function",
            f"{name}:",
            *(f"  {line}" for line in lines),
            f".size {name}, . - {name}\n",
        ]
    )


def kernel(name: str, blocks: Sequence[Block], stores: Iterable[Value]) -> str:
    """A C function whose arguments are the inputs of the first block."""
    frame, steps = _schedule(blocks, stores)
    body: list[str] = []
    for block, block_steps in zip(blocks, steps, strict=True):
        writer = BlockWriter(frame, block_steps, block.outputs)
        writer.write(block.inputs)
        body += filter(None, [block.label, *writer.lines, block.branch])

    borrowed = [register for register in CALLEE_SAVED if register in frame.written]
    homes = {register: 8 * i for i, register in enumerate(borrowed, len(frame.slots) + 1)}
    size = (len(frame.slots) + len(borrowed) + 2) // 2 * 16
    lines = [
        f"addi sp, sp, -{size}",
        *(f"sd {register}, {offset}(sp)" for register, offset in homes.items()),
        *body,
        *(f"ld {register}, {offset}(sp)" for register, offset in homes.items()),
        f"addi sp, sp, {size}",
        "ret",
    ]
    return _function(name, frame, lines)


class Subroutine:
    """Code that kernels share, with all its words in registers. C cannot call it."""

    def __init__(self, name: str, width: int, body: Callable[[list[Value]], list[Value]]) -> None:
        arguments = inputs(width)
        results = body(arguments)
        frame, (steps,) = _schedule([Block(arguments, results)], [])
        # The callers take the results wherever they end up.
        writer = BlockWriter(frame, steps, results, in_order=False)
        writer.write(arguments)
        if frame.slots:
            raise ValueError(f"{name} does not fit in the registers")
        _results[name] = [writer.register_of[value] for value in results]
        spare = next(register for register in REGISTERS if register not in _results[name])
        lines = [f"sd {LINK}, 0(sp)", *writer.lines, f"ld {spare}, 0(sp)", f"jr {spare}"]
        self.name = name
        self.assembly = _function(name, frame, lines)

    def __call__(self, arguments: Sequence[Value]) -> list[Value]:
        call = instruction("call", *arguments, symbol=self.name)
        return [instruction("result", call, imm=i, symbol=self.name) for i in range(len(arguments))]


@dataclass
class ChainStep:
    """What F is applied to: two pointers, two numbers for the address, and the node."""

    context: Value
    address: Value
    chain: Value
    position: Value
    node: list[Value]

    def count_in(self, address: Sequence[Value]) -> list[Value]:
        """Puts the two numbers into bytes 27 and 31 of an uncompressed address."""
        return [*address[:3], xor(address[3], shl(self.chain, 24), shl(self.position, 56))]


@dataclass
class ChainHash:
    """F, on nodes in the form that it likes best, and the way to and from that form."""

    n: int
    step: Callable[[ChainStep], list[Value]]
    decode: Callable[[list[Value]], list[Value]] = list
    encode: Callable[[list[Value]], list[Value]] = list


def chains_kernel(name: str, hash_: ChainHash, w: int = 16) -> str:
    """tuned_chains of backend.h: a loop over the steps inside a loop over the chains."""
    out, in_, context, address, starts, count = arguments = inputs(6)
    end = const(w - 1)

    chain, offset = chain_inputs = inputs(2, block=1)
    start = load(instruction("sh2add", chain, starts), op="lwu")
    source = add(in_, offset)
    first = hash_.decode([load(source, i) for i in range(0, hash_.n, 8)])

    position, _, *node = step_inputs = inputs(2 + len(first), block=2)
    following = hash_.step(ChainStep(context, address, chain, position, node))

    _, _, *last = last_inputs = inputs(2 + len(first), block=3)
    stores = store_words(add(out, offset), hash_.encode(last))

    blocks = [
        Block(arguments, [const(0), const(0)]),
        Block(chain_inputs, [start, end, *first], "1:", "beq a0, a1, 3f"),
        Block(step_inputs, [add(position, const(1)), end, *following], "2:", "bne a0, a1, 2b"),
        Block(
            last_inputs,
            [add(chain, const(1)), add(offset, const(hash_.n)), count],
            "3:",
            "bne a0, a2, 1b",
        ),
    ]
    return kernel(name, blocks, stores)


@dataclass
class PathStep:
    """What H is applied to: two pointers, two numbers for the address, and the two children."""

    context: Value
    address: Value
    height: Value
    index: Value
    children: list[Value]


def path_kernel(
    name: str,
    n: int,
    step: Callable[[PathStep], list[Value]],
    reorder: Callable[[Value], Value] = lambda word: word,
) -> str:
    """tuned_path of backend.h: a loop over the heights.

    `reorder` maps 8 bytes of a node to the form that `step` likes best, and is its own inverse.
    """
    pointer, siblings, context, address, index, top = arguments = inputs(6)
    first = list(map(reorder, load_words(pointer, n // 8)))

    below, _, *node = step_inputs = inputs(2 + len(first), block=1)
    height = add(below, const(1))
    sibling = list(map(reorder, load_words(add(siblings, shl(below, n.bit_length() - 1)), n // 8)))
    # All ones if the node is a right child, and then the two change places.
    is_right = instruction("neg", instruction("bext", index, below))
    swap = [and_(difference, is_right) for difference in map(xor, node, sibling)]
    children = [*map(xor, node, swap), *map(xor, sibling, swap)]
    parent = step(PathStep(context, address, height, instruction("srl", index, height), children))

    _, _, *last = last_inputs = inputs(2 + len(first), block=2)
    stores = store_words(pointer, list(map(reorder, last)))

    blocks = [
        Block(arguments, [const(0), top, *first]),
        Block(step_inputs, [height, top, *parent], "1:", "bne a0, a1, 1b"),
        Block(last_inputs),
    ]
    return kernel(name, blocks, stores)


def table(name: str, directive: str, numbers: Iterable[int]) -> str:
    rows = "".join(f"  {directive} {number:#x}\n" for number in numbers)
    return f'.section .rodata.{name}, "a", @progbits\n.balign 8\n.globl {name}\n{name}:\n{rows}'
