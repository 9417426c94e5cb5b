"""Finding a relation between wrong outputs and the right ones that holds on every wrong call."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from typing import Any, NamedTuple

import numpy as np

from autograder.feedback.inside.inputs import Arguments, length_of, with_rows
from autograder.feedback.inside.messages import Pattern, Relation
from autograder.feedback.inside.samples import same
from autograder.feedback.inside.steps import FAILED

_ENOUGH = 3  # different values that a relation must fit, so that it is no coincidence
_ROWS: dict[Relation, Callable[[int], range]] = {
    Relation.LAST_ONLY: lambda size: range(size - 1, size),
    Relation.FIRST_ONLY: lambda size: range(1),
    Relation.WITHOUT_LAST: lambda size: range(size - 1),
    Relation.WITHOUT_FIRST: lambda size: range(1, size),
}


class Call(NamedTuple):
    arguments: Arguments
    got: Any
    right: Any
    is_wrong: bool = True


def find_pattern(calls: Sequence[Call], reference: Callable[[Arguments], Any]) -> Pattern | None:
    wrong = [call for call in calls if call.is_wrong]
    if not wrong:
        return None
    if pattern := _only_when_empty(calls, wrong):
        return pattern
    if any(call.got is FAILED for call in wrong):
        return None
    if all(call.got is None for call in wrong):
        is_always = len(wrong) == len(calls)
        relation = Relation.ALWAYS_NOTHING if is_always else Relation.NOTHING
        return Pattern(relation) if calls[0].arguments else None
    if len(calls) >= 3 * _ENOUGH and all(same(call.got, calls[0].got) for call in calls):
        return Pattern(Relation.CONSTANT)
    with suppress(Exception):  # the student's values can be of any type
        return _keys(wrong) or _order(wrong) or _values(wrong) or _some_rows(calls, reference)
    return None


def _only_when_empty(calls: Sequence[Call], wrong: list[Call]) -> Pattern | None:
    for key in wrong[0].arguments if len(calls) - len(wrong) >= _ENOUGH else ():
        values = (call.arguments.get(key) for call in wrong)
        if isinstance(key, int) and all(length_of(v) == 0 or same(v, "") for v in values):
            return Pattern(Relation.EMPTY, argument=key)
    return None


def _keys(wrong: list[Call]) -> Pattern | None:
    if not all(isinstance(call.got, dict) and isinstance(call.right, dict) for call in wrong):
        return None
    missing = {frozenset(call.right.keys() - call.got.keys()) for call in wrong}
    if len(missing) != 1 or not (lacked := [str(key).lower() for key in missing.pop()]):
        return None
    for key in wrong[0].got:
        if key not in wrong[0].right and get_close_matches(str(key).lower(), lacked, 1, 0.4):
            return Pattern(Relation.MISSPELT_KEY, key) if isinstance(key, str) else None
    return Pattern(Relation.MISSING_KEY)


def _parts(value: Any) -> dict[Any, Any]:
    """The values of a record, such as a pair or a small dict."""
    if isinstance(value, dict) and 1 < len(value) <= 10:
        return value
    is_small = isinstance(value, tuple | list) and 1 < len(value) <= 4
    return dict(enumerate(value)) if is_small else {}


def _wrong_parts(wrong: list[Call]) -> list[Any]:
    """Empty unless every result is a record with the same parts."""
    keys = _parts(wrong[0].right).keys()
    if any(_parts(c.right).keys() != keys or not keys <= _parts(c.got).keys() for c in wrong):
        return []
    return [key for key in keys if any(not same(c.got[key], c.right[key]) for c in wrong)]


def _order(wrong: list[Call]) -> Pattern | None:
    if len(parts := _wrong_parts(wrong)) == 2:
        pairs = (parts, parts[::-1])
        if all(same(call.got[a], call.right[b]) for call in wrong for a, b in pairs):
            return Pattern(Relation.SWAPPED)
    if all(length_of(c.got) and _items(c.got) == _items(c.right) for c in wrong):
        return Pattern(Relation.ORDER)
    return None


def _items(value: Any) -> list[str]:
    plain = value.to_numpy() if hasattr(value, "iloc") else value
    return sorted(map(repr, plain.tolist() if isinstance(plain, np.ndarray) else plain))


def _values(wrong: list[Call]) -> Pattern | None:
    parts = _wrong_parts(wrong)
    if len(parts) != 1:
        return Pattern(relation) if (relation := next(_relations(wrong), None)) else None
    (key,) = parts
    if len(wrong) < _ENOUGH and wrong[0].arguments:
        return None
    inner = [Call(call.arguments, call.got[key], call.right[key]) for call in wrong]
    label = key if isinstance(key, str) or not isinstance(wrong[0].right, dict) else ""
    return Pattern(next(_relations(inner), Relation.PART), label)


def _numbers(value: Any) -> Any:
    if isinstance(value, dict):
        value = [value[key] for key in sorted(value)]
    if isinstance(value, tuple | list):
        return np.concatenate([*map(_numbers, value), []])
    array = np.asarray(value)
    if array.dtype.kind not in "iuf":
        raise TypeError("Only numbers have a size and a sign.")
    return array.astype(float).ravel()


def _relations(wrong: list[Call]) -> Iterator[Relation]:
    try:
        pairs = [np.array([_numbers(call.got), _numbers(call.right)]) for call in wrong]
    except (TypeError, ValueError):  # not numbers, or not equally many
        return
    got, right = np.concatenate(pairs, axis=1)
    differing = ~np.isclose(got, right, 1e-6, 1e-9)
    got, right = got[differing], right[differing]
    if not differing.any() or not np.isfinite(got).all():
        return

    def fits(values: Any) -> bool:
        return bool(np.allclose(got, values, 2e-4, 1e-9))

    # These are so particular that one number is enough to show them.
    for relation, factor in (
        (Relation.SIGN, -1),
        (Relation.PERCENT, 100),
        (Relation.FRACTION, 0.01),
    ):
        if fits(factor * right):
            yield relation
    for digits in range(7):
        # The right ones may be rounded too, and rounding twice can give another last digit.
        is_near = np.allclose(got, right, 0, 0.56 / 10**digits)
        if is_near and np.allclose(got, got.round(digits), 0, 1e-12) and got.any():
            yield Relation.ROUNDED
        if np.allclose(got.round(digits), right, 0, 1e-9) and digits:
            yield Relation.UNROUNDED
    if len(np.unique(right.round(6))) < _ENOUGH:
        return
    largest = np.abs(right).argmax()
    factor, offset = got[largest] / right[largest], got[0] - right[0]
    if factor > 0 and abs(factor - 1) > 0.01 and fits(factor * right):
        yield Relation.LARGER if factor > 1 else Relation.SMALLER
    if np.allclose(got - right, offset, 1e-4, 0):
        yield Relation.ABOVE if offset > 0 else Relation.BELOW
    for key in wrong[0].arguments:
        sizes = [length_of(call.arguments.get(key)) or 0 for call in wrong]
        if all(sizes) and len({*sizes}) > 1:
            size = np.repeat(sizes, [pair.shape[1] for pair in pairs])[differing]
            yield from [Relation.GROWS] * fits(right * size) + [Relation.SHRINKS] * fits(
                right / size
            )
    if np.allclose(got, right, 0.01, 0):
        yield Relation.CLOSE


def _some_rows(calls: Sequence[Call], reference: Callable[[Arguments], Any]) -> Pattern | None:
    """It must fit the right calls too, or it would fit many a function that gives True or False."""
    if sum(call.is_wrong for call in calls) < _ENOUGH:
        return None
    for key in calls[0].arguments:
        sized = [(call, length_of(call.arguments.get(key))) for call in calls]
        if any(call.is_wrong and not size for call, size in sized):
            continue
        for relation, rows in _ROWS.items():
            if all(
                same(call.got, reference(with_rows(call.arguments, size, rows(size))))
                for call, size in sized
                if size and (call.is_wrong or size > 1)
            ):
                return Pattern(relation)
    return None
