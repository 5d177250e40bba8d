"""The table of cases, which Rust and JavaScript are held to as well."""

import hashlib
import re
from decimal import Decimal

import pytest

from ckb_sphincs import (
    SETS,
    Account,
    BurnError,
    DelegatedInputError,
    FeeError,
    InputError,
    Multisig,
    PublicKey,
    RefusedError,
    SecretKey,
    UnspendableOutputError,
)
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


@pytest.mark.parametrize("case", TABLE["signing"], ids=lambda case: case["about"])
def test_signing(case):
    made = next(it for it in TABLE["keys"] if it["set"] == case["keys"][0])
    key = SecretKey.from_phrase(TABLE["phrases"][made["phrase"]], made["set"], made["account"])
    account, tx, parent, intent = account_in(case), case["tx"], case["parent"], case["intent"]
    outputs = zip(parent["outputs"], parent["outputs_data"], strict=True)
    cells = [{"output": output, "output_data": data} for output, data in outputs]
    options = {
        "parents": [parent],
        "max_fee": f"{intent['max_fee']} shannons" if "max_fee" in intent else None,
        "burn": {token: int(amount) for token, amount in intent.get("burn", {}).items()},
        "unspendable": intent.get("unspendable", []),
        "delegated": [tx["inputs"][at]["previous_output"] for at in intent.get("delegated", [])],
    }
    if not case["refusal"]:
        assert account.missing_signatures(account.sign(tx, cells, key, **options), cells) == 0
        return
    error, values = error_for(case["refusal"])
    with pytest.raises(error) as caught:
        account.sign(tx, cells, key, **options)
    assert vars(caught.value) == values


def error_for(refusal):
    match refusal:
        case {"reason": "fee_over_cap", "fee": fee, "cap": cap}:
            return FeeError, {"fee": Decimal(fee).scaleb(-8), "cap": Decimal(cap).scaleb(-8)}
        case {"reason": "unspendable_output", "output": output}:
            return UnspendableOutputError, {"output": output}
        case {"reason": "token_burnt", "type_hash": type_hash, "amount": amount}:
            return BurnError, {"type_hash": type_hash, "base_units": int(amount)}
        case {"reason": "delegated_input", "input": at, "out_point": out_point}:
            return DelegatedInputError, {"input": at, "out_point": out_point}


def test_a_key_file_of_the_tool():
    case = TABLE["key_file"]
    assert PublicKey.from_key_file(case["text"]) == KEYS[case["set"]]
    assert SecretKey.from_key_file(case["text"], case["passphrase"]).public_key == KEYS[case["set"]]


def test_a_seed_passphrase():
    case = TABLE["seed_passphrase"]
    key = SecretKey.from_phrase(case["phrase"], case["set"], seed_passphrase=case["passphrase"])
    assert key.public_key == SecretKey.from_phrase(case["stands_for"], case["set"]).public_key
