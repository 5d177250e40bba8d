"""What the wallet does on the real node, and what it reports."""

import decimal
import logging
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from unittest import mock

import pyckb
import pytest

from chain import (
    CKB,
    URL,
    account_on_chain,
    cells_of,
    fund,
    funded_key,
    mint,
    new_payee,
    on_chain,
    received,
    rpc,
    settle,
    tool,
)
from ckb_sphincs import (
    AccountList,
    FeeError,
    FundsError,
    Holder,
    InputError,
    Payee,
    PublicKey,
    RefusedError,
    SecretKey,
    Wallet,
    generate_phrase,
)
from support import SET, spend_of

pytestmark = on_chain


@pytest.fixture
def wallet(tmp_path):
    return Wallet(URL, tmp_path)


def test_lists_are_paid_and_the_history_adds_up_to_the_balance(wallet, tmp_path):
    key, first, second = funded_key(), new_payee(), new_payee()
    payees = [Payee(first, "61.00000001", memo="rent"), (second, Decimal("1E+2"))]
    trial = wallet.pay_list(key, payees, id="a", dry_run=True)
    assert (trial.status, wallet.unfinished()) == ("dry_run", [])
    payment = wallet.pay_list(key, payees, id="a", fee_rate=2000, confirmations=0)
    review = payment.transactions[0].review
    assert [it.change for it in review.outputs] == [False, False, True]
    assert review.fee * CKB == 2 * review.size and first in str(review)

    file = tmp_path / "payees.csv"
    file.write_text(f"address;amount\r\n{first};1.234,50 CKB\r\n", encoding="utf-8-sig")
    settle(wallet.pay_csv(key, file, id="b").tx_hash)
    assert (received(first), received(second)) == ([61.00000001, 1234.5], [100])
    with decimal.localcontext() as context:
        context.prec = 3
        balance, events = wallet.balance(key.public_key), wallet.history(key)
    assert [it.kind for it in events] == ["received", "sent", "sent"]
    assert sum(it.change for it in events) == balance.total == balance.spendable
    assert (events[1].fee, events[1].payments[0].memo) == (review.fee, "rent")
    assert wallet.history(key, start=events[0].time, end=date(9999, 1, 1)) == events
    assert wallet.history(first, start=datetime.now(timezone.utc) + timedelta(days=1)) == []

    settle(wallet.pay_all(key, second, id="c").tx_hash)
    assert wallet.balance(key).total == 0
    with pytest.raises(FundsError, match="nothing to move"):
        wallet.pay_all(key, second, id="d")


def test_refusals_are_typed_and_their_advice_names_no_flag(wallet):
    key, payee = funded_key(), new_payee()
    unknown = pyckb.core.Script(bytearray([7] * 32), 1, bytearray(20)).addr()
    mistyped = PublicKey.parse(str(SecretKey.generate(SET).public_key))
    frugal = Wallet(URL, wallet.home, max_fee="1000 shannons")
    for call, error, says in [
        (lambda: wallet.pay(key, payee, "10001", id="a"), FundsError, "CKB"),
        (lambda: wallet.pay(key, payee, "1,000", id="a"), InputError, "comma"),
        (lambda: wallet.pay(key, payee, Decimal(100.1), id="a"), InputError, "8 decimals"),  # noqa: RUF032
        (lambda: wallet.pay(key, payee, Decimal("NaN"), id="a"), InputError, "a number"),
        (lambda: wallet.pay(key, payee, Decimal(-100), id="a"), InputError, "a number"),
        (lambda: wallet.pay(key, payee, "100", token="USD", id="a"), InputError, "Wallet.balance"),
        (lambda: wallet.pay(key, unknown, "100", id="a"), RefusedError, "allow_unknown_lock=True"),
        (lambda: wallet.pay_list(key, [(payee, "99")] * 2, id="a"), RefusedError, "allow_repeats"),
        (lambda: frugal.pay(key, payee, "100", id="a"), FeeError, "max_fee"),
        (lambda: wallet.address(mistyped), InputError, "checksummed"),
        (lambda: wallet.accounts(mistyped, 1), InputError, "checksummed"),
    ]:
        with pytest.raises(error, match=says) as caught:
            call()
        assert " --" not in str(caught.value)
    assert wallet.unfinished() == []


def test_a_multisig_of_the_tool_pays(wallet, tmp_path):
    keys, payee = [SecretKey.generate(SET) for _ in range(3)], new_payee()
    listed = [f"--public-key={key.public_key.checksummed}" for key in keys]
    tool(tmp_path, "multisig", "create", "--threshold=2", *listed, "--out", tmp_path / "shared")
    text = (tmp_path / "shared").read_text()
    fund((wallet.address(Holder.from_multisig_file(text)), "500"))
    settle(wallet.pay(Holder.from_multisig_file(text, keys[1:]), payee, "100", id="a").tx_hash)
    assert received(payee) == [100]


