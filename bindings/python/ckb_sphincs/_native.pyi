from collections.abc import Callable, Sequence
from decimal import Decimal
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypeAlias, final

from .results import Review

__all__ = [
    "LIMITED_USE_SETS",
    "SETS",
    "Account",
    "AccountList",
    "Holder",
    "Multisig",
    "PublicKey",
    "SecretKey",
    "Settings",
    "__version__",
    "accounts",
    "address",
    "balance",
    "cancel",
    "dao_claim",
    "dao_deposit",
    "dao_list",
    "dao_request",
    "deposits",
    "dismiss",
    "find_spends",
    "generate_phrase",
    "history",
    "pay",
    "pay_all",
    "status",
    "sweep",
    "sweep_derived",
    "tie",
    "transaction_size",
    "transaction_status",
    "unfinished",
    "verify_message",
]

_Amount: TypeAlias = str | Decimal
_Path: TypeAlias = str | PathLike[str]
_Rpc: TypeAlias = Callable[[str, list[Any]], Any] | None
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
        rpc: _Rpc = None,
    ) -> Account: ...
    @staticmethod
    def nervos(
        owner: PublicKey | Multisig,
        network: Literal["mainnet", "testnet"],
        *,
        cell_dep: _Json | None = None,
        rpc: _Rpc = None,
    ) -> Account: ...
    @staticmethod
    def from_multisig_file(
        text: str,
        *,
        cell_dep: _Json,
        signers: Sequence[PublicKey] | None = None,
        trusted: bool = False,
        rpc: _Rpc = None,
    ) -> Account: ...
    @property
    def address(self) -> str: ...
    @property
    def script(self) -> _Json: ...
    @property
    def scripts(self) -> list[_Json]: ...
    def placeholder_witness(self) -> bytes: ...
    def prepare(self, transaction: _Json, cells: Sequence[_Json]) -> _Json: ...
    def review(
        self,
        transaction: _Json,
        cells: Sequence[_Json] | None = None,
        *,
        parents: Sequence[_Json] = ...,
        headers: Sequence[_Json] = ...,
    ) -> Review: ...
    def check(
        self,
        transaction: _Json,
        cells: Sequence[_Json],
        *,
        parents: Sequence[_Json] = ...,
        headers: Sequence[_Json] = ...,
        max_fee: _Amount | None = None,
        burn: dict[str, int] | None = None,
        unspendable: Sequence[int] = ...,
        delegated: Sequence[str | _Json] = ...,
    ) -> None: ...
    def sign(
        self,
        transaction: _Json,
        cells: Sequence[_Json],
        key: SecretKey,
        *,
        parents: Sequence[_Json] = ...,
        headers: Sequence[_Json] = ...,
        max_fee: _Amount | None = None,
        burn: dict[str, int] | None = None,
        unspendable: Sequence[int] = ...,
        delegated: Sequence[str | _Json] = ...,
        on_progress: _OnProgress = None,
    ) -> _Json: ...
    def combine(self, copies: Sequence[_Json], cells: Sequence[_Json]) -> _Json: ...
    def missing_signatures(self, transaction: _Json, cells: Sequence[_Json]) -> int: ...

@final
class Holder:
    @staticmethod
    def from_multisig_file(text: str, keys: Sequence[SecretKey] = ...) -> Holder: ...

@final
class AccountList:
    @staticmethod
    def read(path: _Path) -> AccountList: ...
    def save(self, path: _Path) -> None: ...
    def address(self, account: int) -> str: ...
    def __len__(self) -> int: ...

# The rest is for wallet.py alone.

@final
class Settings:
    def __new__(
        cls,
        urls: Sequence[str],
        home: _Path | None,
        network: str | None,
        timeout: float | None,
        rpc_timeout: float | None,
        max_fee: _Amount | None,
        allow_stale_node: bool,
        lock: str | None,
        deployment: str | None,
    ) -> Settings: ...
    @property
    def home(self) -> Path: ...

def accounts(settings: Settings, holder: object, first: int, count: int) -> AccountList: ...
def address(settings: Settings, holder: object) -> str: ...
def balance(settings: Settings, of: object) -> str: ...
def cancel(settings: Settings, key: object, terms: object) -> str: ...
def dao_claim(settings: Settings, key: object, cell: str | None, terms: object) -> str: ...
def dao_deposit(settings: Settings, key: object, amount: _Amount, terms: object) -> str: ...
def dao_list(settings: Settings, of: object) -> str: ...
def dao_request(
    settings: Settings, key: object, cell: str | None, now: bool, terms: object
) -> str: ...
def deposits(
    settings: Settings,
    accounts: AccountList,
    after: str | None,
    from_block: int | None,
    confirmations: int | None,
    tokens: Sequence[str],
) -> str: ...
def dismiss(settings: Settings, tx_hashes: Sequence[str]) -> str: ...
def find_spends(settings: Settings, holder: object) -> str: ...
def history(settings: Settings, of: object, start: str | None, end: str | None) -> str: ...
def pay(settings: Settings, key: object, payees: object, terms: object) -> str: ...
def pay_all(
    settings: Settings,
    key: object,
    to: str,
    token: str | None,
    allow_unknown_lock: bool,
    terms: object,
) -> str: ...
def status(settings: Settings, id: str) -> str: ...
def sweep(
    settings: Settings,
    key: object,
    accounts: AccountList,
    to: str,
    tokens: Sequence[str] | None,
    allow_unknown_lock: bool,
    terms: object,
) -> str: ...
def sweep_derived(
    settings: Settings,
    phrase: str,
    seed_passphrase: str | None,
    accounts: AccountList,
    to: str,
    allow_unknown_lock: bool,
    terms: object,
) -> str: ...
def tie(settings: Settings, tx_hash: str, id: str) -> str: ...
def transaction_status(settings: Settings, tx_hash: str) -> str: ...
def unfinished(settings: Settings) -> str: ...
