"""What the wallet reports. An amount of CKB is an exact `Decimal`, and never shannons."""

import dataclasses
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any, Literal

from ._reports import WHOLE, Ckb, Key, in_ckb, read, scaled

__all__ = [
    "AccountChange",
    "AddressBalance",
    "Balance",
    "Cell",
    "Deposit",
    "DepositSum",
    "Deposits",
    "Due",
    "Event",
    "EventKind",
    "OtherInputs",
    "Output",
    "Paid",
    "Payment",
    "Pending",
    "PendingToken",
    "Review",
    "Stake",
    "State",
    "Status",
    "Token",
    "TokenChange",
    "Transaction",
    "Unfinished",
]

State = Literal[
    "committed",
    "submitted",
    "built",
    "dropped",
    "replaced",
    "void",
    "cancelling",
    "cancelled",
    "unknown",
]
EventKind = Literal["received", "sent", "moved", "dao_deposit", "dao_request", "dao_claim"]


@dataclass(frozen=True)
class _OfToken:
    type_hash: str
    standard: str
    symbol: str | None
    """Anyone can give a token any symbol. Only the type hash says which token it is."""
    symbol_trusted: Annotated[bool, bool]
    decimals: int | None


@dataclass(frozen=True)
class Token(_OfToken):
    base_units: Annotated[int, Key("amount")]

    @property
    def amount(self) -> Decimal | None:
        """In whole tokens, if their decimals are known."""
        return None if self.decimals is None else scaled(self.base_units, self.decimals)


@dataclass(frozen=True)
class TokenChange(Token):
    """Negative for what left."""

    base_units: Annotated[int, Key("change")]


@dataclass(frozen=True)
class Due:
    """When a cell that is locked can be spent."""

    since: Annotated[str, Key("from")]
    about: datetime


@dataclass(frozen=True)
class Cell:
    out_point: str
    capacity: Ckb
    type_hash: str | None
    data_bytes: int
    token: Token | None
    reason: str | None
    """Why it is not spent, for a cell that stays where it is."""
    due: Due | None


@dataclass(frozen=True)
class Output:
    out_point: str
    address: str
    description: str
    capacity: Ckb
    type_hash: str | None
    data_bytes: int
    token: Token | None
    added: Token | None
    """What the payee gets, if this is an asset account that is topped up."""
    change: bool
    memo: str | None


@dataclass(frozen=True)
class OtherInputs:
    """The inputs under an address that is not the signer's."""

    address: str
    description: str
    indices: tuple[int, ...]


@dataclass(frozen=True)
class DepositSum:
    """What a transaction takes from the signer's deposit addresses."""

    addresses: int
    cells: int
    capacity: Ckb
    tokens: tuple[Token, ...]


@dataclass(frozen=True)
class Review:
    """What a transaction does. `str` gives the text that the tool shows."""

    tx_hash: str
    inputs: tuple[Cell, ...]
    other_inputs: tuple[OtherInputs, ...]
    deposits: DepositSum | None
    outputs: tuple[Output, ...]
    fee: Ckb
    size: int
    cycles: int | None
    warnings: tuple[str, ...]
    text: str = dataclasses.field(repr=False)

    def __str__(self) -> str:
        return self.text


def _review(report: dict[str, Any], text: str) -> Review:
    return read(Review, report | {"text": text})


@dataclass(frozen=True)
class Transaction:
    tx_hash: str
    status: State | Literal["dry_run"]
    block: int | None
    depth: int
    """How many blocks hold or follow it."""
    review: Review | None
    """None if an earlier call made it."""


@dataclass(frozen=True)
class Payment:
    """A payment is one transaction, but for a large sweep or step of the DAO. The first fields are
    then those of the last."""

    id: str | None
    status: State | Literal["dry_run"]
    tx_hash: str
    block: int | None
    depth: int
    resumed: bool
    """Whether an earlier call, or the tool, had sent all of it."""
    transactions: tuple[Transaction, ...]
    left: tuple[Cell, ...]
    """What stays, after a call that moves all."""


def _payment(report: dict[str, Any], id: str | None) -> Payment:
    def transaction(row: dict[str, Any]) -> Transaction:
        review = _review(row, report["texts"][row["tx_hash"]]) if "outputs" in row else None
        status = row.get("status", "dry_run")
        return Transaction(row["tx_hash"], status, row.get("block"), row.get("depth", 0), review)

    transactions = tuple(map(transaction, report["transactions"]))
    last = transactions[-1]
    return Payment(
        id=id,
        status=report["status"],
        tx_hash=last.tx_hash,
        block=last.block,
        depth=last.depth,
        resumed=all(it.review is None for it in transactions),
        transactions=transactions,
        left=tuple(read(Cell, cell) for cell in report["left"]),
    )