def test_a_token_is_paid_in_part_and_then_whole(wallet):
    key, payee = funded_key(), new_payee()
    token = mint(wallet.address(key), 10**30)
    with pytest.raises(InputError, match="base_units=True"):
        wallet.pay(key, payee, "7", token=token, id="a")
    wallet.pay(key, payee, Decimal(10**29 + 1), token=token, base_units=True, id="a")
    assert wallet.balance(key).tokens[token].base_units == 9 * 10**29 - 1
    settle(wallet.pay_all(key, payee, token=token, id="b").tx_hash)
    assert wallet.balance(payee).tokens[token].base_units == 10**30
    changes = [event.tokens[0].base_units for event in wallet.history(key)[1:]]
    assert changes == [10**30, -(10**29) - 1, 1 - 9 * 10**29]


def test_the_dao_pays_out_and_an_interrupted_deposit_is_made_once(wallet, caplog):
    key = funded_key()

    def interrupt(record):
        if record.getMessage().startswith("Waiting for its block"):
            raise KeyboardInterrupt

    logger = logging.getLogger("ckb_sphincs")
    with (
        caplog.at_level(logging.INFO, logger.name),
        mock.patch.object(logger, "filters", [interrupt]),
        pytest.raises(KeyboardInterrupt),
    ):
        wallet.dao_deposit(key, "4000")
    rerun = wallet.dao_deposit(key, "4000")
    assert rerun.resumed
    settle(rerun.tx_hash)
    [stake] = wallet.dao_list(key)
    assert (stake.phase, stake.capacity) == ("deposited", 4000)
    with pytest.raises(RefusedError, match="now=True"):
        wallet.dao_request(key, stake.out_point)
    request = wallet.dao_request(key, stake.out_point, now=True)
    with pytest.raises(FundsError, match="nothing to move"):
        wallet.dao_claim(key)

    # `Account` learns from the node's headers what a claim earns, which is fee if nobody takes it.
    [stake], account = wallet.dao_list(key), account_on_chain(key.public_key)
    cells = [it for it in cells_of(account.script) if it["output"]["type"]]
    blocks = [int.from_bytes(bytes.fromhex(cells[0]["output_data"][2:]), "little"), request.block]
    claim = spend_of(cells, [cells[0]["output"] | {"type": None}])
    for more in [[], [1]]:
        claim["header_deps"] = [rpc("get_block_hash", [hex(it)]) for it in blocks + more]
        assert account.review(claim).fee == stake.earned > 0

    rpc("generate_epochs", [hex(181)])
    claimed = wallet.dao_claim(key)
    [output] = claimed.transactions[0].review.outputs
    assert output.capacity + claimed.transactions[0].review.fee == 4000 + stake.earned
    assert wallet.dao_list(wallet.address(key)) == []


def test_deposits_are_given_once_and_swept_with_one_signature(wallet, tmp_path):
    key, payee = funded_key(), new_payee()
    accounts = wallet.accounts(key.public_key, 1000, first=5)
    accounts.save(tmp_path / "ours")
    owner = f"--public-key={key.public_key.checksummed}"
    tool(tmp_path, "accounts", owner, "--count=1000", "--first=5", "--out", tmp_path / "theirs")
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()
    accounts = AccountList.read(tmp_path / "theirs")
    with pytest.raises(InputError, match="no account 4"):
        accounts.address(4)

    fund((accounts.address(5), "100.5"), (accounts.address(1004), "200"))
    first = wallet.deposits(accounts, confirmations=1)
    assert [(it.account, it.amount) for it in first.deposits] == [(5, 100.5), (1004, 200)]
    token = mint(accounts.address(7), 77)
    second = wallet.deposits(accounts, after=first.cursor, confirmations=1, tokens=[token])
    assert [(it.account, it.asset, it.base_units) for it in second.deposits] == [(7, token, 77)]
    assert [it.account for it in wallet.balance(accounts).addresses] == [5, 7, 1004]
    assert [it.account for it in wallet.history(accounts)[0].accounts] == [5, 1004]

    swept = wallet.sweep(key, accounts, payee)
    assert [it.review.deposits.addresses for it in swept.transactions] == [3]
    assert sum(len(it) > 10_000 for it in settle(swept.tx_hash)["witnesses"]) == 1
    assert wallet.balance(accounts).total == 0
    assert wallet.balance(payee).tokens[token].base_units == 77


def test_a_list_of_a_phrases_keys_is_swept_with_the_phrase(wallet, tmp_path):
    phrase, payee = generate_phrase(SET), new_payee()
    (tmp_path / "phrase").write_text(phrase)
    args = ["--phrase-file", tmp_path / "phrase", "--set", SET, "--count=2"]
    tool(tmp_path, "accounts", *args, "--out", tmp_path / "list")
    accounts = AccountList.read(tmp_path / "list")
    fund((accounts.address(0), "100"), (accounts.address(1), "200"))
    with pytest.raises(InputError, match="sweep_derived"):
        wallet.sweep(SecretKey.from_phrase(phrase, SET), accounts, payee)
    swept = wallet.sweep_derived(phrase, accounts, payee)
    assert wallet.balance(payee).total == 300 - swept.transactions[0].review.fee
