"""SPHINCS+ keys, and transaction signing for the quantum-resistant locks of Nervos CKB."""

from ._native import (
    LIMITED_USE_SETS,
    SETS,
    Account,
    Multisig,
    PublicKey,
    SecretKey,
    __version__,
    generate_phrase,
    transaction_size,
    verify_message,
)
from .errors import Error, FileError, InputError, PassphraseError, RefusedError, VerificationError

__all__ = [
    "LIMITED_USE_SETS",
    "SETS",
    "Account",
    "Error",
    "FileError",
    "InputError",
    "Multisig",
    "PassphraseError",
    "PublicKey",
    "RefusedError",
    "SecretKey",
    "VerificationError",
    "__version__",
    "generate_phrase",
    "transaction_size",
    "verify_message",
]
