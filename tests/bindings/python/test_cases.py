"""The table of cases, which Rust and JavaScript are held to as well."""

import hashlib
import re

import pytest

from ckb_sphincs import SETS, Account, InputError, Multisig, PublicKey, RefusedError, SecretKey
from support import MESSAGE, TABLE, account_of

KEYS = {it["set"]: PublicKey.parse(f"{it['set']}:{it['public_key']}") for it in TABLE["keys"]}


def account_in(case):
    keys = [KEYS[name] for name in case["keys"]]
    owner = keys[0]
    if "threshold" in case:
        owner = Multisig(keys, case["threshold"], required=case["required"])
    if case["lock"] == "nervos":
        return Account.nervos(owner, case["network"])
    names = {"lock", "network", "code_hash", "hash_type", "trusted"} & case.keys()
    return account_of(owner, **{name: case[name] for name in names})


def test_the_table_has_every_set():
    assert tuple(KEYS) == SETS


@pytest.mark.parametrize("case", TABLE["keys"], ids=KEYS)
def test_key_and_signature(case):
    key = SecretKey.from_phrase(TABLE["phrases"][case["phrase"]], case["set"], case["account"])
    assert "0x" + bytes(key.public_key).hex() == case["public_key"]
    signature = key.sign(MESSAGE, deterministic=True)
    assert "0x" + hashlib.sha256(signature).hexdigest() == case["signature_sha256"]
    assert key.public_key.verify(MESSAGE, signature) is True
    assert key.public_key.verify(MESSAGE + b".", signature) is False


def test_addresses_and_placeholders():
    for case in TABLE["addresses"]:
        account = account_in(case)
        assert account.address == case["address"]
        assert len(account.placeholder_witness()) == case["witness_len"]


@pytest.mark.parametrize("case", TABLE["refusals"])
def test_refusal(case):
    error = {"input": InputError, "refused": RefusedError}[case["kind"]]
    with pytest.raises(error, match=re.escape(case["says"])):
        account_in(case)


def test_a_key_file_of_the_tool():
    case = TABLE["key_file"]
    assert PublicKey.from_key_file(case["text"]) == KEYS[case["set"]]
    assert SecretKey.from_key_file(case["text"], case["passphrase"]).public_key == KEYS[case["set"]]


def test_a_seed_passphrase():
    case = TABLE["seed_passphrase"]
    key = SecretKey.from_phrase(case["phrase"], case["set"], seed_passphrase=case["passphrase"])
    assert key.public_key == SecretKey.from_phrase(case["stands_for"], case["set"]).public_key
