"""Shows what a key holds under a SPHINCS+ lock, on testnet or a dev chain, and pays from it.

An encrypted key file's passphrase is read from CKB_SPHINCS_PASSPHRASE.
"""

import argparse
import os
import sys
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyckb

from ckb_sphincs import Account, SecretKey, transaction_size

CKB = 100_000_000
FEE_PER_BYTE = 1
# A cell needs one CKB for each of its bytes: its capacity, and a lock with 32 bytes of args.
LEAST_CHANGE = 73 * CKB


def plain_cells(account: Account) -> list[dict[str, Any]]:
    """The cells that hold CKB and nothing else."""
    empty = ["0x0", "0x1"]
    plain = {"script_len_range": empty, "output_data_len_range": empty}
    searches = [{"script": it, "script_type": "lock", "filter": plain} for it in account.scripts]
    cells = [cell for search in searches for cell in pyckb.rpc.get_cells_iter(search)]
    # The indexer also gives locks whose args only start with ours.
    return [cell for cell in cells if cell["output"]["lock"] in account.scripts]


def pay(account: Account, key: SecretKey, address: str, amount: int) -> str:
    payment = pyckb.core.CellOutput(amount, pyckb.core.Script.addr_decode(address), None)
    change = pyckb.core.CellOutput(0, pyckb.core.Script.rpc_decode(account.script), None)
    raw = pyckb.core.RawTransaction(0, [], [], [], [payment, change], [bytearray(), bytearray()])
    unsigned = pyckb.core.Transaction(raw, [])
    spent, total = [], 0
    for cell in plain_cells(account):
        spent.append(cell)
        total += int(cell["output"]["capacity"], 16)
        out_point = pyckb.core.OutPoint.rpc_decode(cell["out_point"])
        raw.inputs.append(pyckb.core.CellInput(0, out_point))
        fee = FEE_PER_BYTE * transaction_size(account.prepare(unsigned.rpc(), spent))
        if total - amount - fee >= LEAST_CHANGE:
            change.capacity = total - amount - fee
            return str(pyckb.rpc.send_transaction(account.sign(unsigned.rpc(), spent, key)))
    sys.exit("there is not enough CKB for the payment, its fee and 73 CKB of change")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rpc_url")
    parser.add_argument("lock", choices=["single", "all-in-one"])
    parser.add_argument("code_hash")
    parser.add_argument("code_cell", help="TX_HASH:INDEX")
    parser.add_argument("key_file", type=Path)
    parser.add_argument("address", nargs="?")
    parser.add_argument("ckb", nargs="?", type=Decimal)
    args = parser.parse_args()
    if args.address and not (args.ckb and args.ckb > 0):
        parser.error("give an amount of CKB after the address")

    pyckb.config.upgrade(args.rpc_url)
    passphrase = os.environ.get("CKB_SPHINCS_PASSPHRASE")
    key = SecretKey.from_key_file(args.key_file.read_text(encoding="utf-8"), passphrase)
    tx_hash, index = args.code_cell.split(":")
    out_point = {"tx_hash": tx_hash, "index": hex(int(index, 0))}
    account = Account(
        key.public_key,
        lock=args.lock,
        network="testnet",
        code_hash=args.code_hash,
        hash_type="data1",
        cell_dep={"out_point": out_point, "dep_type": "code"},
    )
    balance = sum(int(cell["output"]["capacity"], 16) for cell in plain_cells(account))
    print(f"{account.address} holds {Decimal(balance) / CKB} CKB")
    if args.address:
        print("sent", pay(account, key, args.address, int(args.ckb * CKB)))


if __name__ == "__main__":
    main()
