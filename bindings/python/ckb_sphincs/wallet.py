"""The tool's wallet, which pays each id exactly once."""

import json
import os
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timezone
from decimal import Decimal
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from . import _native
from ._native import AccountList, Holder, PublicKey, SecretKey
from ._reports import read
from .errors import InputError
from .results import Balance, Deposits, Event, Payment, Stake, Status, Unfinished, _payment

Amount: TypeAlias = str | Decimal
"""CKB, unless it names another unit, as "25.5 USDI" and "17531 shannons" do."""
Payer: TypeAlias = SecretKey | Holder
Owner: TypeAlias = SecretKey | PublicKey | Holder
PathLike: TypeAlias = str | os.PathLike[str]


class Payee(NamedTuple):
    """One row of a list. The memo stays off the chain."""

    to: str
    amount: Amount
    token: str | None = None
    memo: str | None = None


class _Terms(NamedTuple):
    id: str | None
    confirmations: int
    fee_rate: int | None
    dry_run: bool

    def read(self, report: str) -> Payment:
        return _payment(json.loads(report), self.id)


class _List(NamedTuple):
    rows: Sequence[Payee] = ()
    csv: PathLike | None = None
    tokens: Sequence[str] = ()
    base_units: bool = False
    allow_unknown_lock: bool = False
    allow_repeats: bool = False


