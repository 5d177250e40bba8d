"""Building the engine's tests with mutants in them."""

import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ENGINE = "crates/wallet/src/payment"
LIBRARY = Path("crates/wallet/src/lib.rs")
BUILD = ["cargo", "test", "--locked", "--no-run", "--lib", "--test=engine", "--message-format=json"]

# With no mutant chosen, it tells which tests reach each.
SWITCH = """
fn is_mutant(number: usize) -> bool {
    use std::{cell::RefCell, collections::HashSet, sync::LazyLock};
    static CHOSEN: LazyLock<Option<usize>> =
        LazyLock::new(|| std::env::var("MUTANT").ok()?.parse().ok());
    thread_local!(static SEEN: RefCell<HashSet<usize>> = RefCell::default());
    if CHOSEN.is_none() && SEEN.with_borrow_mut(|seen| seen.insert(number)) {
        eprintln!("reached {number} in {}", std::thread::current().name().unwrap());
    }
    *CHOSEN == Some(number)
}
"""


@dataclass
class Mutant:
    number: int
    name: str
    file: Path
    # Offsets in the file: of its function's body with the braces, and of what it replaces.
    body: tuple
    span: tuple
    replacement: str
    # Two copies of a body cannot both have a function's one opaque return type.
    can_be_compiled_in: bool

    @property
    def short_name(self) -> str:
        """Without the line and the column, which change with every edit."""
        return re.sub(r"^.*?(\w+\.rs):\d+:\d+", r"\1", self.name)

    def applied_to(self, source: str, start: int, end: int) -> str:
        return source[start : self.span[0]] + self.replacement + source[self.span[1] : end]


def list_mutants(program: str) -> list[Mutant]:
    command = [program, "mutants", "--list", "--json", "--workspace", f"--file={ENGINE}/*"]
    listed = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return [parse(number, it) for number, it in enumerate(listed)]


def parse(number: int, listed: dict) -> Mutant:
    file = Path(listed["file"])
    source = file.read_text()
    lines = source.splitlines(keepends=True)

    def offsets(span: dict) -> tuple:
        ends = span["start"], span["end"]
        return tuple(sum(map(len, lines[: it["line"] - 1])) + it["column"] - 1 for it in ends)

    span, function = offsets(listed["span"]), listed["function"]
    body, is_plain = span, False
    if function:
        start, end = offsets(function["span"])
        name = re.compile(r"\bfn \w+[<(]").search(source, start).end()
        body = source.index("{", name), end
        is_plain = not function["return_type"].startswith("-> impl")
    replacement = listed["replacement"]
    return Mutant(number, listed["name"], file, body, span, replacement, is_plain)


class Tree:
    def __init__(self, mutants: list[Mutant]) -> None:
        self.sources = {it.file: it.file.read_text() for it in mutants}
        LIBRARY.write_text(LIBRARY.read_text() + SWITCH)

    def build_with_all(self, mutants: list[Mutant]) -> tuple[list[Mutant], list[str]]:
        """Leaves out those that do not compile. Returns the others, and the test programs."""
        while True:
            owners = {file: self.write(file, mutants) for file in self.sources}
            programs, errors = build()
            if programs:
                return mutants, programs
            faulty = {owners.get(file, {}).get(line) for file, line in errors} - {None}
            if not faulty:
                sys.exit(f"the build fails outside the mutants: {errors}")
            mutants = [it for it in mutants if it.number not in faulty]

    def write(self, file: Path, mutants: list[Mutant]) -> dict[int, int]:
        """Starts each function with a mutated body for each mutant. Returns each line's mutant."""
        source, text, done, owners = self.sources[file], "", 0, {}
        for mutant in sorted((it for it in mutants if it.file == file), key=lambda it: it.body):
            start, end = mutant.body
            text += source[done : start + 1] + "\n"
            done = start + 1
            first = text.count("\n") + 1
            body = mutant.applied_to(source, start, end)
            text += f"if crate::is_mutant({mutant.number}) {{ return {body}; }}\n"
            owners.update(dict.fromkeys(range(first, text.count("\n") + 1), mutant.number))
        file.write_text(text + source[done:])
        return owners

    def build_with_only(self, mutant: Mutant) -> list[str]:
        """The test programs, or none if it does not compile."""
        for file, source in self.sources.items():
            text = mutant.applied_to(source, 0, len(source)) if file == mutant.file else source
            if file.read_text() != text:
                file.write_text(text)
        return build()[0]


def build() -> tuple[list[str], list[tuple[Path, int]]]:
    """The wallet's test programs, or else the file and line of each error."""
    run = subprocess.run(BUILD, capture_output=True, text=True)
    programs, errors = [], []
    for message in map(json.loads, run.stdout.splitlines()):
        if message.get("executable") and "crates/wallet/" in message["target"]["src_path"]:
            programs.append(message["executable"])
        if message["reason"] == "compiler-message" and message["message"]["level"] == "error":
            for span in filter(lambda it: it["is_primary"], message["message"]["spans"]):
                while span["expansion"]:
                    span = span["expansion"]["span"]
                errors.append((Path(span["file_name"]), span["line_start"]))
    return (programs if run.returncode == 0 else []), errors
