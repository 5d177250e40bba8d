"""What the package raises. A message says what to do, and never holds a secret."""

from typing import Annotated, Any

from ._reports import Ckb, Key, fields_of
from .results import Deposit


class Error(Exception):
    """The base of all the others."""


class InputError(Error, ValueError):
    """A value is malformed, missing or ambiguous."""


class FileError(Error, ValueError):
    """A file cannot be read or written, or is damaged."""


class PassphraseError(Error):
    """The passphrase is wrong or missing."""


class VerificationError(Error):
    """A signature is not valid, a script fails, or an input is not what its parent made."""


class RefusedError(Error):
    """Going on could lose or strand funds."""


class UnspendableOutputError(RefusedError):
    """Nobody could ever spend an output."""

    output: int


class FeeError(RefusedError):
    """The fee is over the cap. Both are in CKB."""

    fee: Ckb
    cap: Ckb


class BurnError(RefusedError):
    """The outputs hold less of a token than the inputs."""

    type_hash: str
    base_units: Annotated[int, Key("amount")]


class DelegatedInputError(RefusedError):
    """The signature would also spend an input that is delegated to the key."""

    input: int
    out_point: str


class UndoneError(RefusedError):
    """A reorganisation has undone the block of a cursor. Take those deposits back, and go on from
    `cursor`. If that is None, the node cannot say which they are, and the message says what to do.
    """

    take_back: tuple[Deposit, ...]
    cursor: str | None


class FundsError(Error):
    """There is too little to pay with, or nothing to move."""


class NodeError(Error):
    """A node cannot be reached, is behind, or gave a reply that cannot be trusted."""


class RejectedError(Error):
    """The node turned the transaction down."""


class UnsettledError(Error):
    """The payment may have been sent. Make the same call again, which never pays twice."""

    tx_hash: str | None = None


class InDoubtError(UnsettledError):
    """The chain shows spends that the home folder does not know, and the id may be one of them."""

    unknown_spends: tuple[str, ...]
    matching: tuple[str, ...]
    """The spends with this payment's recipients and amounts."""
    addresses: tuple[str, ...]


def _make(name: str, message: str, details: dict[str, Any] | None) -> Error:
    """The extension module raises this."""
    error: Error = globals()[name](message)
    vars(error).update(fields_of(type(error), details or {}))
    return error
