"""Data as bytes. Decoding is safe on any input: it builds only the types listed here and in
library_types.py. Any other object crosses as a reference.

A frame has two parts. The structure is msgpack, in which a type that msgpack lacks is a list that
starts with a tag. The bytes of arrays follow in order, so no frame unfolds into more than it holds.
"""

import math
import re
from collections import Counter, deque, namedtuple
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any, Protocol

import msgpack
import numpy as np

from autograder.sandbox.faults import exactly
from autograder.sandbox.library_types import CODECS, key_of
from autograder.sandbox.pandas_parts import NotWhole
from autograder.sandbox.remote import is_reference

MAX_STRUCTURE = 4 * 2**20
MAX_ARRAYS = 64 * 2**20
_MAX_COLLISIONS = 10**6  # pairs of keys with one hash, in a frame
_FEW_KEYS = 32
_DTYPE = re.compile(r"[<>|]([biufcSU]\d{1,6}|[mM]8(\[\w{1,4}\])?)")


class WireError(ValueError):
    """A frame is malformed, or a value is too large or too deep to cross."""


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Opaque:
    """Takes the place of a test's own object, which a sandbox may not use. It equals nothing."""

    kind: str
    text: str

    def __repr__(self) -> str:
        return self.text


class References(Protocol):
    is_judge: bool

    def describe(self, value: Any) -> list[Any] | None: ...
    def find(self, number: Any, *parts: Any) -> Any: ...


@dataclass(frozen=True, slots=True, eq=False)
class _Tag:
    """Marks a list as the parts of another type."""

    name: str


# Classes that cross by name. Calling one on any value does no harm.
_TYPES = {kind.__name__: kind for kind in (bool, int, float, complex, str, list, tuple, dict, set)}
_BUILDERS: dict[str, Callable[..., Any]] = {
    "tuple": lambda *items: items,
    "set": lambda *items: set(items),
    "frozenset": lambda *items: frozenset(items),
    "deque": lambda *items: deque(items),
    "iterator": lambda advance: iter(advance, object()),
    "dict_keys": lambda *keys: dict.fromkeys(keys).keys(),
    "dict_values": lambda *values: dict(enumerate(values)).values(),
    "dict_items": lambda mapping: exactly(mapping, dict).items(),
    "namedtuple": lambda *parts: _build_named_tuple(*parts),
    "slice": slice,
    "type": lambda name: _TYPES[name],
    "dtype": lambda text: _dtype(text),
    "Counter": lambda counts: Counter({**counts}),
    "int": lambda digits: int(digits, 16),
    "complex": complex,
    "Fraction": lambda top, bottom: Fraction(int(top), int(bottom)),
    "Decimal": lambda text: _decimal(Decimal(text)),
    "range": lambda *ends: range(*_ends(*ends)),
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
    "timedelta": timedelta,
    "ellipsis": lambda: ...,
    "opaque": Opaque,
}
# Given other parts these could work for minutes, in C, where no alarm reaches.
_MADE_OF = {"type": str, "dtype": str, "Fraction": str, "Decimal": str, "opaque": str, "range": int}
_PARTS: dict[type, Callable[[Any], Any]] = {
    tuple: tuple,
    set: tuple,
    frozenset: tuple,
    deque: tuple,
    Counter: lambda counts: [dict(counts)],
    int: lambda number: [hex(number)],  # msgpack stops at 64 bits
    complex: lambda number: [number.real, number.imag],
    Fraction: lambda number: [str(number.numerator), str(number.denominator)],
    Decimal: lambda number: [str(_decimal(number))],
    range: lambda span: _ends(span.start, span.stop, span.step),
    date: lambda day: [day.isoformat()],
    datetime: lambda moment: [moment.isoformat()],
    timedelta: lambda span: [span.days, span.seconds, span.microseconds],
    type(...): lambda _: [],
    type({}.keys()): tuple,
    type({}.values()): tuple,
    type({}.items()): lambda items: [dict(items)],
    slice: lambda part: [part.start, part.stop, part.step],
}
_TAGS = {
    name: msgpack.ExtType(1, name.encode()) for name in [*_BUILDERS, *CODECS, "array", "reference"]
}
_READ_TAGS = {name.encode(): _Tag(name) for name in _TAGS}


