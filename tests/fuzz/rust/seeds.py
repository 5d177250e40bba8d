"""Writes the seed corpora of the Rust targets into a folder, from the first release's files."""

import json
import struct
import sys
from pathlib import Path

RELEASED = Path("tools/ckb-sphincs-tools/tests/tool/released")
VAULTS = Path("tests/fuzz/rust/vaults")
TESTNET = "0x10639e0895502b5688a6be8cf69460d76541bfa4821629d86d62ba0aae3f9606"
HASH = "0x" + "5a" * 32


def write(target: str, seeds: list[bytes]) -> None:
    folder = Path(sys.argv[1], target)
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / str(number)).write_bytes(seed)


files = {path.stem: json.loads(path.read_text()) for path in sorted(RELEASED.glob("*.json"))}
key, multisig = files["key-plaintext"], files["multisig"]
secret = list(bytes.fromhex(key["secret_key"][2:]))
unsigned = {**files["transaction"], "signatures": []}
documents = [
    *files.values(),
    unsigned,
    {**unsigned, "parents": unsigned["parents"] * 2},
    {**files["deployment"], "genesis_hash": TESTNET},
    {"pubkey": secret[len(secret) // 2 :], "prikey": secret},
    {"cell_recipes": [{"name": "lock", "tx_hash": HASH, "index": 0, "data_hash": HASH}]},
]
address, keys = multisig["address"], multisig["keys"]
accounts = [{"account": 0, "public_key": keys[0]}]
proof = {**multisig, "message_hash": HASH, "signatures": ["0x00"] + [None] * (len(keys) - 1)}
documents += [
    {"format": "ckb-sphincs-accounts", "version": 1, "accounts": accounts},
    {**proof, "format": "ckb-sphincs-message-proof"},
]
deposit_list = {
    "format": "ckb-sphincs-deposit-addresses",
    "version": 1,
    "genesis_hash": multisig["genesis_hash"],
    "owner_address": address,
    "owner": {
        "lock": "all-in-one",
        **{it: multisig[it] for it in ["required", "threshold", "keys"]},
    },
    "code_hash": HASH,
    "first": 0,
    "count": 1,
    "accounts": [{"account": 0, "address": address}],
}
documents += [json.loads(path.read_text()) for path in sorted(VAULTS.glob("*.json"))]
sheets = [
    f'{address},100.5,"a ""memo"""\r\n{address},"1,234.5 CKB"\r\nTotal,1335',
    f"May\n\namount;to;note\n1.234,5;{address};x\n",
]
texts = [*map(json.dumps, documents), json.dumps(deposit_list, indent=2), *sheets]
write("files", [text.encode() for text in texts])

typed = [
    "90216076.29597175 CKB",
    "184467440737.09551615",
    "1.5 years, 2 weeks and 4h",
    HASH,
    f"{HASH}:0x1",
    f"{HASH}\r\n{HASH}\r\n",
    key["set"],
    multisig["address"],
    multisig["keys"][0],
    (RELEASED / "phrase.txt").read_text(),
]
raw = [
    # A witness, a lock field, and the payloads of a full address and of a short one.
    struct.pack("<5Ic2I", 29, 16, 21, 25, 1, b"x", 0, 0),
    bytes([0x80, 0, 1, 2, 48 << 1]) + bytes(32) + bytes([49 << 1 | 1]) + bytes(32 + 7856),
    bytes(33) + b"\x01" + bytes(20),
    b"\x01" + bytes(21),
]
write("values", [text.encode() for text in typed] + raw)
