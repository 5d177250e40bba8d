"""Transactions, where they need no node."""

import copy
import json
import random

import pytest

from ckb_sphincs import Error, InputError, Multisig, SecretKey, transaction_size
from support import CELL_DEP, SET, TABLE, account_of, spend_of

KEYS = [SecretKey.generate(SET) for _ in range(3)]
ALONE = account_of(KEYS[0].public_key)
SHARED = account_of(Multisig([key.public_key for key in KEYS], 2))
ODD_VALUES = [None, True, -1, 1.5, 1 << 70, b"", [], {}, [[]], "", "0x", "0xé", "é0", "\ud800"]
ODD_VALUES += ["0x0", "0x00", "0x" + "f" * 17, "0x" + "00" * 32, "data127", "data300", "type"]


def spend(account):
    output = {"capacity": hex(900 * 10**8), "lock": account.script, "type": None}
    places = [{"tx_hash": "0x" + "22" * 32, "index": hex(at)} for at in range(2)]
    cells = [{"out_point": place, "output": output, "output_data": "0x"} for place in places]
    return spend_of(cells, [output, output]), cells


def places_in(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []
    )
    for key in keys:
        yield value, key
        yield from places_in(value[key])


def test_preparing_gives_the_final_size_and_changes_no_argument():
    tx, cells = spend(ALONE)
    before = copy.deepcopy(tx)
    prepared = ALONE.prepare(tx, cells)
    assert prepared["cell_deps"] == [CELL_DEP]
    assert prepared["witnesses"] == ["0x" + ALONE.placeholder_witness().hex(), "0x"]
    assert ALONE.prepare(prepared | {"hash": "0x"}, cells) == prepared
    signed = ALONE.sign(tx, cells, KEYS[0])
    assert transaction_size(signed) == transaction_size(prepared)
    assert [ALONE.missing_signatures(it, cells) for it in (prepared, signed)] == [1, 0]
    assert tx == before


def test_cells_are_taken_as_get_live_cell_gives_them():
    tx, cells = spend(ALONE)
    data = {"content": "0x", "hash": "0x" + "00" * 32}
    live = [{"output": cell["output"], "data": data} for cell in cells]
    assert ALONE.missing_signatures(ALONE.sign(tx, live, KEYS[0]), cells) == 0


def test_mistakes_are_named():
    tx, cells = spend(ALONE)
    for call, says in [
        (lambda: ALONE.sign(tx, cells[:1], KEYS[0]), "needs as many cells"),
        (lambda: ALONE.sign(tx, cells[::-1], KEYS[0]), "cell 0 is not what input 0 spends"),
        (lambda: ALONE.sign(tx, cells, KEYS[1]), "not one of this address's keys"),
        (lambda: SHARED.sign(tx, cells, KEYS[0]), "no input is this address's"),
        (lambda: ALONE.prepare(tx, [it | {"output_data": None} for it in cells]), "without its"),
        (lambda: ALONE.prepare(tx | {"version": 0}, cells), "not in the node's JSON"),
        (lambda: SHARED.combine([], cells), "no transactions"),
        (lambda: account_of(KEYS[0].public_key, network="main"), "the network is"),
    ]:
        with pytest.raises(InputError, match=says):
            call()


def test_no_value_in_any_place_panics():
    tx, cells = spend(SHARED)
    text = json.dumps([SHARED.sign(tx, cells, KEYS[0]), cells[0], cells[1]])
    outcomes = set()
    for at in range(len(list(places_in(json.loads(text))))):
        for odd in ODD_VALUES:
            given = json.loads(text)
            parent, key = list(places_in(given))[at]
            parent[key] = odd
            try:
                SHARED.combine([SHARED.prepare(given[0], given[1:]), given[0]], given[1:])
                outcomes.add("taken")
            except Error:
                outcomes.add("refused")
    assert outcomes == {"taken", "refused"}


def test_no_damage_to_a_witness_or_a_key_file_panics_or_passes():
    rng = random.Random(0)
    tx, cells = spend(SHARED)
    signed = SHARED.sign(tx, cells, KEYS[0])
    witness, file = signed["witnesses"][0], KEYS[0].to_key_file(None)
    for _ in range(300):
        at = rng.randrange(2, 120)
        damaged = witness[:at] + rng.choice("0123456789abcdef") + witness[at + 1 :]
        try:
            assert SHARED.missing_signatures(signed | {"witnesses": [damaged, "0x"]}, cells) > 0
        except InputError as error:
            assert "WitnessArgs" in str(error)
    for text in [file, TABLE["key_file"]["text"]]:
        for at in range(len(text)):
            damaged = text[:at] + rng.choice('0é"{ ') + text[at + 1 :]
            try:
                assert SecretKey.from_key_file(damaged).to_bytes() == KEYS[0].to_bytes()
            except Error as error:
                assert KEYS[0].to_bytes()[:8].hex() not in str(error)
