"""Times PyCryptodome making a key or a signature, and prints the best of some runs as JSON.

usage: pycryptodome.py key|signature SET SECRET_KEY_HEX MESSAGE_HEX THREADS RUNS [--no-sha-ni]

It calls the layer under the public interface, which would make the key again before it signs.
"""

import json
import sys
import time

from Crypto.PublicKey import SLHDSA, _fips205


def main(
    work: str, name: str, key: str, message: str, threads: str, runs: str, *flags: str
) -> None:
    if "--no-sha-ni" in flags:
        # Its library for SHAKE is also its next choice for SHA-2. None uses AVX-512.
        _fips205._raw_slhdsa_sha2_lib = _fips205._raw_slhdsa_shake_lib
    by_name = {it.value.lower(): it for it in SLHDSA.ParamSet}
    params, secret = SLHDSA._check_param_set(by_name[name]), bytes.fromhex(key)
    seeds = [secret[i * params.n :][: params.n] for i in range(3)]
    parts = (b"\0\0", bytes.fromhex(message))
    times = []
    for _ in range(int(runs)):
        wall, cpu = time.perf_counter(), time.process_time()
        if work == "key":
            result = _fips205.slh_keygen_internal(params, *seeds, int(threads))[1]
        else:
            result = _fips205.slh_sign_internal(params, parts, secret, None, int(threads))
        times.append((time.process_time() - cpu, time.perf_counter() - wall))
    cpu, wall = min(times)
    print(json.dumps({"time": {"wall_ms": wall * 1e3, "cpu_ms": cpu * 1e3}, "hex": result.hex()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
