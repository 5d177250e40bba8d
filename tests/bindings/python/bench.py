"""Signing beside the Rust signer, pqcrypto and pycryptodome.

    bench.py RUST_TIMER THREADS [WORD...]

Words keep the sets that hold one of them. The signers take turns, and a figure is the shortest
time that one signature took. On one thread that is CPU time, which leaves out what else the machine
does. On more it is the time on the clock, so the machine should be idle. pqcrypto has no threads.

A second table has what the signing checks add to a transaction with 100 inputs. It is all the time
of `Account.check`, which also reads the transaction and its cells, as signing must anyway.
Under the single-key lock, each input has a parent of its own, which is at hand.
"""

import importlib
import os
import platform
import subprocess
import sys
import time
import timeit

from Crypto.PublicKey import SLHDSA
from Crypto.Signature import slhdsa

from ckb_sphincs import SETS, SecretKey
from support import SET, SINGLE, SINGLE_SET, account_of, made_by_parent, spend_of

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


def checks_row(name, **code):
    key = SecretKey.generate(name)
    replies = {}
    account = account_of(key.public_key, rpc=lambda _, params: replies[params[0]], **code)
    output = {"capacity": hex(100 * 10**8), "lock": account.script, "type": None}
    cells, parents = zip(*(made_by_parent(output) for _ in range(100)), strict=True)
    replies.update((parent["hash"], {"transaction": parent}) for parent in parents)
    tx = account.prepare(spend_of(cells, [output | {"capacity": hex(9999 * 10**8)}]), cells)
    calls = [lambda: account.check(tx, cells), lambda: account.sign(tx, cells, key)]
    figures = [f"{1000 * min(timeit.repeat(call, number=1, repeat=30)):.2f}" for call in calls]
    return [code["lock"], *figures]


def print_checks():
    print("| Lock, with 100 inputs | The checks, ms | All of `sign`, ms |")
    print("|---|--:|--:|")
    print("|", " | ".join(checks_row(SET, lock="all-in-one")), "|")
    print("|", " | ".join(checks_row(SINGLE_SET, lock="single", code_hash=SINGLE)), "|\n")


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
    print_checks()


if __name__ == "__main__":
    main()
