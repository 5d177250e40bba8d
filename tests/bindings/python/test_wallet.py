"""The wallet, where it needs no node."""

import os
import pickle
import socket
import threading
from decimal import Decimal
from pathlib import Path

import pytest

from ckb_sphincs import InputError, NodeError, RefusedError, SecretKey, Wallet
from relay import Relay
from support import SET, in_child

KEY = SecretKey.generate(SET)
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@pytest.fixture
def closed_url():
    """A port that this test holds, and on which nothing listens."""
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        yield f"http://user:secret@127.0.0.1:{port.getsockname()[1]}/secret"


@pytest.mark.parametrize(
    ("changes", "error", "says"),
    [
        ({"amount": 100.5}, TypeError, "a float is not exact"),
        ({"amount": 100}, TypeError, "CKB or shannons"),
        ({"amount": Decimal("1e999999999")}, InputError, "out of range"),
        ({"id": None}, TypeError, "id is a str"),
        ({"id": 7}, TypeError, "id is a str"),
        ({"id": ""}, InputError, "from 1 to 200"),
        ({"id": "a\n"}, InputError, "no line ending"),
        ({"key": KEY.public_key}, TypeError, "SecretKey or a Holder, not PublicKey"),
        ({"key": "my secret phrase"}, TypeError, "not str$"),
        ({"confirmations": -1}, InputError, "confirmations is from 0"),
        ({"fee_rate": 1 << 64}, InputError, "fee_rate is from 0"),
        ({"token": "0x12"}, InputError, "neither a token's symbol"),
    ],
)
def test_a_bad_payment_is_refused_before_any_request(changes, error, says, closed_url, tmp_path):
    arguments = {"key": KEY, "to": "ckt1", "amount": "100", "id": "a"} | changes
    with pytest.raises(error, match=says):
        Wallet(closed_url, tmp_path).pay(**arguments)


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"url": []}, InputError),
        ({"home": ""}, InputError),
        ({"network": "main"}, InputError),
        ({"timeout": float("nan")}, InputError),
        ({"timeout": -1}, InputError),
        ({"rpc_timeout": 0}, InputError),
        ({"max_fee": 0.5}, TypeError),
        ({"lock": "both"}, InputError),
        ({"deployment": ""}, InputError),
    ],
)
def test_bad_settings_are_refused_at_once(arguments, error):
    with pytest.raises(error):
        Wallet(**arguments)


def test_the_home_folder_is_the_tools_and_does_not_move(tmp_path, monkeypatch):
    assert Wallet().home == Path(os.environ["CKB_SPHINCS_HOME"])
    monkeypatch.delenv("CKB_SPHINCS_HOME")
    monkeypatch.setenv("HOME", str(tmp_path))
    assert Wallet().home == Wallet(home="~/.ckb-sphincs-tools").home
    assert Wallet().home == tmp_path / ".ckb-sphincs-tools"
    monkeypatch.chdir(tmp_path)
    assert Wallet(home="books").home == tmp_path / "books"


def test_a_node_that_is_down_is_named_without_its_credentials(closed_url, tmp_path):
    wallet = Wallet(closed_url, tmp_path)
    with pytest.raises(NodeError, match=r"127\.0\.0\.1") as caught:
        wallet.balance(KEY)
    assert "secret" not in repr([caught.value, wallet])
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_with_no_node_the_error_offers_a_network(closed_url, tmp_path, monkeypatch):
    monkeypatch.setenv("CKB_SPHINCS_ENDPOINTS", f"local={closed_url}")
    with pytest.raises(NodeError, match='network="mainnet"'):
        Wallet(home=tmp_path).balance(KEY)


def test_a_child_that_is_forked_during_a_call_is_told_why_it_has_no_wallet(closed_url, tmp_path):
    asked, forked = threading.Event(), threading.Event()

    def hang(*_):
        asked.set()
        forked.wait()
        return {}

    def fails(error, url):
        with pytest.raises(error) as caught:
            Wallet(url, tmp_path).unfinished()
        return str(caught.value)

    with Relay(None) as relay:
        relay.hook = hang
        caller = threading.Thread(target=fails, args=[NodeError, relay.url])
        caller.start()
        asked.wait()
        is_refused = in_child(lambda: "spawn" in fails(RefusedError, closed_url))
        forked.set()
        caller.join()
    assert is_refused
    assert in_child(lambda: fails(NodeError, closed_url))
