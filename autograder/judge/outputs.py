"""Values from a sandbox, summarised so that two students' code can be compared by behaviour."""

import hashlib
import math
import re
import reprlib
from collections.abc import Callable
from itertools import islice
from typing import Any

import numpy as np

from autograder.model.trace import Output
from autograder.sandbox.channel import Call
from autograder.sandbox.faults import printable
from autograder.sandbox.library_types import key_of
from autograder.sandbox.remote import is_reference

NOTHING = "nothing"
CHANGED = " and changed its arguments"
_SAMPLE = 12
_VARYING = re.compile(r"\d+|'[^']*'|\([\d, ]*\)")  # in an error's message, with the input
_NUMBER = (int, float, np.integer, np.floating, np.bool_)
# Such as an integer too large for a float. It must cost the summary, and not the whole result.
_UNRULY = (ArithmeticError, TypeError, ValueError, RecursionError)
_AS_PLAIN: dict[str, Callable[[Any], Any]] = {
    "pandas.DataFrame": lambda frame: [[*frame.columns], *(c.to_numpy() for _, c in frame.items())],
    "pandas.Series": lambda series: [series.index.to_numpy(), series.to_numpy()],
    "datascience.Table": lambda table: [[*table.labels], *table.columns],
    "torch.Tensor": lambda tensor: tensor.detach().numpy(),
}


class _Repr(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlist = self.maxtuple = self.maxdict = self.maxset = 8
        self.maxstring = self.maxother = 120
        self.maxlevel = 3

    def repr1(self, x: Any, level: int) -> str:
        """Asking a reference anything would run the student's code."""
        return f"<{type(x).__name__}>" if is_reference(x) else super().repr1(x, level)

    def repr_instance(self, x: Any, level: int) -> str:
        if isinstance(x, np.ndarray):
            if x.size <= 12 and x.ndim:
                return f"array({self.repr1(x.tolist(), level)})"
            return f"an array of shape {x.shape}"
        if isinstance(x, np.generic):
            return self.repr1(x.item(), level)
        return f"{x:.7}" if isinstance(x, float) else super().repr_instance(x, level)


_REPR = _Repr()


def show(value: Any) -> str:
    try:
        return printable(_REPR.repr(value)[:400])
    except _UNRULY:
        return f"a value of type {type(value).__name__}"


def show_call(call: Call) -> str:
    arguments = [*map(show, call.args), *(f"{key}={show(v)}" for key, v in call.kwargs.items())]
    return printable(f"{call.name}({', '.join(arguments)})")


def of_call(call: Call, shown: bool) -> Output:
    if call.fault:
        kind = call.fault.builtin[:50]
        # These two have too many causes for the type alone to tell one slip from another.
        words = _VARYING.sub("", call.fault.message) if kind in ("TypeError", "ValueError") else ""
        return Output(printable(f"raised {kind} {words[:80]}".strip()))
    return of_value(call.value, shown, CHANGED if call.changed_arguments else "")


def of_value(value: Any, shown: bool, remark: str = "") -> Output:
    numbers: list[float] = []
    try:
        form = printable(_walk(value, numbers, 3))
    except _UNRULY:
        form, numbers = type(value).__name__, []
    if len(form) > 200:
        form = hashlib.sha1(form.encode()).hexdigest()
    sample = tuple(f"{number:.7g}" for number in numbers[: 4 * _SAMPLE])
    return Output(form + remark, sample, show(value) if shown else "")


def _walk(value: Any, numbers: list[float], depth: int) -> str:
    """Return the form and collect the numbers. A list, a tuple and an array are all alike."""
    if value is None or value is ...:
        return NOTHING
    if is_reference(value):
        return type(value).__name__
    if key_of(type(value)) in _AS_PLAIN:
        value = _AS_PLAIN[key_of(type(value))](value)
    if isinstance(value, _NUMBER):
        numbers.append(float(value))
        return "#"
    if isinstance(value, str | bytes):
        return repr(value[:200])
    if isinstance(value, np.ndarray):
        if value.dtype.kind in "biuf":
            return _walk_numbers(value, numbers)
        value = value.ravel()[:100].tolist()
    if depth == 0:
        return "..."
    if isinstance(value, dict):
        items = sorted(islice(value.items(), 10_000), key=lambda item: show(item[0]))[:_SAMPLE]
        inner = [f"{show(key)}:{_walk(item, numbers, depth - 1)}" for key, item in items]
        return f"{{{len(value)} {' '.join(inner)}}}"
    if isinstance(value, set | frozenset):
        value = sorted(islice(value, 10_000), key=show)
    if isinstance(value, list | tuple):
        if _is_numbers(value) or _is_matrix(value):
            return _walk_numbers(np.array(value, dtype=float), numbers)
        inner = [_walk(item, numbers, depth - 1) for item in value[:_SAMPLE]]
        return f"[{len(value)} {' '.join(inner)}]"
    return type(value).__name__


def _is_numbers(items: Any) -> bool:
    return len(items) > 0 and all(isinstance(item, _NUMBER) for item in items)


def _is_matrix(rows: Any) -> bool:
    flat = (isinstance(row, list | tuple) and _is_numbers(row) for row in rows)
    return all(flat) and len({len(row) for row in rows}) == 1


def _walk_numbers(array: np.ndarray[Any, Any], numbers: list[float]) -> str:
    flat = array.ravel().astype(float)
    if flat.size > _SAMPLE:
        numbers.append(float(np.abs(flat).sum()))
    numbers += flat[:: math.ceil(flat.size / _SAMPLE) or 1].tolist()
    return "#" if flat.size == 1 else f"#{array.shape}"


def alike(one: Output, other: Output) -> bool:
    return (
        one.form == other.form
        and len(one.numbers) == len(other.numbers)
        and all(
            # Loose enough for a guard of 1e-7, which is a matter of taste and not a mistake.
            a == b or math.isclose(float(a), float(b), rel_tol=1e-4, abs_tol=2e-6)
            for a, b in zip(one.numbers, other.numbers, strict=True)
        )
    )


def is_finite(output: Output) -> bool:
    return all(math.isfinite(float(number)) for number in output.numbers)
