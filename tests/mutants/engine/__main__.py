"""Runs every mutant that cargo-mutants makes of the payment engine against its quick tests.

    python3 tests/mutants/engine CARGO_MUTANTS TREE [REGEX]

TREE is a copy of the workspace, and is edited. Building the crate anew for each mutant takes hours,
so they are all compiled in at once, and an environment variable chooses one.
"""

import os
import re
import subprocess
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from program import Mutant, Tree, list_mutants

EXPLAINED = Path(__file__).with_name("equivalent.txt").resolve()
TIMEOUT_SECONDS = 120


def first_failure(programs: list[str], tests: list[str], mutant: int | None = None) -> str | None:
    """The name of a test that fails or hangs, or None."""
    environment = {**os.environ, "RUSTC_BOOTSTRAP": "1", "MUTANT": str(mutant)}
    for program in programs if tests else []:
        command = [program, "-Zunstable-options", "--fail-fast", "--test-threads=1", "--exact"]
        try:
            run = subprocess.run(
                command + tests, env=environment, capture_output=True, timeout=TIMEOUT_SECONDS
            )
        except subprocess.TimeoutExpired:
            return "a timeout"
        if run.returncode != 0:
            failed = re.search(r"^test (\S+) \.\.\. FAILED", run.stdout.decode(), re.M)
            return failed[1] if failed else "a crash"
    return None


def tests_by_mutant(programs: list[str]) -> dict[int, list[str]]:
    """Which tests reach each mutant's function. All of them must pass."""
    reached = defaultdict(list)
    for program in programs:
        run = subprocess.run(
            [program, "--nocapture", "--test-threads=2"], capture_output=True, text=True
        )
        if run.returncode != 0:
            sys.exit(f"the tests fail with no mutant:\n{run.stdout}")
        for number, test in re.findall(r"reached (\d+) in (\S+)\n", run.stderr):
            reached[int(number)].append(test)
    return reached


def survivors_among(
    mutants: list[Mutant], programs: list[str], reached: dict[int, list[str]]
) -> list[Mutant]:
    """The mutants are of one function, so the tests that killed one are tried first on the next."""
    killers, survivors = [], []
    for mutant in mutants:
        tests = reached[mutant.number]
        others = [test for test in tests if test not in killers]
        killer = first_failure(programs, killers, mutant.number) or first_failure(
            programs, others, mutant.number
        )
        if killer is None:
            print(f"survived: {mutant.name}", flush=True)
            survivors.append(mutant)
        elif killer in others:
            killers.append(killer)
    return survivors


def main() -> None:
    program, folder, *pattern = sys.argv[1:]
    os.chdir(folder)
    mutants = list_mutants(program)
    mutants = [it for it in mutants if re.search("".join(pattern), it.name)]
    tree = Tree(mutants)
    viable, programs = tree.build_with_all([it for it in mutants if it.can_be_compiled_in])
    reached = tests_by_mutant(programs)
    every_test = sorted({test for tests in reached.values() for test in tests})
    by_function = defaultdict(list)
    for mutant in viable:
        by_function[mutant.file, mutant.body].append(mutant)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = pool.map(lambda it: survivors_among(it, programs, reached), by_function.values())
        survivors = [mutant for some in found for mutant in some]

    for mutant in (it for it in mutants if not it.can_be_compiled_in):
        if programs := tree.build_with_only(mutant):
            viable.append(mutant)
            if first_failure(programs, every_test) is None:
                print(f"survived: {mutant.name}", flush=True)
                survivors.append(mutant)

    lines = EXPLAINED.read_text().splitlines()
    explained = Counter(line for line in lines if line and not line.startswith("#"))
    unexplained = Counter(it.short_name for it in survivors) - explained
    print(f"{len(mutants)} mutants, of which {len(viable)} compile and {len(survivors)} survive")
    if unexplained:
        sys.exit("\n".join([f"these are not in {EXPLAINED.name}:", *unexplained.elements()]))


main()