@dataclass(frozen=True)
class Status:
    tx_hash: str
    status: State
    block: int | None
    depth: int
    id: str | None
    rival: str | None
    """The transaction that has replaced it, or made it void."""


@dataclass(frozen=True)
class Unfinished(Status):
    """A payment that is not final."""

    file: str | None
    undone: bool
    """Whether it was reported, and the node has lost it since."""
    next: Literal["wait", "rerun", "resend", "send_file", "cancel_again"]


@dataclass(frozen=True)
class PendingToken(_OfToken):
    """In base units."""

    incoming: int
    outgoing: int


@dataclass(frozen=True)
class Pending:
    """What the node's pool is bringing and taking."""

    incoming: Ckb
    outgoing: Ckb
    change: Ckb
    tokens: tuple[PendingToken, ...]
    transactions: tuple[str, ...]


@dataclass(frozen=True)
class AddressBalance:
    address: str
    description: str
    account: int | None
    spendable: Ckb
    total: Ckb
    frozen: Ckb
    in_dao: Ckb
    tokens: tuple[Token, ...]
    left: tuple[Cell, ...]
    """The cells that a payment of CKB does not spend."""
    pending: Pending
    remedy: str | None
    """What to do about CKB that is frozen."""


@dataclass(frozen=True)
class Balance:
    spendable: Ckb
    total: Ckb
    frozen: Ckb
    """Under a lock whose code is not on the chain."""
    expected: Ckb
    """The total once all that is pending is committed."""
    pending: Pending
    whole_pool: bool
    """If false, only this home folder's own payments are sure to count as pending."""
    lost: tuple[Unfinished, ...]
    """Payments that the node has lost. They count in no amount."""
    addresses: tuple[AddressBalance, ...]

    @property
    def tokens(self) -> dict[str, Token]:
        """The sum of each token, by its type hash."""
        sums: dict[str, Token] = {}
        for token in (it for address in self.addresses for it in address.tokens):
            before = sums[token.type_hash].base_units if token.type_hash in sums else 0
            sums[token.type_hash] = dataclasses.replace(token, base_units=before + token.base_units)
        return sums


@dataclass(frozen=True)
class Paid:
    """One output that the holder paid for."""

    index: int
    to: str
    capacity: Ckb
    token: Token | None
    memo: str | None


@dataclass(frozen=True)
class AccountChange:
    """What a transaction did to one account of a list."""

    account: int
    address: str
    kind: EventKind
    change: Ckb
    held: Ckb
    """The change of the CKB in cells with a type script or data."""
    tokens: tuple[TokenChange, ...]
    senders: Annotated[tuple[str, ...], Key("from")]
    from_accounts: tuple[int, ...]
    payees: Annotated[tuple[str, ...], Key("to")]


@dataclass(frozen=True)
class Event:
    """One transaction of a history."""

    tx_hash: str
    block: int
    time: datetime
    kind: EventKind
    change: Ckb
    tokens: tuple[TokenChange, ...]
    fee: Ckb | None
    senders: Annotated[tuple[str, ...], Key("from")]
    payees: Annotated[tuple[str, ...], Key("to")]
    payments: tuple[Paid, ...]
    depth: int | None
    """Only a list's history has this, and `accounts`."""
    accounts: tuple[AccountChange, ...]


@dataclass(frozen=True)
class Stake:
    """A cell in the Nervos DAO."""

    out_point: str
    capacity: Ckb
    phase: Literal["deposited", "requested", "claimable"]
    earned: Ckb
    claimable_epoch: str
    claimable_about: datetime
    request_from: datetime | None
    """From then until `request_until` is the time to request a deposit's withdrawal."""
    request_until: datetime | None


def _deposited(report: dict[str, Any]) -> Decimal | None:
    if report["asset"].startswith("CKB"):
        return in_ckb(report["amount"])
    return Decimal(report["decimal_amount"]) if "decimal_amount" in report else None


@dataclass(frozen=True)
class Deposit:
    """A cell that came to an account."""

    out_point: str
    tx_hash: str
    block: int
    time: datetime
    account: int
    address: str
    asset: str
    """`CKB`, `CKB-held`, or a token's type hash."""
    amount: Annotated[Decimal | None, WHOLE, _deposited]
    """In CKB, or in whole tokens if their decimals are known."""
    base_units: Annotated[int, Key("amount")]
    """In shannons, or in a token's base units."""
    symbol: str | None
    reason: Literal["own", "unlisted_token", "held"] | None
    """Why it is not to be credited, if it is among the ignored."""


@dataclass(frozen=True)
class Deposits:
    """Store the cursor and the credits for `deposits` together, or neither."""

    deposits: tuple[Deposit, ...]
    ignored: tuple[Deposit, ...]
    cursor: str
    block: int
    """The last block that was read."""
    tip: int
    more: bool
    """Whether more blocks are ready, so that the next call need not wait."""
