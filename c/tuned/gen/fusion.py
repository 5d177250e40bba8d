"""Adds three words in one cycle, where two `add` instructions would take two.

CKB-VM's decoder recognises the five instructions of an add-with-carry and runs them as one
operation, which it calls macro-op fusion. Nobody here wants the carries, but the sum comes with
them. We call that sequence `add3`. Its price is that it overwrites all three of its operands, so
it can only take values that nothing will read again.
"""

from collections.abc import Sequence

from values import Value, instruction


def add3(total: str, second: str, third: str) -> list[str]:
    """`total += second + third`, on registers. The VM fuses only this exact pattern."""
    return [
        f"add {total}, {total}, {second}",
        f"sltu {second}, {total}, {second}",
        f"add {total}, {total}, {third}",
        f"sltu {third}, {total}, {third}",
        f"or {second}, {second}, {third}",
    ]


def split_sums(steps: Sequence[Value], outputs: Sequence[Value]) -> list[Value]:
    """The steps of a block, with each `sum` of any length rewritten as `add` and `add3` steps."""
    last_reader = {arg: step for step in steps for arg in step.args}

    def may_overwrite(term: Value, step: Value) -> bool:
        return last_reader[term] is step and term not in outputs and step.args.count(term) == 1

    rewritten: list[Value] = []
    for step in steps:
        if step.op == "sum":
            expendable = [term for term in step.args if may_overwrite(term, step)]
            rewritten += _partial_sums(step, expendable)
        rewritten.append(step)
    return rewritten


def _partial_sums(total: Value, expendable: Sequence[Value]) -> list[Value]:
    """Turns `total` into the last addition of its terms, and returns the additions before it."""
    partials: list[Value] = []
    # Terms that must survive go first, through plain adds. A partial sum is always expendable.
    terms = [term for term in total.args if term not in expendable] + list(expendable)
    while True:
        fuses = len(terms) >= 3 and all(t in expendable or t in partials for t in terms[:3])
        op, count = ("add3", 3) if fuses else ("add", 2)
        if len(terms) == count:
            # Later steps refer to this very value, so it is changed in place.
            total.op, total.args = op, tuple(terms)
            return partials
        partials.append(instruction(op, *terms[:count]))
        terms = [partials[-1], *terms[count:]]
