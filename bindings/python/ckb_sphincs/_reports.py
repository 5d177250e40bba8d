"""Reads the tool's JSON reports into dataclasses, as their annotations direct."""

import dataclasses
import functools
import types
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from typing import (
    Annotated,
    Any,
    Literal,
    TypeVar,
    Union,
    cast,
    get_args,
    get_origin,
    get_type_hints,
)

T = TypeVar("T")
Reader = Callable[[Any], Any]


@dataclasses.dataclass(frozen=True)
class Key:
    """Marks a field that the report has under another name."""

    name: str | None


WHOLE = Key(None)
"""Marks a field that is read from the whole report."""


def scaled(count: int, decimals: int) -> Decimal:
    """Goes through text, as arithmetic would round to the caller's decimal context."""
    whole, fraction = divmod(abs(count), 10**decimals)
    sign = "-" if count < 0 else ""
    return Decimal(f"{sign}{whole}.{fraction:0{decimals}}".rstrip("0"))


def in_ckb(shannons: int | str) -> Decimal:
    return scaled(int(shannons), 8)


Ckb = Annotated[Decimal, in_ckb]
"""An amount of CKB, which the report has in shannons."""


def read(kind: type[T], report: dict[str, Any]) -> T:
    return kind(**fields_of(kind, report))


def fields_of(kind: type, report: dict[str, Any]) -> dict[str, Any]:
    return {name: field(report.get(key) if key else report) for name, key, field in _fields(kind)}


@functools.cache
def _reader(kind: object) -> Reader:
    origin, args = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return next(filter(callable, args[1:]), None) or _reader(args[0])
    if origin in (Union, types.UnionType):
        present = _reader(args[0])
        return lambda value: None if value is None else present(value)
    if origin is tuple:
        item = _reader(args[0])
        return lambda values: tuple(map(item, values or ()))
    if origin is Literal or kind in (str, bool):
        return lambda value: value
    if kind is datetime:
        return lambda text: datetime.fromisoformat(text.replace("Z", "+00:00"))
    if dataclasses.is_dataclass(kind):
        return functools.partial(read, cast(Any, kind))
    return cast(Reader, kind)


@functools.cache
def _fields(kind: type) -> list[tuple[str, str | None, Reader]]:
    fields = []
    for name, hint in get_type_hints(kind, include_extras=True).items():
        keys = [mark.name for mark in getattr(hint, "__metadata__", ()) if isinstance(mark, Key)]
        fields.append((name, keys[0] if keys else name, _reader(hint)))
    return fields
