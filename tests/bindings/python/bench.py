"""Signing beside the Rust signer, pqcrypto and pycryptodome.

    bench.py RUST_TIMER THREADS [WORD...]

Words keep the sets that hold one of them. The signers take turns, and a figure is the shortest
time that one signature took. On one thread that is CPU time, which leaves out what else the machine
does. On more it is the time on the clock, so the machine should be idle. pqcrypto has no threads.
"""

import importlib
import os
import platform
import subprocess
import sys
import time

from Crypto.PublicKey import SLHDSA
from Crypto.Signature import slhdsa

from ckb_sphincs import SETS, SecretKey

MESSAGE = bytes(32)


def cpu_clock(process):
    """Linux's id for the clock of a process's CPU time."""
    return ~process << 3 | 2


def row(name, rust, threads):
    key = SecretKey.generate(name)
    secret = key.to_bytes()
    param_set = getattr(SLHDSA, name[:-1].upper().replace("-", "_") + name[-1])
    dome = slhdsa.new(SLHDSA.construct(param_set=param_set, sk=secret), threads=threads)
    pqcrypto = importlib.import_module("pqcrypto.sign." + name.replace("-", "_"))

    def seconds(sign, *args, process=0):
        clock = cpu_clock(process) if threads == 1 else time.CLOCK_MONOTONIC
        start = time.clock_gettime(clock)
        sign(*args, MESSAGE)
        return time.clock_gettime(clock) - start

    def in_rust(_):
        print(name, file=rust.stdin, flush=True)
        assert rust.stdout.readline() == "signed\n"

    is_fast = name.endswith("f")
    turns = range(60 if is_fast else 8)
    ours = [(seconds(key.sign), seconds(in_rust, process=rust.pid)) for _ in turns]
    peers = [
        (seconds(pqcrypto.sign, secret), seconds(dome.sign)) for _ in range(5 if is_fast else 1)
    ]
    python, native = map(min, zip(*ours, strict=True))
    figures = [f"{1000 * it:.1f}" for it in (python, native, *map(min, zip(*peers, strict=True)))]
    return [name, *figures[:2], f"{python / native:.2f}", *figures[2:]]


def main():
    timer, threads, *words = sys.argv[1:]
    os.environ["RAYON_NUM_THREADS"] = threads
    print(
        f"Python {platform.python_version()}, threads: {threads}, load {os.getloadavg()[0]:.1f}\n"
    )
    print("| Set | ckb-sphincs, ms | Rust, ms | Ratio | pqcrypto, ms | pycryptodome, ms |")
    print("|---|--:|--:|--:|--:|--:|")
    with subprocess.Popen(timer, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as rust:
        for name in SETS:
            if name.startswith("slh-dsa") and any(word in name for word in words or [""]):
                print("|", " | ".join(row(name, rust, int(threads))), "|", flush=True)
    print()


if __name__ == "__main__":
    main()