def _ends(*ends: int) -> tuple[int, ...]:
    """A range or a decimal can stand for far more work than its bytes suggest."""
    if any(end.bit_length() > 4096 for end in ends) or range(*ends)[MAX_ARRAYS // 8 :]:
        raise WireError("a range is too large")
    return ends


def _dtype(text: str) -> np.dtype[Any]:
    return np.dtype(text) if text == "|O" else _layout(text)[0]


def _build_named_tuple(name: str, fields: list[str], *items: Any) -> Any:
    return _named_tuple(name, *exactly(fields, list))(*items)


@lru_cache(maxsize=64)
def _named_tuple(name: str, *fields: str) -> Any:
    if len(fields) > 255 or any(type(each) is not str for each in (name, *fields)):
        raise WireError("bad fields")
    return namedtuple(name, fields, rename=True)


def _decimal(number: Decimal) -> Decimal:
    if abs(number.adjusted()) > 9999:
        raise WireError("a decimal is too large")
    return number


class Encoder:
    def __init__(self, references: References) -> None:
        self._references = references
        self._arrays: list[bytes] = []
        self.inexact: list[str] = []  # types that will not be the same on the other side

    def encode(self, value: object) -> tuple[bytes, bytes]:
        packer = msgpack.Packer(
            default=self._simplify, strict_types=True, unicode_errors="surrogatepass", buf_size=4096
        )
        try:
            structure = packer.pack(value)
        except (ValueError, RecursionError) as error:
            raise WireError(f"a value is too large or too deeply nested ({error})") from None
        arrays = b"".join(self._arrays)
        check_sizes(len(structure), len(arrays))
        return structure, arrays

    def _simplify(self, value: Any) -> Any:
        kind = type(value)
        if kind is np.ndarray:
            return self._array(value, "array")
        if kind in _PARTS:
            return [_TAGS[kind.__name__], *_PARTS[kind](value)]
        if is_reference(value):
            return self._reference(value)
        if codec := CODECS.get(key_of(kind)):
            with suppress(NotWhole):
                return [_TAGS[key_of(kind)], *codec.parts(value)]
        if issubclass(kind, np.generic):
            return self._array(np.asarray(value), "scalar")
        if kind is type and value in _TYPES.values():
            return [_TAGS["type"], value.__name__]
        if issubclass(kind, np.dtype) and (value.kind == "O" or _DTYPE.fullmatch(value.str)):
            return [_TAGS["dtype"], value.str]
        if kind.__bases__ == (tuple,) and hasattr(kind, "_fields") and hasattr(kind, "_make"):
            return [_TAGS["namedtuple"], kind.__name__, [*kind._fields], *value]
        if self._references.is_judge and isinstance(value, Iterator):
            return [_TAGS["iterator"], partial(next, value)]  # it may never end
        return self._contents(value)

    def _reference(self, value: Any) -> list[Any]:
        if description := self._references.describe(value):
            return [_TAGS["reference"], *description]
        self.inexact.append(type(value).__name__)
        return [_TAGS["opaque"], type(value).__name__, repr(value)[:10_000]]

    def _array(self, array: np.ndarray[Any, Any], form: str) -> list[Any]:
        if array.nbytes > MAX_ARRAYS:
            raise WireError(f"an array is larger than {MAX_ARRAYS >> 20} MB")
        if array.dtype.kind == "O":
            items = array.ravel().tolist()
        elif _DTYPE.fullmatch(array.dtype.str):
            items = None
            self._arrays.append(array.tobytes())
        else:
            return self._reference(array)
        return [_TAGS["array"], form, array.dtype.str, [*array.shape], array.flags.writeable, items]

    def _contents(self, value: Any) -> Any:
        """A subclass of a plain type crosses as its contents, unless the notebook defines it."""
        kind = type(value)
        bases = (str, int, float, bytes, list, tuple, set, frozenset, dict, np.matrix)
        base: Any = next((each for each in bases if issubclass(kind, each)), None)
        if base is None or callable(value) or kind.__module__ == "__main__":
            return self._reference(value)
        self.inexact.append(kind.__name__)
        converters: dict[type, Any] = {str: "".join, np.matrix: np.asarray}
        plain = converters.get(base, base)(value)
        is_small = base is int and abs(plain) < 2**63
        return self._simplify(plain) if not is_small and base in (*_PARTS, np.matrix) else plain


def check_sizes(structure: int, arrays: int) -> None:
    if structure > MAX_STRUCTURE or arrays > MAX_ARRAYS:
        raise WireError(
            f"a value is larger than {MAX_STRUCTURE >> 20} MB, or {MAX_ARRAYS >> 20} MB for arrays"
        )


class Decoder:
    def __init__(self, references: References) -> None:
        self._references = references
        self._arrays = memoryview(b"")
        self._collisions = self._unused_tags = 0

    def decode(self, structure: bytes, arrays: bytes) -> Any:
        self._arrays = memoryview(arrays)
        try:
            value = msgpack.unpackb(
                structure,
                ext_hook=self._tag,
                list_hook=self._build,
                object_pairs_hook=self._dict,
                strict_map_key=False,
                unicode_errors="surrogatepass",
                timestamp=1,
            )
        except Exception as error:  # the libraries refuse bad parts in many ways
            raise WireError(f"a message is malformed ({type(error).__name__})") from None
        if self._unused_tags:
            raise WireError("a message is malformed (a tag starts no list)")
        return value

    def _tag(self, _: int, name: bytes) -> _Tag:
        self._unused_tags += 1
        return _READ_TAGS[name]

    def _build(self, items: list[Any]) -> Any:
        if not items or type(items[0]) is not _Tag:
            return items
        name = items[0].name
        self._unused_tags -= 1
        if name == "array":
            return self._array(*items[1:])
        parts = items[1:]
        if name == "reference":
            return self._references.find(*parts)
        if name in CODECS:
            return CODECS[name].build(*parts)
        if name in _MADE_OF and any(type(part) is not _MADE_OF[name] for part in parts):
            raise WireError("bad parts")
        if name in ("set", "frozenset", "dict_keys") and len(parts) > _FEW_KEYS:
            self._count_collisions(parts)
        return _BUILDERS[name](*parts)

    def _dict(self, pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
        if len(pairs) > _FEW_KEYS:
            self._count_collisions([key for key, _ in pairs])
        return dict(pairs)

    def _count_collisions(self, keys: list[Any]) -> None:
        """Keys that share a hash take quadratic time to store."""
        hashes = np.fromiter(map(hash, keys), np.int64, len(keys))
        _, counts = np.unique(hashes, return_counts=True)
        self._collisions += int((counts * (counts - 1)).sum()) // 2
        if self._collisions > _MAX_COLLISIONS:
            raise WireError("bad keys")

    def _array(self, form: str, dtype: str, shape: list[int], writable: bool, items: Any) -> Any:
        kind, size = _layout(dtype if items is None else "|u1", *shape)
        if items is None:
            array = np.frombuffer(self._arrays[:size], kind).reshape(shape).copy()
            self._arrays = self._arrays[size:]
            if kind.kind == "U" and array.ravel().view(dtype[0] + "u4").max(initial=0) > 0x10FFFF:
                raise WireError("bad text")
        elif type(items) is list:
            array = np.fromiter(items, dtype=object, count=len(items)).reshape(shape)
        else:
            raise WireError("bad items")
        if form == "scalar":
            return array[()]
        if not writable:
            array.flags.writeable = False
        return array


@lru_cache(maxsize=256, typed=True)
def _layout(dtype: str, *shape: int) -> tuple[np.dtype[Any], int]:
    """The type and the number of bytes, once both parts are known to be harmless."""
    if len(shape) > 32 or not all(type(side) is int and 0 <= side <= MAX_ARRAYS for side in shape):
        raise WireError("bad shape")
    # An empty array holds no bytes, yet a test could loop over its other sides for ever.
    if math.prod(side or 1 for side in shape) > MAX_ARRAYS:
        raise WireError("bad shape")
    if not _DTYPE.fullmatch(dtype):
        raise WireError("bad dtype")
    return np.dtype(dtype), math.prod(shape) * np.dtype(dtype).itemsize
