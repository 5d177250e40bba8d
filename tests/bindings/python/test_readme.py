"""The README's examples of the wallet and of signing, on the real node."""

import re
from pathlib import Path

import pyckb

from chain import (
    CHAIN,
    URL,
    account_on_chain,
    cells_of,
    fund,
    funded_key,
    new_payee,
    on_chain,
    received,
    settle,
)
from ckb_sphincs import Account, AccountList
from support import spend_of

pytestmark = on_chain
MANUAL = Path(__file__).with_name("README.md").read_text(encoding="utf-8")
_, PAYING, DEPOSITS, SIGNING = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)


def test_paying_and_deposits(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    key = funded_key()
    names = {"key": key, "customer": new_payee(), "cold_key": key, "cursor": None}
    code, urls = re.subn(r"http://[\d.:]+", URL, PAYING)
    assert urls == 1
    exec(code, names)
    fund((names["wallet"].accounts(key, 18).address(17), "500"))
    assert received(names["customer"]) == [100.5]

    names["hot_address"] = new_payee()
    exec(DEPOSITS, names)
    assert len(AccountList.read("accounts.json")) == 100_000
    assert 499 < names["wallet"].balance(names["hot_address"]).total <= 500


def test_signing(capsys):
    key, code = funded_key(), CHAIN["code"]["all-in-one"]
    cells = cells_of(account_on_chain(key.public_key).script)
    names = {"Account": Account, "pyckb": pyckb, "key": key, "cells": cells}
    names["code_hash"], names["tx_hash"] = code["codeHash"], code["cellDep"]["outPoint"]["txHash"]
    names["tx"] = spend_of(cells, [cells[0]["output"]])
    index = hex(code["cellDep"]["outPoint"]["index"])
    exec(SIGNING.replace('"0x0"', f'"{index}"'), names)
    assert settle(pyckb.rpc.send_transaction(names["signed"]))["hash"] in capsys.readouterr().out
