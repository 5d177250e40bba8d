"""Finds the checks in a C file, through clang's syntax tree, and the ways to break each."""

import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Node = dict[str, Any]

# Which child is the condition.
CONDITION = {"IfStmt": 0, "ConditionalOperator": 0, "WhileStmt": 0, "ForStmt": 2}
LOOPS = ("WhileStmt", "ForStmt")
OFF_BY_ONE = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
STATUS_TYPES = ("lock_status", "int")
COMPARISONS = ("==", "!=", *OFF_BY_ONE)


@dataclass(frozen=True)
class Mutant:
    file: Path
    line: int
    function: str
    start: int
    end: int
    original: str
    change: str
    replacement: str

    def apply(self, source: str) -> str:
        return source[: self.start] + self.replacement + source[self.end :]

    def __str__(self) -> str:
        return f"{self.file}: {self.function}: {' '.join(self.original.split())} -> {self.change}"


def _span(node: Node) -> tuple[int, int]:
    first, last = (place.get("expansionLoc", place) for place in node["range"].values())
    return first["offset"], last["offset"] + last["tokLen"]


def _is_logical(node: Node) -> bool:
    return node.get("opcode") in ("&&", "||")


def _changes(node: Node, source: str, parent: str, is_condition: bool) -> Iterator[tuple[str, str]]:
    start, end = _span(node)
    text = source[start:end]
    operator = node.get("opcode")
    if (is_condition or operator in COMPARISONS) and not _is_logical(node):
        # The comma keeps what the check does, and drops its answer.
        yield "false", f"(({text}), 0)"
        yield "inverted", f"(!({text}))"
        if parent not in LOOPS:
            yield "true", f"(({text}), 1)"
    if operator in OFF_BY_ONE:
        left, right = (source[slice(*_span(side))] for side in node["inner"])
        yield OFF_BY_ONE[operator], f"{left} {OFF_BY_ONE[operator]} {right}"
    returns_status = node["kind"] == "CallExpr" and node["type"]["qualType"] in STATUS_TYPES
    if returns_status and parent != "CompoundStmt":
        yield "ignored", f"(({text}), 0)"


def _mutants(node: Node, file: Path, function: str, source: str) -> Iterator[Mutant]:
    for index, child in enumerate(node.get("inner", [])):
        # A part that the source leaves out has no place.
        if not child.get("range", {}).get("begin"):
            continue
        start, end = _span(child)
        is_condition = _is_logical(node) or CONDITION.get(node["kind"]) == index
        for change, replacement in _changes(child, source, node["kind"], is_condition):
            line = source.count("\n", 0, start) + 1
            yield Mutant(file, line, function, start, end, source[start:end], change, replacement)
        yield from _mutants(child, file, function, source)


def find_mutants(file: Path, compiled_in: Path, flags: list[str]) -> list[Mutant]:
    dump = ["clang-19", "-fsyntax-only", "-Xclang", "-ast-dump=json", *flags, compiled_in]
    current = ""

    def name_the_file(node: Node) -> Node:
        """The dump names a file only where it differs from that of the place before."""
        nonlocal current
        if "offset" in node:
            current = node.setdefault("file", current)
        return node

    tree = json.loads(subprocess.check_output(dump), object_hook=name_the_file)
    source = file.read_text()
    return [
        mutant
        for node in tree["inner"]
        if node["kind"] == "FunctionDecl" and node["loc"].get("file") == str(file)
        for mutant in _mutants(node, file, node["name"], source)
    ]
