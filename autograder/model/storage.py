"""Model values as JSON: on disk, in the gradebook and between trusted processes."""

import math
from collections.abc import Hashable, Iterable
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, TypeVar, cast

import msgspec

T = TypeVar("T")

# Fractions and paths are the only types that msgspec does not know, and both read back from str.
_ENCODER = msgspec.json.Encoder(enc_hook=str)


@cache
def _decoder(kind: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(kind, dec_hook=_from_text)


@lru_cache(maxsize=1024)
def _from_text(kind: Any, text: str) -> Any:
    return kind(text)


def dump(value: object) -> bytes:
    return _ENCODER.encode(value)


def load(data: bytes | str, kind: type[T]) -> T:
    value: T = _decoder(cast(Hashable, kind)).decode(data)
    return value


def as_points(number: float | str) -> Fraction:
    """Exact points from a float or a decimal, so that three thirds make one."""
    return Fraction(number).limit_denominator(1_000_000)


def total(points: Iterable[Fraction]) -> Fraction:
    """Several times as fast as `sum`, which reduces the fraction at every step."""
    ratios = [*map(Fraction.as_integer_ratio, points)]
    common = math.lcm(*[bottom for _, bottom in ratios])
    return Fraction(sum([top * common // bottom for top, bottom in ratios]), common)


def show_points(points: Fraction | None) -> str:
    """At most two decimals. Unknown is empty, never 0."""
    return "" if points is None else f"{float(points):.2f}".rstrip("0").rstrip(".")
