"""Compares built locks with code-hashes.txt, or writes that list."""

import argparse
import hashlib
import sys
from pathlib import Path

LIST = Path(__file__).with_name("code-hashes.txt")


def entry(build: Path, lock: str) -> str:
    """The hash of a cell's data, which is the code hash under `data1` and `data2`."""
    code = (build / lock / "sphincsplus_lock").read_bytes()
    digest = hashlib.blake2b(code, digest_size=32, person=b"ckb-default-hash")
    return f"0x{digest.hexdigest()}  {lock}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["check", "write"])
    parser.add_argument("build", type=Path)
    parser.add_argument("locks", nargs="+", metavar="backend/set")
    arguments = parser.parse_args()
    entries = [entry(arguments.build, lock) for lock in arguments.locks]

    if arguments.action == "write":
        LIST.write_text("\n".join(entries) + "\n")
        return
    listed = LIST.read_text().splitlines()
    if wrong := [line for line in entries if line not in listed]:
        sys.exit("\n".join([f"these builds differ from {LIST.name}:", *wrong]))
    print(f"as in {LIST.name}: {len(entries)} of {len(entries)} code hashes")


main()
