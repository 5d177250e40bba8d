"""An id is paid once on the real node, whatever happens to its calls."""

import contextlib
import multiprocessing
import os
import signal
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import pytest

from chain import URL, funded_key, new_payee, on_chain, received, rpc, settle, tool, wait_for
from ckb_sphincs import InDoubtError, NodeError, RefusedError, UnsettledError, Wallet
from relay import Relay, calls_in

pytestmark = [on_chain, pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")]


@pytest.fixture
def relay():
    with Relay(URL) as relay:
        yield relay


def assert_paid_once(home, key, payee, id):
    """Reruns the id, and then makes a payment that any second one would come before."""
    wallet = Wallet(URL, home)
    payment = wallet.pay(key, payee, "100", id=id, confirmations=0)
    settle(wallet.pay(key, payee, "61", id="last").tx_hash)
    assert sorted(received(payee)) == [61, 100]
    return payment


def test_an_id_of_python_is_paid_for_the_tool_and_the_reverse(tmp_path):
    key, payee, wallet = funded_key(), new_payee(), Wallet(URL, tmp_path)
    (tmp_path / "key").write_text(key.to_key_file(None))

    def transfer(id):
        args = ["--key-file", tmp_path / "key", "--to", payee, "--amount=100.5", "--id", id]
        return tool(tmp_path, "transfer", *args, "--yes", "--no-wait")["transactions"][0]

    ours = wallet.pay(key, payee, Decimal("100.50"), id="a", confirmations=0)
    rerun = transfer("a")
    assert (ours.resumed, rerun["resumed"], rerun["tx_hash"]) == (False, True, ours.tx_hash)
    theirs = transfer("b")
    rerun = wallet.pay(key, payee, " 100.5 ckb", id="b")
    assert (theirs["resumed"], rerun.resumed, rerun.tx_hash) == (False, True, theirs["tx_hash"])
    with pytest.raises(RefusedError, match="other recipients or amounts"):
        wallet.pay(key, payee, "101", id="b")
    settle(rerun.tx_hash)
    assert received(payee) == [100.5, 100.5]
    assert (wallet.status("a").status, wallet.status("c")) == ("committed", None)
    assert wallet.transaction_status(rerun.tx_hash).id == "b"


def test_a_lost_reply_is_unsettled_and_its_rerun_reports_the_payment(relay, tmp_path):
    key, payee = funded_key(), new_payee()

    def go_silent(methods, forward):
        reply = forward()
        if "send_transaction" not in methods:
            return reply
        relay.hook = lambda *_: None
        return None

    relay.hook = go_silent
    with pytest.raises(UnsettledError, match="make the same call again") as caught:
        Wallet(relay.url, tmp_path, timeout=0, rpc_timeout=2).pay(key, payee, "100", id="a")
    rerun = assert_paid_once(tmp_path, key, payee, "a")
    assert (rerun.resumed, rerun.tx_hash) == (True, caught.value.tx_hash)


@pytest.mark.parametrize("moment", ["planning", "sending", "waiting"])
def test_ctrl_c_ends_a_call_and_its_rerun_pays_once(moment, relay, tmp_path):
    """The relay is a thread of this process, so it also shows that the GIL is free."""
    key, payee = funded_key(), new_payee()
    pressed, raised, seen = threading.Lock(), threading.Event(), []

    def interrupt(methods, forward):
        is_due = {
            "planning": "get_cells" in methods,
            "sending": "send_transaction" in methods,
            "waiting": "send_transaction" in seen,
        }
        seen.extend(methods)
        if is_due[moment] and pressed.acquire(blocking=False):
            os.kill(os.getpid(), signal.SIGINT)
            # The request hangs until the call has ended, and then goes through after all.
            if moment != "waiting":
                raised.wait()
        return forward()

    relay.hook = interrupt
    wallet = Wallet(relay.url, tmp_path, rpc_timeout=300)
    with pytest.raises(KeyboardInterrupt):
        wallet.pay(key, payee, "100", id="a", confirmations=100_000)
    known = [it.id for it in Wallet(URL, tmp_path).unfinished()]
    raised.set()
    assert known == ([] if moment == "planning" else ["a"])
    assert assert_paid_once(tmp_path, key, payee, "a").resumed == (moment != "planning")
    assert seen.count("send_transaction") == (moment != "planning")


def test_the_example_is_killed_as_it_sends_and_pays_each_row_once(relay, tmp_path):
    key, payee = funded_key(), new_payee()
    (tmp_path / "key").write_text(key.to_key_file("x"))
    example = Path(__file__).with_name("examples") / "withdrawals.py"
    command = [sys.executable, example, relay.url, "home", "key", "db"]

    @contextlib.contextmanager
    def service():
        env = os.environ | {"CKB_SPHINCS_PASSPHRASE": "x"}
        with subprocess.Popen(command, cwd=tmp_path, env=env, stdout=subprocess.PIPE) as process:
            try:
                assert process.stdout.readline().startswith(b"Paying from ckt1")
                yield process
            finally:
                process.kill()

    def kill(methods, forward):
        reply = forward()
        if "send_transaction" in methods:
            first.kill()
        return reply

    rows = [(payee, "100"), ("ckt1typo", "100"), (payee, "100")]
    with contextlib.closing(sqlite3.connect(tmp_path / "db", isolation_level=None)) as db:

        def states():
            return [state for (state,) in db.execute("SELECT state FROM withdrawals")]

        with service() as first:
            relay.hook = kill
            db.executemany("INSERT INTO withdrawals (address, amount) VALUES (?, ?)", rows)
            assert first.wait(300) == -signal.SIGKILL
        assert states() == ["new"] * 3
        relay.behave()
        with service():
            wait_for(lambda: states() == ["paid", "stuck", "paid"], "the service's work")
    assert received(payee) == [100, 100]


def test_threads_and_forked_processes_share_a_wallet(tmp_path):
    key, payee, wallet = funded_key(), new_payee(), Wallet(URL, tmp_path)

    def pay(id):
        return wallet.pay(key, payee, "100", id=id).tx_hash

    wallet.balance(key)
    children = [multiprocessing.get_context("fork").Process(target=pay, args=id) for id in "ab"]
    for child in children:
        child.start()
    with ThreadPoolExecutor(4) as threads:
        hashes = list(threads.map(pay, "abab"))
    for child in children:
        child.join()
    assert [child.exitcode for child in children] == [0, 0]
    assert hashes[:2] == hashes[2:]
    for tx_hash in hashes:
        settle(tx_hash)
    assert received(payee) == [100, 100]


def test_a_payment_that_never_arrived_is_cancelled_for_good(relay, tmp_path):
    key, payee, wallet = funded_key(), new_payee(), Wallet(URL, tmp_path)
    relay.hook = lambda methods, forward: None if "send_transaction" in methods else forward()
    with pytest.raises(UnsettledError):
        Wallet(relay.url, tmp_path, timeout=0, rpc_timeout=1).pay(key, payee, "100", id="a")
    assert [(it.id, it.status) for it in wallet.balance(key).lost] == [("a", "dropped")]
    assert wallet.cancel(key, "a").status == wallet.status("a").status == "cancelled"
    with pytest.raises(RefusedError, match="use a new id"):
        wallet.pay(key, payee, "100", id="a")
    settle(wallet.pay(key, payee, "61", id="b").tx_hash)
    with pytest.raises(RefusedError, match="too late"):
        wallet.cancel(key, "b")
    assert received(payee) == [61]


def test_a_new_home_folder_doubts_an_id_until_it_is_tied(tmp_path):
    key, payee = funded_key(), new_payee()
    lost = Wallet(URL, tmp_path / "lost")
    other = lost.pay(key, payee, "70", id="other", confirmations=0).tx_hash
    paid = settle(lost.pay(key, payee, "100", id="a").tx_hash)["hash"]
    wallet = Wallet(URL, tmp_path / "new")
    with pytest.raises(InDoubtError, match=r"Wallet\.find_spends") as caught:
        wallet.pay(key, payee, "100", id="a")
    assert (set(caught.value.unknown_spends), caught.value.matching) == ({other, paid}, (paid,))
    assert set(wallet.find_spends(key.public_key)) == {other, paid}
    wallet.tie(paid, "a")
    wallet.dismiss()
    with pytest.raises(InDoubtError):
        wallet.status("other")
    wallet.dismiss(other)
    assert wallet.status("other") is None
    assert wallet.pay(key, payee, "100", id="a").tx_hash == paid


def test_a_network_is_two_sources_that_must_agree(relay, tmp_path, monkeypatch, caplog):
    key, payee = funded_key(), new_payee()
    with Relay(URL) as second:
        genesis = rpc("get_block_hash", ["0x0"])
        endpoints = f"testnet={relay.url} testnet={second.url} testnet-genesis={genesis}"
        monkeypatch.setenv("CKB_SPHINCS_ENDPOINTS", endpoints)
        paid = Wallet(home=tmp_path, network="testnet").pay(key, payee, "100", id="a")
        # The choice is remembered, and its notice comes once.
        assert Wallet(home=tmp_path).status("a").tx_hash == paid.tx_hash
        assert caplog.text.count("learns which addresses have one owner") == 1

        def hide_cells(methods, forward):
            reply = forward()
            for result in (it.get("result") for it in calls_in(reply)):
                if isinstance(result, dict) and "objects" in result:
                    result["objects"] = [it for it in result["objects"] if not is_payees(it)]
            return reply

        def is_payees(cell):
            return cell.get("out_point") == {"tx_hash": paid.tx_hash, "index": "0x0"}

        settle(paid.tx_hash)
        both = Wallet([relay.url, second.url], tmp_path)
        assert both.balance(payee).total == 100
        second.hook = hide_cells
        with pytest.raises(NodeError, match="disagree") as caught:
            both.balance(payee)
        assert relay.url in str(caught.value) and second.url in str(caught.value)

        second.hook = lambda *_: "not a reply"
        assert Wallet([URL, relay.url, second.url], tmp_path).balance(payee).total == 100
        assert second.url in caplog.records[-1].getMessage()
