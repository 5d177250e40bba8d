"""Compares built locks with the list of released locks, or adds them to it.

The list is crates/core/released-locks.txt. code-hashes.txt is derived from it: the locks that
today's source builds, without their status. released-sizes.txt has the size of each release.
"""

import argparse
import hashlib
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
RELEASED = PROJECT / "crates/core/released-locks.txt"
SIZES = PROJECT / "crates/core/released-sizes.txt"
DERIVED = PROJECT / "docker/code-hashes.txt"

SUPERSEDED = "superseded"
# The status of the lock that today's source builds, by its back end.
STATUS_TODAY = {"tuned": "current", "ref": "reference"}


@dataclass
class Release:
    code_hash: str
    # backend/set, backend/all-in-one or tuned/delegate
    lock: str
    status: str


def status_today(lock: str) -> str | None:
    return STATUS_TODAY.get(lock.partition("/")[0])


def code_hash_of(code: bytes) -> str:
    """The hash of a cell's data, which is the code hash under `data1` and `data2`."""
    return "0x" + hashlib.blake2b(code, digest_size=32, person=b"ckb-default-hash").hexdigest()


def read_list() -> tuple[list[str], list[Release]]:
    """The comments and the releases."""
    comments: list[str] = []
    releases: list[Release] = []
    for number, line in enumerate(RELEASED.read_text().splitlines(), 1):
        fields = line.split()
        if not fields or line.startswith("#"):
            comments.append(line)
        elif len(fields) == 3 and fields[2] in (SUPERSEDED, status_today(fields[1])):
            releases.append(Release(*fields))
        else:
            sys.exit(f"{RELEASED.name}, line {number}: expected a code hash, a lock and its status")
    return comments, releases


def hashes_today(releases: list[Release]) -> dict[str, str]:
    """By lock, in the order in which the locks were first released."""
    hashes: dict[str, str] = {}
    for lock in dict.fromkeys(release.lock for release in releases):
        today = [one for one in releases if one.lock == lock and one.status != SUPERSEDED]
        if len(today) > 1:
            sys.exit(f"{RELEASED.name}: all lines of {lock} but one must be {SUPERSEDED}")
        hashes.update((lock, one.code_hash) for one in today)
    return hashes


def derived_text(releases: list[Release]) -> str:
    return "".join(f"{code_hash}  {lock}\n" for lock, code_hash in hashes_today(releases).items())


def unlisted_sizes(codes: Iterable[bytes]) -> list[str]:
    """The lines that these locks lack in released-sizes.txt."""
    listed = SIZES.read_text().splitlines()
    lines = (f"{code_hash_of(code)}  {len(code)}" for code in codes)
    return [line for line in lines if line not in listed]


def check(codes: dict[str, bytes]) -> None:
    built = {lock: code_hash_of(code) for lock, code in codes.items()}
    _, releases = read_list()
    if DERIVED.read_text() != derived_text(releases):
        sys.exit(f"{DERIVED.name} does not follow {RELEASED.name}: run 'make update-code-hashes'")
    listed = hashes_today(releases)
    if wrong := [f"{built[lock]}  {lock}" for lock in built if built[lock] != listed.get(lock)]:
        sys.exit("\n".join([f"these builds differ from {RELEASED.name}:", *wrong]))
    if missing := unlisted_sizes(codes.values()):
        sys.exit("\n".join([f"{SIZES.name} lacks these lines:", *missing]))
    print(f"as in {RELEASED.name}: {len(built)} of {len(built)} code hashes")


def write(codes: dict[str, bytes]) -> None:
    """Cells can live under any hash that was ever listed, so this only adds and supersedes."""
    comments, releases = read_list()
    for lock, code in codes.items():
        code_hash = code_hash_of(code)
        status = status_today(lock) or sys.exit(f"{lock} is of no known back end")
        known = [release for release in releases if release.lock == lock]
        for release in known:
            release.status = status if release.code_hash == code_hash else SUPERSEDED
        if all(release.status == SUPERSEDED for release in known):
            releases.append(Release(code_hash, lock, status))
            print(f"added {code_hash}  {lock}")
    lines = [*comments, *(f"{one.code_hash}  {one.lock}  {one.status}" for one in releases)]
    RELEASED.write_text("\n".join(lines) + "\n")
    DERIVED.write_text(derived_text(releases))
    sizes = [*SIZES.read_text().splitlines(), *unlisted_sizes(codes.values())]
    SIZES.write_text("\n".join(sizes) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["check", "write"])
    parser.add_argument("build", type=Path)
    parser.add_argument("locks", nargs="+", metavar="backend/set")
    arguments = parser.parse_args()
    action = write if arguments.action == "write" else check
    action(
        {
            lock: (arguments.build / lock / "sphincsplus_lock").read_bytes()
            for lock in arguments.locks
        }
    )


main()
