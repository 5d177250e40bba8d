from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias, final

__all__ = [
    "LIMITED_USE_SETS",
    "SETS",
    "Account",
    "Multisig",
    "PublicKey",
    "SecretKey",
    "__version__",
    "generate_phrase",
    "transaction_size",
    "verify_message",
]

_Bytes: TypeAlias = bytes | bytearray
_Json: TypeAlias = dict[str, Any]
_OnProgress: TypeAlias = Callable[[Literal["key", "signature"], float], object] | None

__version__: str
SETS: tuple[str, ...]
LIMITED_USE_SETS: tuple[str, ...]

def generate_phrase(set: str) -> str: ...
def transaction_size(transaction: _Json) -> int: ...
def verify_message(
    address: str,
    message: str | _Bytes,
    proof: str | Sequence[str],
    *,
    allow_unknown_lock: bool = False,
) -> list[PublicKey]: ...
@final
class PublicKey:
    @staticmethod
    def parse(text: str) -> PublicKey: ...
    @staticmethod
    def from_bytes(data: _Bytes, set: str) -> PublicKey: ...
    @staticmethod
    def from_key_file(text: str) -> PublicKey: ...
    @property
    def set(self) -> str: ...
    @property
    def checksummed(self) -> str: ...
    def verify(self, message: _Bytes, signature: _Bytes) -> bool: ...
    def __bytes__(self) -> bytes: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class SecretKey:
    @staticmethod
    def generate(set: str, *, on_progress: _OnProgress = None) -> SecretKey: ...
    @staticmethod
    def from_phrase(
        phrase: str,
        set: str,
        account: int = 0,
        *,
        seed_passphrase: str | None = None,
        on_progress: _OnProgress = None,
    ) -> SecretKey: ...
    @staticmethod
    def from_key_file(
        text: str, passphrase: str | None = None, *, on_progress: _OnProgress = None
    ) -> SecretKey: ...
    @staticmethod
    def from_bytes(data: _Bytes, set: str, *, on_progress: _OnProgress = None) -> SecretKey: ...
    @property
    def set(self) -> str: ...
    @property
    def public_key(self) -> PublicKey: ...
    def sign_message(
        self,
        message: str | _Bytes,
        *,
        multisig: Multisig | str | None = None,
        on_progress: _OnProgress = None,
    ) -> str: ...
    def sign(
        self, message: _Bytes, *, deterministic: bool = False, on_progress: _OnProgress = None
    ) -> bytes: ...
    def to_key_file(self, passphrase: str | None) -> str: ...
    def to_bytes(self) -> bytes: ...
    def wipe(self) -> None: ...

@final
class Multisig:
    def __new__(
        cls,
        keys: Sequence[PublicKey],
        threshold: int,
        *,
        required: int = 0,
        signers: Sequence[PublicKey] | None = None,
    ) -> Multisig: ...

@final
class Account:
    def __new__(
        cls,
        owner: PublicKey | Multisig,
        *,
        lock: Literal["single", "all-in-one"],
        network: Literal["mainnet", "testnet", "dev"],
        code_hash: str,
        hash_type: str,
        cell_dep: _Json,
        trusted: bool = False,
    ) -> Account: ...
    @staticmethod
    def nervos(
        owner: PublicKey | Multisig,
        network: Literal["mainnet", "testnet"],
        *,
        cell_dep: _Json | None = None,
    ) -> Account: ...
    @staticmethod
    def from_multisig_file(
        text: str,
        *,
        cell_dep: _Json,
        signers: Sequence[PublicKey] | None = None,
        trusted: bool = False,
    ) -> Account: ...
    @property
    def address(self) -> str: ...
    @property
    def script(self) -> _Json: ...
    @property
    def scripts(self) -> list[_Json]: ...
    def placeholder_witness(self) -> bytes: ...
    def prepare(self, transaction: _Json, cells: Sequence[_Json]) -> _Json: ...
    def sign(
        self,
        transaction: _Json,
        cells: Sequence[_Json],
        key: SecretKey,
        *,
        on_progress: _OnProgress = None,
    ) -> _Json: ...
    def combine(self, copies: Sequence[_Json], cells: Sequence[_Json]) -> _Json: ...
    def missing_signatures(self, transaction: _Json, cells: Sequence[_Json]) -> int: ...
