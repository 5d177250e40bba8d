"""What `Account` refuses to sign, and its review."""

import pickle
from decimal import Decimal

import pyckb
import pytest

from ckb_sphincs import (
    BurnError,
    DelegatedInputError,
    FeeError,
    InputError,
    SecretKey,
    UnspendableOutputError,
    VerificationError,
)
from support import DELEGATE, SET, SINGLE, SINGLE_SET, account_of, made_by_parent, spend_of

CKB = 10**8
KEY = SecretKey.generate(SET)
ACCOUNT = account_of(KEY.public_key)
STRANGER = {"code_hash": "0x" + "77" * 32, "hash_type": "type", "args": "0x"}
SUDT = "0xc5e5dcf215925f7ef4dfaf5f4b4f105bc321c02776d6e7d52a1db3fcd9d011a4"


def output(ckb, lock=ACCOUNT.script, type=None):
    return {"capacity": hex(ckb * CKB), "lock": lock, "type": type}


def hash_of(script):
    return "0x" + pyckb.core.Script.rpc_decode(script).hash().hex()


def signs(tx, cells, **allowed):
    return ACCOUNT.missing_signatures(ACCOUNT.sign(tx, cells, KEY, **allowed), cells) == 0


def test_forgotten_change_is_refused_unless_the_cap_is_raised():
    cells = [made_by_parent(output(9000))[0]]
    tx = spend_of(cells, [output(100, STRANGER)])
    with pytest.raises(FeeError, match="add the change output") as caught:
        ACCOUNT.sign(tx, cells, KEY)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.fee, error.cap) == (8900, 1)
    with pytest.raises(FeeError):
        ACCOUNT.check(tx, cells, max_fee="8899.99999999")
    with pytest.raises(TypeError, match="float"):
        ACCOUNT.check(tx, cells, max_fee=8900.0)
    assert signs(tx, cells, max_fee=Decimal(8900))
    assert signs(spend_of(cells, [output(8999, STRANGER)]), cells)


def test_our_lock_under_hash_type_data_is_refused():
    cells = [made_by_parent(output(200))[0]]
    tx = spend_of(cells, [output(100), output(100, ACCOUNT.script | {"hash_type": "data"})])
    with pytest.raises(UnspendableOutputError, match=r"unspendable=\[") as caught:
        ACCOUNT.sign(tx, cells, KEY)
    assert caught.value.output == 1
    assert signs(tx, cells, unspendable=[1])


def test_a_token_burns_only_as_far_as_the_caller_says():
    kind = {"code_hash": SUDT, "hash_type": "type", "args": "0x" + "33" * 32}
    cells = [made_by_parent(output(200, type=kind), "0x4d" + "00" * 15)[0]]
    tx = spend_of(cells, [output(200)])
    for allowed in [{}, {hash_of(kind): 76}]:
        with pytest.raises(BurnError, match="burn=") as caught:
            ACCOUNT.sign(tx, cells, KEY, burn=allowed)
        assert (caught.value.type_hash, caught.value.base_units) == (hash_of(kind), 77)
    assert signs(tx, cells, burn={hash_of(kind): 77})


def test_a_delegated_input_must_be_named():
    args = "0x00" + hash_of(ACCOUNT.script)[2:] + "07000000"
    deposit = {"code_hash": DELEGATE, "hash_type": "data1", "args": args}
    cells = [made_by_parent(it)[0] for it in (output(100), output(500, deposit))]
    tx = spend_of(cells, [output(500, STRANGER), output(100)])
    with pytest.raises(DelegatedInputError, match=r"delegated=\[") as caught:
        ACCOUNT.sign(tx, cells, KEY)
    assert caught.value.input == 1
    for name in [caught.value.out_point, cells[1]["out_point"]]:
        assert signs(tx, cells, delegated=[name])


def test_a_delegate_address_is_a_payee_unless_its_args_are_malformed():
    cells = [made_by_parent(output(200))[0]]
    deposit = {"code_hash": DELEGATE, "hash_type": "data1", "args": "0x00" + "55" * 36}
    review = ACCOUNT.review(spend_of(cells, [output(200, deposit)]), cells)
    assert "delegate" in review.outputs[0].description
    with pytest.raises(UnspendableOutputError):
        ACCOUNT.check(spend_of(cells, [output(200, deposit | {"args": "0x00"})]), cells)


def test_the_single_key_lock_proves_its_inputs():
    key = SecretKey.generate(SINGLE_SET)
    single = {"lock": "single", "code_hash": SINGLE}
    account = account_of(key.public_key, **single)
    cell, parent = made_by_parent(output(9000, account.script))
    tx = spend_of([cell], [output(9000, STRANGER)])
    with pytest.raises(InputError, match=r"parents=\["):
        account.sign(tx, [cell], key)
    account.sign(tx, [cell], key, parents=[parent])

    asked = []

    def rpc(method, params):
        asked.append((method, params))
        return {"transaction": parent, "tx_status": {"status": "committed"}}

    understated = cell | {"output": output(100, account.script)}
    tx = spend_of([cell], [output(100, STRANGER)])
    with pytest.raises(VerificationError, match="not the one that its transaction made"):
        account_of(key.public_key, **single, rpc=rpc).sign(tx, [understated], key)
    assert asked == [("get_transaction", [cell["out_point"]["tx_hash"]])]
    assert account_of(key.public_key, **single, rpc=rpc).review(tx).fee == 8900
    for reply in [None, {"transaction": None}, parent | {"version": "0x1"}]:
        with pytest.raises(InputError, match="is needed"):
            account_of(key.public_key, **single, rpc=lambda *_, it=reply: it).review(tx)


def test_the_review_is_data_and_text_and_warns_of_what_sign_refuses():
    cells = [made_by_parent(it)[0] for it in (output(9000), output(100, STRANGER))]
    review = ACCOUNT.review(spend_of(cells, [output(100, STRANGER), output(200)]), cells)
    assert [(it.capacity, it.change) for it in review.outputs] == [(100, False), (200, True)]
    assert [it.indices for it in review.other_inputs] == [(1,)]
    assert review.fee == 8800 and "over the cap" in review.warnings[0]
    for part in [review.tx_hash, ACCOUNT.address, "8800 CKB", review.warnings[0]]:
        assert part in str(review)
