"""The example and a multisig, on the real node that dev-chain.js has started."""

import itertools
import json
import os
import re
import sys
import time
from pathlib import Path

import pyckb
import pytest

from ckb_sphincs import Account, Multisig, SecretKey, transaction_size
from support import SET, account_of, run, spend_of

CHAIN = json.loads(os.environ.get("DEV_CHAIN", "null"))
CKB = 10**8
pytestmark = pytest.mark.skipif(not CHAIN, reason="ckb is not installed")


@pytest.fixture(autouse=True)
def local_node(monkeypatch):
    pyckb.config.upgrade(CHAIN["url"])

    # pyckb's own wallet, which funds the tests, calls this function of Python 3.12.
    def batched(data, size):
        return [bytes(data[at : at + size]) for at in range(0, len(data), size)]

    monkeypatch.setattr(itertools, "batched", batched, raising=False)


def settle(tx_hash):
    for _ in range(3000):
        found = pyckb.rpc.get_transaction(tx_hash)
        indexed = int(pyckb.rpc.get_indexer_tip()["block_number"], 16)
        status = found["tx_status"]
        if status["status"] == "committed" and indexed >= int(status["block_number"], 16):
            return found["transaction"]
        time.sleep(0.2)
    pytest.fail(f"{tx_hash} was not committed")


def fund(address, ckb):
    rich = pyckb.wallet.Wallet(int(CHAIN["richKey"], 16))
    settle("0x" + rich.transfer(pyckb.core.Script.addr_decode(address), ckb * CKB).hex())


@pytest.mark.parametrize(
    ("lock", "name"), [("single", "sphincs-shake-128f-simple"), ("all-in-one", SET)]
)
def test_the_example_pays_with_an_exact_fee(lock, name, tmp_path):
    file = tmp_path / "key.json"
    file.write_text(SecretKey.generate(name).to_key_file("x"))
    code = CHAIN["code"][lock]
    cell = "{txHash}:{index}".format(**code["cellDep"]["outPoint"])

    def send(*payment):
        example = Path(__file__).with_name("examples") / "send.py"
        args = [CHAIN["url"], lock, code["codeHash"], cell, file, *payment]
        return run(sys.executable, example, *args, CKB_SPHINCS_PASSPHRASE="x")

    address = re.match(r"(ckt1\w+) holds 0 CKB", send())[1]
    for _ in range(2):
        fund(address, 200)
    payee = pyckb.wallet.Wallet(pyckb.core.PriKey.random().n)
    tx = settle(re.search(r"sent (0x\w+)", send(payee.addr, "300.5"))[1])
    assert payee.capacity() == 3005 * CKB // 10
    fee = 400 * CKB - sum(int(output["capacity"], 16) for output in tx["outputs"])
    assert fee == len(pyckb.core.Transaction.rpc_decode(tx).molecule()) + 4


def test_the_tools_multisig_is_signed_in_turn_and_side_by_side(tmp_path):
    keys = [SecretKey.generate(name) for name in [SET, "slh-dsa-shake-192f", SET]]
    place = CHAIN["code"]["all-in-one"]["cellDep"]["outPoint"]
    tx_hash, index = place["txHash"], place["index"]
    dep = {"out_point": {"tx_hash": tx_hash, "index": hex(index)}, "dep_type": "code"}
    tool = [os.environ["SPHINCS_TOOL"], "--ckb-rpc", CHAIN["url"], "--home", tmp_path]
    run(
        *tool, "deployment", "add", "--lock=all-in-one", "--tx-hash", tx_hash, f"--tx-index={index}"
    )
    listed = [f"--public-key={key.public_key.checksummed}" for key in keys]
    run(*tool, "multisig", "create", "--threshold=2", *listed, "--out", tmp_path / "shared")
    shared = Account.from_multisig_file((tmp_path / "shared").read_text(), cell_dep=dep)
    assert shared.address == account_of(Multisig([it.public_key for it in keys], 2)).address
    fund(shared.address, 500)

    def in_turn(tx, cells):
        return shared.sign(shared.sign(tx, cells, keys[2]), cells, keys[1])

    def side_by_side(tx, cells):
        return shared.combine([shared.sign(tx, cells, key) for key in keys[:2]], cells)

    for sign in [in_turn, side_by_side]:
        cells = list(pyckb.rpc.get_cells_iter({"script": shared.script, "script_type": "lock"}))
        tx = shared.prepare(spend_of(cells, [cells[0]["output"]]), cells)
        output, fee = tx["outputs"][0], transaction_size(tx)
        output["capacity"] = hex(int(output["capacity"], 16) - fee)
        assert transaction_size(settle(pyckb.rpc.send_transaction(sign(tx, cells)))) == fee
