"""Changes that a call makes to its arguments, copied back into the caller's own."""

from collections import deque
from collections.abc import Iterable
from typing import Any

import numpy as np

from autograder.sandbox.library_types import CODECS, key_of

_FLAT = frozenset({str, int, float, bool})


def containers_in(values: Iterable[Any]) -> list[Any]:
    """Every part of these values that could be changed, in the same order on both sides."""
    found, pending = [], [*values]
    while pending:
        value = pending.pop()
        kind = type(value)  # a reference may claim to be an instance of anything
        codec = CODECS.get(key_of(kind)) if kind not in _FLAT else None
        if issubclass(kind, list | dict | set | deque | np.ndarray) or (codec and codec.refill):
            found.append(value)
        if issubclass(kind, list | dict | tuple | deque):
            items = value.values() if issubclass(kind, dict) else value
            if not _FLAT.issuperset(map(type, items)):
                pending += items
    return found


def refill(old: Any, new: Any) -> None:
    """Give `old` the contents of `new`, if they fit."""
    kind = type(new)
    if not issubclass(type(old), kind):
        return
    if (codec := CODECS.get(key_of(kind))) and codec.refill:
        codec.refill(old, new)
    elif kind is np.ndarray:
        if (old.shape, old.dtype) == (new.shape, new.dtype) and old.flags.writeable:
            old[...] = new
    elif issubclass(kind, dict):
        old.clear()
        for key, value in new.items():  # a Counter's `update` would add
            old[key] = value
    elif issubclass(kind, list | deque | set):
        old.clear()
        (old.update if kind is set else old.extend)(new)