class Wallet:
    """A node and a home folder, as the tool uses them. It holds no key and no connection, so any
    number of threads and processes can share it.

    `url` is one node, which is trusted, or several, which must agree. `network` adds that
    network's public endpoints. A call waits up to `timeout` seconds for a block or for another
    call, and `rpc_timeout` for one reply. `lock` and `deployment` choose among a key's addresses.

    Every method that sends takes these:

    - `confirmations`: how many blocks must hold or follow the transaction before it returns. With
      0, it returns once the node has it.
    - `fee_rate`: shannons for 1,000 bytes. A higher one replaces an attempt that is in the pool.
    - `dry_run`: it signs and checks, and sends nothing.
    """

    def __init__(
        self,
        url: str | Sequence[str] | None = None,
        home: PathLike | None = None,
        *,
        network: Literal["mainnet", "testnet", "local"] | None = None,
        timeout: float | None = None,
        rpc_timeout: float | None = None,
        max_fee: Amount | None = None,
        allow_stale_node: bool = False,
        lock: Literal["single", "all-in-one"] | None = None,
        deployment: str | None = None,
    ) -> None:
        urls = [url] if isinstance(url, str) else list(url or ())
        if url is not None and not urls:
            raise InputError("url names no node: pass a URL, several, or None")
        self._settings = _native.Settings(
            urls=urls,
            home=home,
            network=network,
            timeout=timeout,
            rpc_timeout=rpc_timeout,
            max_fee=max_fee,
            allow_stale_node=allow_stale_node,
            lock=lock,
            deployment=deployment,
        )

    @property
    def home(self) -> Path:
        """The folder that has the ids. Back it up."""
        return self._settings.home

    def __repr__(self) -> str:
        # A URL can hold a password.
        return f"<Wallet in {self.home}>"

    def address(self, holder: Owner) -> str:
        """The address to give out, once its lock's code has been found and tried."""
        return str(json.loads(_native.address(self._settings, holder)))

    def balance(self, of: Owner | AccountList | str) -> Balance:
        """What a holder, a list or an address has, and what is on its way."""
        return read(Balance, json.loads(_native.balance(self._settings, of)))

    def history(
        self,
        of: Owner | AccountList | str,
        *,
        start: date | str | None = None,
        end: date | str | None = None,
    ) -> list[Event]:
        """The committed transactions, from old to new. Both ends are included. A `date`, and text
        that names no offset, are in UTC."""
        report = _native.history(self._settings, of, _period(start), _period(end))
        return [read(Event, event) for event in json.loads(report)]

    def pay(
        self,
        key: Payer,
        to: str,
        amount: Amount,
        *,
        id: str,
        token: str | None = None,
        base_units: bool = False,
        memo: str | None = None,
        allow_unknown_lock: bool = False,
        confirmations: int = 1,
        fee_rate: int | None = None,
        dry_run: bool = False,
    ) -> Payment:
        """Pays once for each `id`, however often it is called and however a call ended.

        `token` is a type hash, or a symbol that the wallet is sure of. With `base_units`, the
        amount counts those.
        """
        return self.pay_list(
            key,
            [Payee(to, amount, token, memo)],
            id=id,
            base_units=base_units,
            allow_unknown_lock=allow_unknown_lock,
            confirmations=confirmations,
            fee_rate=fee_rate,
            dry_run=dry_run,
        )

    def pay_list(
        self,
        key: Payer,
        payees: Iterable[Payee | tuple[str, Amount]],
        *,
        id: str,
        base_units: bool = False,
        allow_repeats: bool = False,
        allow_unknown_lock: bool = False,
        confirmations: int = 1,
        fee_rate: int | None = None,
        dry_run: bool = False,
    ) -> Payment:
        """Pays up to 4,000 payees in one transaction, or none of them."""
        rows = [Payee(*row) for row in payees]
        given = _List(rows, None, (), base_units, allow_unknown_lock, allow_repeats)
        terms = _Terms(_required(id), confirmations, fee_rate, dry_run)
        return terms.read(_native.pay(self._settings, key, given, terms))

    def pay_csv(
        self,
        key: Payer,
        path: PathLike,
        *,
        id: str,
        tokens: Sequence[str] = (),
        base_units: bool = False,
        allow_repeats: bool = False,
        allow_unknown_lock: bool = False,
        confirmations: int = 1,
        fee_rate: int | None = None,
        dry_run: bool = False,
    ) -> Payment:
        """The same for a spreadsheet's file. `tokens` says which tokens its symbols mean."""
        given = _List((), os.fspath(path), tokens, base_units, allow_unknown_lock, allow_repeats)
        terms = _Terms(_required(id), confirmations, fee_rate, dry_run)
        return terms.read(_native.pay(self._settings, key, given, terms))

    def pay_all(
        self,
        key: Payer,
        to: str,
        *,
        id: str,
        token: str | None = None,
        allow_unknown_lock: bool = False,
        confirmations: int = 1,
        fee_rate: int | None = None,
        dry_run: bool = False,
    ) -> Payment:
        """Pays all of `token`, or else all plain CKB but what the payer's other cells need."""
        terms = _Terms(_required(id), confirmations, fee_rate, dry_run)
        return terms.read(
            _native.pay_all(self._settings, key, to, token, allow_unknown_lock, terms)
        )

    def status(self, id: str) -> Status | None:
        """Where the payment with this id is, or None if the id is unused. It sends nothing."""
        report = json.loads(_native.status(self._settings, id))
        return None if report is None else read(Status, report)

    def transaction_status(self, tx_hash: str) -> Status:
        """Where any transaction is."""
        return read(Status, json.loads(_native.transaction_status(self._settings, tx_hash)))

    def unfinished(self) -> list[Unfinished]:
        """The home folder's payments that are not final, the oldest first."""
        return [read(Unfinished, it) for it in json.loads(_native.unfinished(self._settings))]

    def cancel(
        self,
        key: Payer,
        id: str,
        *,
        confirmations: int = 1,
        fee_rate: int | None = None,
        dry_run: bool = False,
    ) -> Payment:
        """Ends a payment by spending one of its cells back to the payer. It raises `RefusedError`
        if the payment won."""
        terms = _Terms(_required(id), confirmations, fee_rate, dry_run)
        return terms.read(_native.cancel(self._settings, key, terms))

    def find_spends(self, holder: Owner) -> list[str]:
        """Records the holder's spends that the home folder does not know, and gives their hashes.
        Each then needs `tie` or `dismiss`."""
        return list(json.loads(_native.find_spends(self._settings, holder)))

    def tie(self, tx_hash: str, id: str) -> None:
        """Says that a spend which was found is the payment with this id."""
        _native.tie(self._settings, tx_hash, id)

    def dismiss(self, *tx_hashes: str) -> None:
        """Says that these spends had no id. If one had, that id would be paid again."""
        _native.dismiss(self._settings, tx_hashes)

    def dao_list(self, of: Owner | str) -> list[Stake]:
        """Each cell in the Nervos DAO, what it has earned and when it can be claimed."""
        return [read(Stake, it) for it in json.loads(_native.dao_list(self._settings, of))]

    def dao_deposit(
        self,
        key: Payer,
        amount: Amount,
        *,
        confirmations: int = 1,
        fee_rate: int | None = None,
        dry_run: bool = False,
    ) -> Payment:
        """Deposits CKB. Until one call has returned, an equal call is its rerun."""
        terms = _Terms(None, confirmations, fee_rate, dry_run)
        return terms.read(_native.dao_deposit(self._settings, key, amount, terms))

    def dao_request(
        self,
        key: Payer,
        out_point: str | None = None,
        *,
        now: bool = False,
        confirmations: int = 1,
        fee_rate: int | None = None,
        dry_run: bool = False,
    ) -> Payment:
        """Requests the withdrawal of one deposit, or of all. That stops its earnings, so unless
        `now` is true, it takes only those in the last two days of their cycle."""
        terms = _Terms(None, confirmations, fee_rate, dry_run)
        return terms.read(_native.dao_request(self._settings, key, out_point, now, terms))

    def dao_claim(
        self,
        key: Payer,
        out_point: str | None = None,
        *,
        confirmations: int = 1,
        fee_rate: int | None = None,
        dry_run: bool = False,
    ) -> Payment:
        """Claims one withdrawal, or all whose cycle is over."""
        terms = _Terms(None, confirmations, fee_rate, dry_run)
        return terms.read(_native.dao_claim(self._settings, key, out_point, terms))

    def accounts(self, holder: Owner, count: int, *, first: int = 0) -> AccountList:
        """Deposit addresses that the holder's one signature sweeps. They need no secret."""
        return _native.accounts(self._settings, holder, first, count)

    def deposits(
        self,
        accounts: AccountList,
        *,
        after: str | None = None,
        from_block: int | None = None,
        confirmations: int | None = None,
        tokens: Sequence[str] = (),
    ) -> Deposits:
        """Each deposit since the cursor `after` once, at 24 blocks deep by default. With no cursor,
        it starts at `from_block`, or else at the first deposit. Only `tokens` are credited."""
        report = _native.deposits(
            self._settings, accounts, after, from_block, confirmations, tokens
        )
        return read(Deposits, json.loads(report))

    def sweep(
        self,
        key: Payer,
        accounts: AccountList,
        to: str,
        *,
        tokens: Sequence[str] | None = None,
        allow_unknown_lock: bool = False,
        confirmations: int = 1,
        fee_rate: int | None = None,
        dry_run: bool = False,
    ) -> Payment:
        """Gathers the CKB and the tokens at a list's addresses. `tokens` leaves all others."""
        terms = _Terms(None, confirmations, fee_rate, dry_run)
        return terms.read(
            _native.sweep(self._settings, key, accounts, to, tokens, allow_unknown_lock, terms)
        )

    def sweep_derived(
        self,
        phrase: str,
        accounts: AccountList,
        to: str,
        *,
        seed_passphrase: str | None = None,
        allow_unknown_lock: bool = False,
        confirmations: int = 1,
        fee_rate: int | None = None,
        dry_run: bool = False,
    ) -> Payment:
        """Gathers the plain CKB of a list of a phrase's keys, each of which signs for itself."""
        terms = _Terms(None, confirmations, fee_rate, dry_run)
        report = _native.sweep_derived(
            self._settings, phrase, seed_passphrase, accounts, to, allow_unknown_lock, terms
        )
        return terms.read(report)


def _required(id: object) -> str:
    """With no id, a crash just after the call would make its rerun a second payment."""
    if not isinstance(id, str):
        name = type(id).__name__
        raise TypeError(f'id is a str that names the payment, such as "w-1041", not {name}')
    return id


def _period(moment: date | str | None) -> str | None:
    if isinstance(moment, datetime):
        return moment.astimezone(timezone.utc).isoformat(timespec="seconds")
    return moment.isoformat() if isinstance(moment, date) else moment
