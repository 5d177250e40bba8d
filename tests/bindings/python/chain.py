"""What tests need of the real node that dev-chain.js has started."""

import functools
import itertools
import json
import os
import secrets
import tempfile
import time
from unittest import mock

import pyckb
import pytest

from ckb_sphincs import Account, SecretKey, Wallet, transaction_size
from relay import post
from support import SET, run, spend_of

CHAIN = json.loads(os.environ.get("DEV_CHAIN", "null"))
URL = CHAIN and CHAIN["url"]
CKB = 10**8
on_chain = pytest.mark.skipif(not CHAIN, reason="ckb is not installed")
if CHAIN:
    pyckb.config.upgrade(URL)


def rpc(method, params):
    reply = post(URL, {"jsonrpc": "2.0", "id": 0, "method": method, "params": params})
    assert "error" not in reply, reply
    return reply["result"]


def wait_for(found, what):
    for _ in range(3000):
        if result := found():
            return result
        time.sleep(0.1)
    pytest.fail(f"{what} did not happen")


def settle(tx_hash):
    def indexed():
        found = rpc("get_transaction", [tx_hash])
        block = found["tx_status"]["block_number"]
        tip = int(rpc("get_indexer_tip", [])["block_number"], 16)
        return block and tip >= int(block, 16) and found["transaction"]

    return wait_for(indexed, f"the commit of {tx_hash}")


def cells_of(lock):
    search = {"script": lock, "script_type": "lock"}
    return rpc("get_cells", [search, "asc", "0x100"])["objects"]


def dep_of(name):
    place = CHAIN["code"][name]["cellDep"]["outPoint"]
    out_point = {"tx_hash": place["txHash"], "index": hex(place["index"])}
    return {"out_point": out_point, "dep_type": "code"}


def account_on_chain(owner, lock="all-in-one"):
    code = {"code_hash": CHAIN["code"][lock]["codeHash"], "hash_type": "data1"}
    return Account(owner, lock=lock, network="dev", cell_dep=dep_of(lock), rpc=rpc, **code)


def tool(home, *args):
    output = run(os.environ["SPHINCS_TOOL"], "--json", "--ckb-rpc", URL, "--home", home, *args)
    return json.loads(output)


def new_payee():
    """An address of the default lock that nobody uses."""
    secp = pyckb.config.current.script.secp256k1_blake160
    return pyckb.core.Script(secp.code_hash, secp.hash_type, bytearray(os.urandom(20))).addr()


@functools.cache
def bank():
    """A wallet and a key that fund the tests."""
    wallet, key = Wallet(URL, tempfile.mkdtemp()), SecretKey.generate(SET)

    # pyckb's own wallet calls this function of Python 3.12.
    def batched(data, size):
        return [bytes(data[at : at + size]) for at in range(0, len(data), size)]

    with mock.patch.object(itertools, "batched", batched, create=True):
        rich = pyckb.wallet.Wallet(int(CHAIN["richKey"], 16))
        lock = pyckb.core.Script.addr_decode(wallet.address(key))
        settle("0x" + rich.transfer(lock, 10_000_000 * CKB).hex())
    return wallet, key


def fund(*payees):
    wallet, key = bank()
    settle(wallet.pay_list(key, payees, id=secrets.token_hex(), allow_repeats=True).tx_hash)


def mint(address, base_units):
    """Issues a new token, and gives its type hash."""
    key = funded_key()
    account = account_on_chain(key.public_key)
    owner = "0x" + pyckb.core.Script.rpc_decode(account.script).hash().hex()
    kind = {"code_hash": CHAIN["code"]["token"]["codeHash"], "hash_type": "data1", "args": owner}
    lock = pyckb.core.Script.addr_decode(address).rpc()
    cells = cells_of(account.script)[:1]
    token = {"capacity": hex(200 * CKB), "lock": lock, "type": kind}
    tx = spend_of(cells, [token, cells[0]["output"]]) | {"cell_deps": [dep_of("token")]}
    tx["outputs_data"][0] = "0x" + base_units.to_bytes(16, "little").hex()
    tx = account.prepare(tx, cells)
    change = tx["outputs"][1]
    change["capacity"] = hex(int(change["capacity"], 16) - 200 * CKB - transaction_size(tx))
    settle(rpc("send_transaction", [account.sign(tx, cells, key), "passthrough"]))
    return "0x" + pyckb.core.Script.rpc_decode(kind).hash().hex()


@functools.cache
def _funded_keys():
    keys = [SecretKey.generate(SET) for _ in range(24)]
    fund(*[(account_on_chain(key.public_key).address, "10000") for key in keys])
    return keys


def funded_key():
    """A new key with 10,000 CKB. One transaction funds all that the tests take."""
    return _funded_keys().pop()


def received(address):
    """The CKB in each cell of an address, by the node's own word."""
    cells = cells_of(pyckb.core.Script.addr_decode(address).rpc())
    return [int(cell["output"]["capacity"], 16) / CKB for cell in cells]
