import json
import os
import signal
import subprocess
from pathlib import Path

import pyckb

from ckb_sphincs import Account

TABLE = json.loads((Path(__file__).parent.parent / "cases.json").read_text(encoding="utf-8"))
MESSAGE = bytes.fromhex(TABLE["message"][2:])
SET = "slh-dsa-sha2-128f"
CELL_DEP = {"out_point": {"tx_hash": "0x" + "11" * 32, "index": "0x0"}, "dep_type": "code"}
ALL_IN_ONE = next(it["code_hash"] for it in TABLE["addresses"] if it["lock"] == "all-in-one")
SINGLE_SET = "sphincs-shake-128f-simple"
SINGLE = next(
    it["code_hash"]
    for it in TABLE["addresses"]
    if it["lock"] == "single" and it["keys"] == [SINGLE_SET]
)
DELEGATE = "0xbccd82544f67bdfdbf41382ffb49aadeb3c3c84b4b198d748a281213c7f47ebd"


def account_of(owner, **changes):
    options = {"lock": "all-in-one", "network": "dev", "code_hash": ALL_IN_ONE}
    return Account(owner, **options | {"hash_type": "data1", "cell_dep": CELL_DEP} | changes)


def spend_of(cells, outputs):
    return {
        "version": "0x0",
        "cell_deps": [],
        "header_deps": [],
        "inputs": [{"since": "0x0", "previous_output": cell["out_point"]} for cell in cells],
        "outputs": outputs,
        "outputs_data": ["0x"] * len(outputs),
        "witnesses": [],
    }


def made_by_parent(output, data="0x"):
    """A cell, and the transaction that made it from one input with a signature."""
    source = {"out_point": {"tx_hash": "0x" + os.urandom(32).hex(), "index": "0x0"}}
    parent = spend_of([source], [output, output]) | {"outputs_data": [data, data]}
    tx_hash = "0x" + pyckb.core.Transaction.rpc_decode(parent).raw.hash().hex()
    parent |= {"hash": tx_hash, "witnesses": ["0x" + "00" * 17_000]}
    out_point = {"tx_hash": tx_hash, "index": "0x0"}
    return {"out_point": out_point, "output": output, "output_data": data}, parent


def in_child(work):
    """Whether `work` returns true in a forked process, and in time."""
    child = os.fork()
    if child == 0:
        try:
            signal.alarm(120)
            os._exit(0 if work() else 1)
        finally:
            os._exit(2)
    return os.waitpid(child, 0)[1] == 0


def run(*command, **env):
    done = subprocess.run(
        command, env=os.environ | env, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
