"""Inputs with the reference's results: those of the cases, and further ones made from them."""

import pickle
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from itertools import cycle, islice
from types import FunctionType
from typing import Any

import numpy as np

from autograder.feedback.inside.inputs import Arguments, Inventor
from autograder.feedback.inside.steps import FAILED, Meter
from autograder.judge.outputs import alike, is_finite, of_value
from autograder.sandbox.channel import Capture

Namespace = dict[str, Any]

_CALLS_IN_A_CASE = 12
_FEWEST_FURTHER, _FURTHER = 10, 60  # inputs for each function
_FURTHER_STEPS = 6000  # that the reference may take on them, beyond the fewest
_ENOUGH = 30  # samples, to compare two wrong answers on
_LARGEST = 200_000  # bytes of one call's arguments
_PLAIN = (bool, int, str, type(None))


@dataclass(slots=True, eq=False)
class Sample:
    name: str
    packed: bytes | None  # the call's arguments; None for a variable
    case: int | None = None  # that makes this call
    parent: "Sample | None" = None  # that it was made from
    right: Any = FAILED
    steps: int = 0

    @property
    def arguments(self) -> Arguments:
        """A fresh copy. It was pickled here in the sandbox."""
        return pickle.loads(self.packed) if self.packed else {}


def same(one: Any, other: Any) -> bool:
    """To within rounding error, and whatever the kind of container."""
    if one is FAILED or other is FAILED:
        return False
    if type(one) is type(other) and type(one) in _PLAIN:
        return bool(one == other)
    if isinstance(one, bool | np.bool_) != isinstance(other, bool | np.bool_):
        return False
    with suppress(Exception):
        if type(one) is type(other) is list and one == other:
            return True
    return alike(of_value(one, False), of_value(other, False))


class Samples:
    def __init__(self, meter: Meter, namespace: Namespace) -> None:
        """`namespace` holds the answer that is being tried."""
        self.all: list[Sample] = []
        self.case = 0  # that is running, while calls are recorded
        self._meter, self._namespace = meter, namespace
        self._returns: set[str] = set()  # the functions whose work shows in what they return

    def recording(self, name: str, function: Any) -> Any:
        if not isinstance(function, FunctionType):
            return function

        @wraps(function)
        def record(*args: Any, **kwargs: Any) -> Any:
            if sum(sample.case == self.case for sample in self.all) < _CALLS_IN_A_CASE:
                with suppress(Exception):  # an argument may be a function of the test's
                    packed = pickle.dumps({**dict(enumerate(args)), **kwargs})
                    self.all += [Sample(name, packed, self.case)] * (len(packed) <= _LARGEST)
            if (result := function(*args, **kwargs)) is not None:
                self._returns.add(name)
            return result

        return record

    def result(self, sample: Sample, namespace: Namespace | None = None, most: float = 0) -> Any:
        namespace = namespace or self._namespace
        if sample.packed is None:
            return namespace.get(sample.name, FAILED)
        most = most or 2000 + 40 * sample.steps
        return self.call(namespace, sample.name, sample.arguments, most)

    def call(self, namespace: Namespace, name: str, arguments: Arguments, most: float) -> Any:
        args = [value for key, value in arguments.items() if isinstance(key, int)]
        kwargs = {key: value for key, value in arguments.items() if isinstance(key, str)}

        def action() -> Any:
            return namespace[name](*args, **kwargs)

        self._meter.total += 20
        if name in self._returns:
            return self._meter.run(action, most)
        with Capture() as printed:
            result = self._meter.run(action, most)
        return result if result is FAILED else [printed.getvalue(), *arguments.values()]

    def distance(self, sample: Sample) -> int:
        """A wrong result is nearer to the right one than an error is."""
        got = self.result(sample)
        return 2 if got is FAILED else int(not same(got, sample.right))

    def distances(self) -> dict[Sample, int]:
        """On a few of the samples, which is enough to tell which of two failures is nearer."""
        found = dict.fromkeys(self.all[:: len(self.all) // _ENOUGH + 1], 2)
        for sample in found:
            found[sample] = self.distance(sample)
            if self._meter.ran_out:
                break
        return found

    def count_wrong(self, most: int | None) -> int:
        """For code that passes the cases. What they allow on a call is allowed on those like it."""
        wrong, allowed = 0, set[Sample | None]()
        for sample in self.all:
            if sample.parent not in allowed and self.distance(sample):
                # To a doctest, printing a result looks the same as returning it.
                if sample.case is not None and self.result(sample) is not None:
                    allowed.add(sample)
                elif (wrong := wrong + 1) == (most or _ENOUGH):
                    break
        return wrong

    def complete(
        self, variables: Sequence[str], trusted: Sequence[Namespace], others: Sequence[Namespace]
    ) -> None:
        """Add further inputs, and keep only those on which right answers agree.

        Where they differ, the question allows several results or does not allow the input. Up to
        half of the classmates may differ, since passing the cases does not make an answer right.
        """
        reference, *alternatives = trusted

        def is_settled(sample: Sample) -> bool:
            sample.right = self.result(sample, reference, 200_000)
            sample.steps = self._meter.last
            if sample.right is FAILED or not is_finite(of_value(sample.right, False)):
                return False

            def differs(namespace: Namespace) -> bool:
                return not same(self.result(sample, namespace), sample.right)

            return not any(map(differs, (*alternatives, reference))) and (
                sum(map(differs, others)) <= max(1, len(others) // 2)
            )

        self.all = [*filter(is_settled, [*self.all, *(Sample(name, None) for name in variables)])]
        for name in dict.fromkeys(sample.name for sample in self.all if sample.packed):
            steps, further = 0, islice(filter(is_settled, self._further(name)), _FURTHER)
            for count, sample in enumerate(further, start=1):
                self.all.append(sample)
                steps += sample.steps
                if steps > _FURTHER_STEPS and count >= _FEWEST_FURTHER:
                    break

    def _further(self, name: str) -> Iterator[Sample]:
        calls = [sample for sample in self.all if sample.name == name]
        inventor, seen = Inventor([s.arguments for s in calls]), {s.packed for s in calls}
        most = max(_FURTHER_STEPS / _FEWEST_FURTHER, 2 * min(sample.steps for sample in calls))
        cheap = [sample for sample in calls if sample.steps <= most]
        for parent in islice(cycle(cheap), 2 * _FURTHER):
            arguments = inventor.near(parent.arguments)
            if arguments and (packed := pickle.dumps(arguments)) not in seen:
                seen.add(packed)
                yield Sample(name, packed, parent=parent)
