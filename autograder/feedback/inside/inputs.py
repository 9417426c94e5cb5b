"""Further inputs, made from those of the cases.

A question seldom says which inputs it allows. So a new argument keeps what all the cases' have in
common: a sequence stays sorted or free of repeats, and a number stays within their range.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np

Arguments = dict[int | str, Any]  # by position or by keyword

_LONGEST = 12  # items that a new sequence takes from an old one


def length_of(value: Any) -> int | None:
    """None for anything but a list, a tuple, an array or a table."""
    if type(value) in (list, tuple) or hasattr(value, "iloc"):
        return len(value)
    return len(value) if isinstance(value, np.ndarray) and value.ndim else None


def with_rows(arguments: Arguments, length: int, rows: Sequence[int]) -> Arguments:
    """These rows of each sequence that has this length, since such sequences often go together."""
    return {
        key: _rows(value, [*rows]) if length_of(value) == length else value
        for key, value in arguments.items()
    }


def lengths(arguments: Arguments) -> list[int]:
    return [*dict.fromkeys(filter(None, map(length_of, arguments.values())))]


def _rows(value: Any, rows: list[int]) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(value[row] for row in rows)
    return value[rows] if isinstance(value, np.ndarray) else value.iloc[rows]


def _is_sorted(value: Any) -> bool:
    return all(first <= second for first, second in pairwise(value))


def _has_no_repeats(value: Any) -> bool:
    items = value.index if hasattr(value, "iloc") else value
    return len({*map(repr, items[:200])}) == len(items[:200])


def _holds(quality: Callable[[Any], bool], value: Any) -> bool:
    with suppress(Exception):  # its items may have no order
        return quality(value)
    return False


class Inventor:
    def __init__(self, calls: Sequence[Arguments]) -> None:
        self._draw = random.Random(0)
        self._seen: dict[int | str, list[Any]] = defaultdict(list)
        for call in calls:
            for key, value in call.items():
                self._seen[key].append(value)
        self._qualities = {
            key: [
                quality
                for quality in (_is_sorted, _has_no_repeats)
                if all(_holds(quality, value) for value in values)
            ]
            for key, values in self._seen.items()
        }

    def near(self, call: Arguments) -> Arguments | None:
        new = dict(call)
        if sizes := lengths(call):
            size = self._draw.choice(sizes)
            count = self._draw.randint(1, min(size + 2, _LONGEST))
            picked = self._draw.choices(range(size), k=count)
            for rows in (picked, [*dict.fromkeys(picked)], sorted(picked), sorted({*picked})):
                if self._is_usual(new := with_rows(call, size, rows)):
                    break
            else:
                return None
        for key, value in call.items():
            if type(value) in (int, float, str) and self._draw.random() < 0.7:
                new[key] = self._scalar(key, new)
        return new

    def _is_usual(self, call: Arguments) -> bool:
        sequences = (key for key in call if length_of(call[key]))
        return all(_holds(quality, call[k]) for k in sequences for quality in self._qualities[k])

    def _scalar(self, key: int | str, call: Arguments) -> Any:
        """Often an item of another argument, or next to one, where comparisons go wrong."""
        kind = type(call[key])
        seen = [value for value in self._seen[key] if type(value) is kind]
        related = [
            item
            for other, values in self._seen.items()
            if other in call
            for column, items in _columns(call[other]).items()
            if any(_among(seen, _columns(value).get(column, ())) for value in values)
            for item in items
            if type(item) is kind
        ]
        value = self._draw.choice(related if related and self._draw.random() < 0.8 else seen)
        if kind is str:
            return value
        if kind is float and not related:
            return self._draw.uniform(min(seen), max(seen))
        return min(max(value + self._draw.choice((-1, 0, 0, 1)), min(seen)), max(seen))


def _among(values: list[Any], items: Sequence[Any]) -> bool:
    return any(type(item) is type(values[0]) and item in values for item in items)


def _columns(value: Any) -> dict[int, list[Any]]:
    """A sequence's items. If those are records, their first fields, their second, and so on."""
    columns = defaultdict(list)
    for column, item in _fields(value):
        columns[column].append(item)
    return columns


def _fields(value: Any) -> Iterator[tuple[int, Any]]:
    for item in value[:50] if type(value) in (list, tuple) else ():
        yield from enumerate(item[:5]) if type(item) in (list, tuple) else [(-1, item)]
