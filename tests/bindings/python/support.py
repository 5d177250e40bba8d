import json
import os
import subprocess
from pathlib import Path

from ckb_sphincs import Account

TABLE = json.loads((Path(__file__).parent.parent / "cases.json").read_text(encoding="utf-8"))
MESSAGE = bytes.fromhex(TABLE["message"][2:])
SET = "slh-dsa-sha2-128f"
CELL_DEP = {"out_point": {"tx_hash": "0x" + "11" * 32, "index": "0x0"}, "dep_type": "code"}
ALL_IN_ONE = next(it["code_hash"] for it in TABLE["addresses"] if it["lock"] == "all-in-one")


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


def run(*command, **env):
    done = subprocess.run(
        command, env=os.environ | env, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
