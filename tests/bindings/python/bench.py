"""Signing beside the Rust signer, pqcrypto and pycryptodome.

    bench.py RUST_TIMER THREADS [WORD...]

Words keep the sets that hold one of them. The signers take turns, and a figure is the shortest
time that one signature took. pqcrypto has no threads.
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


def seconds(sign, *args):
    start = time.perf_counter()
    sign(*args, MESSAGE)
    return time.perf_counter() - start


def row(name, rust, threads):
    key = SecretKey.generate(name)
    secret = key.to_bytes()
    param_set = getattr(SLHDSA, name[:-1].upper().replace("-", "_") + name[-1])
    dome = slhdsa.new(SLHDSA.construct(param_set=param_set, sk=secret), threads=threads)
    pqcrypto = importlib.import_module("pqcrypto.sign." + name.replace("-", "_"))

    def in_rust():
        print(name, file=rust.stdin, flush=True)
        return float(rust.stdout.readline())

    is_fast = name.endswith("f")
    ours = [(seconds(key.sign), in_rust()) for _ in range(60 if is_fast else 6)]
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
