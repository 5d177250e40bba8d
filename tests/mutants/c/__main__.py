"""Breaks each check of the locks' C in turn, in a copy, and runs the tests of `tests/locks/`.

Arguments: a regular expression that the mutants' names must match, then the compiler's flags.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from checks import Mutant, find_mutants

DEFAULT_SET = "sphincs-shake-128f-simple"
LIMITED_USE_SET = "slh-dsa-shake-128-24"
# The thin layer under the sanitizers. These are make targets, and the other tests are in Rust.
HOST_TEST = "test-host-slh-dsa-sha2-128f"
LIMITED_USE_HOST_TEST = f"test-host-{LIMITED_USE_SET}"
HOST_TESTS = {HOST_TEST, LIMITED_USE_HOST_TEST}
LIMITED_USE_FILE = "c/limited-use.c"
DELEGATE_FILE = "c/ckb-delegate-lock.c"


@dataclass
class Area:
    files: list[str]
    programs: list[str]
    tests: list[str]
    # The file through which its headers are compiled.
    includer: str = ""
    # For files that the common flags do not suit.
    flags: tuple[str, ...] = ()

    def mutants(self, flags: list[str]) -> Iterator[Mutant]:
        for file in map(Path, self.files):
            compiled_in = Path(self.includer) if file.suffix == ".h" else file
            yield from find_mutants(file, compiled_in, [*flags, *self.flags])


def family(name: str, files: list[str], extra: tuple[str, ...] = ()) -> Area:
    sets = [f"build/tuned/sphincs-{name}-{bits}f" for bits in (128, 192, 256)]
    programs = ("simple/backend-test", "robust/backend-test", *extra)
    return Area(
        [f"c/tuned/{file}" for file in files],
        [f"{one}-{program}" for one in sets for program in programs],
        [f"kernels::{name}_matches", f"kernels::{name}_without"],
        f"c/tuned/{name}.c",
    )


AREAS = [
    Area(
        sorted(
            {str(file) for folder in ("c", "c/ckb") for file in Path(folder).glob("*.c")}
            - {LIMITED_USE_FILE, DELEGATE_FILE}
        ),
        [
            f"build/{backend}/{lock}/sphincsplus_lock"
            for backend in ("tuned", "ref")
            for lock in (DEFAULT_SET, "all-in-one")
        ],
        ["shared_rules::", "all_in_one::", "single_key::", HOST_TEST],
    ),
    Area([DELEGATE_FILE], ["build/tuned/delegate/sphincsplus_lock"], ["delegate::"]),
    Area(["c/tuned/blake2b.c"], [f"build/tuned/{DEFAULT_SET}/blake2b-test"], ["kernels::blake2b"]),
    family("shake", ["shake.c", "sponge.h"]),
    family("sha2", ["sha2.c", "sha2-messages.c"], ("simple/small-backend-test",)),
    # In SHAKE, F and T are the same function, which would hide a mix-up of the two.
    family("haraka", ["haraka.c", "seams.c"]),
    Area(
        [LIMITED_USE_FILE, "c/tuned/shake-messages.c"],
        [f"build/tuned/{LIMITED_USE_SET}/backend-test"],
        ["kernels::shake_for_limited_use", LIMITED_USE_HOST_TEST],
        flags=("-UPARAMS", "-DPARAMS=sphincs-shake-128-24"),
    ),
]


def output_of(*command: str) -> list[str]:
    return subprocess.check_output(command, text=True).splitlines()


class Suite:
    """An area's tests. The last one to fail runs first, as it will likely fail again."""

    def __init__(self, harness: str, copy: Path, area: Area) -> None:
        self.harness, self.copy, self.area = harness, copy, area
        self.build()
        listed = output_of(harness, "--list", "--format=terse", *area.tests)
        tests = [line.removesuffix(": test") for line in listed]
        self.tests = sorted([*tests, *HOST_TESTS.intersection(area.tests)], key=self.baseline)

    def baseline(self, test: str) -> float:
        start = time.monotonic()
        if not self.passes(test):
            sys.exit(f"{test} fails without any mutant")
        return time.monotonic() - start

    def build(self) -> None:
        command = ["make", "-s", "-C", str(self.copy), "WARNINGS=-w", *self.area.programs]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    def passes(self, test: str) -> bool:
        environment = {**os.environ, "SPHINCS_BUILD": str(self.copy / "build")}
        runner = ["make", "-C", str(self.copy)] if test in HOST_TESTS else [self.harness, "--exact"]
        command = [*runner, test]
        return subprocess.run(command, env=environment, capture_output=True).returncode == 0

    def notices(self, mutant: Mutant) -> bool:
        source = mutant.file.read_text()
        (self.copy / mutant.file).write_text(mutant.apply(source))
        self.build()
        failed = next((test for test in self.tests if not self.passes(test)), None)
        self.tests.sort(key=lambda test: test != failed)
        (self.copy / mutant.file).write_text(source)
        return failed is not None


def test_harness() -> str:
    build = ["cargo", "test", "-q", "--locked", "--workspace", "--no-run", "--message-format=json"]
    messages = map(json.loads, output_of(*build))
    return next(
        one["executable"] for one in messages if one.get("target", {}).get("name") == "locks"
    )


def main() -> None:
    pattern, *flags = sys.argv[1:]
    listed = Path("tests/mutants/equivalent.txt").read_text().splitlines()
    equivalent = Counter(line for line in listed if line and not line.startswith("#"))
    harness = test_harness()
    counts: Counter[str] = Counter()

    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        built = [f"build/{part}" for part in ("deps", "vm", "kernels", "tuned", "ref")]
        parts = ["Makefile", "c", "deps", "mk", "tests", *built]
        subprocess.run(["cp", "-a", "--parents", *parts, copy], check=True)
        for area in AREAS:
            mutants = [one for one in area.mutants(flags) if re.search(pattern, str(one))]
            if not mutants:
                continue
            suite = Suite(harness, copy, area)
            for mutant in mutants:
                if suite.notices(mutant):
                    result = "caught"
                else:
                    result = "equivalent" if equivalent[str(mutant)] > 0 else "SURVIVED"
                    equivalent[str(mutant)] -= 1
                counts[result] += 1
                print(f"{result:10} line {mutant.line:3} {mutant}", flush=True)

    if not counts:
        sys.exit("no mutant's name matches")
    print(", ".join(f"{count} {result}" for result, count in counts.items()))
    sys.exit(1 if counts["SURVIVED"] else 0)


main()
