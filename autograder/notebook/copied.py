"""A question that reads only plain data needs no process. The judge gets its own copy of the data,
which is much cheaper than a fork and just as much the question's own."""

from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from autograder.sandbox.faults import Stopped
from autograder.sandbox.process import Process, died
from autograder.sandbox.wire import Decoder, Encoder, WireError


class _NoReferences:
    is_judge = False

    def describe(self, *_: Any) -> NoReturn:
        raise WireError("a value is not plain data")

    find = describe


def pack(values: dict[str, Any]) -> list[Any] | None:
    """In the sandbox. None unless every value can cross whole."""
    encoder = Encoder(_NoReferences())
    try:
        parts = encoder.encode(values)
    except Exception:  # a fork will meet it again, and the question is then charged for it
        return None
    return None if encoder.inexact else [np.frombuffer(part, np.uint8) for part in parts]


class Copied(Process):
    """It answers what a sealed question asks of a process when no object has stayed behind."""

    def __init__(self, values: dict[str, Any], kinds: Any) -> None:
        super().__init__()
        self._answers = {"fetch": values, "kinds": kinds, "obstacles": []}

    @classmethod
    def of(cls, notebook: Process, names: Sequence[str], imports: Sequence[str]) -> "Copied | None":
        """`imports` are the names that must be libraries, which the judge loads for itself."""
        try:
            match notebook.ask("packed", [*names]):
                case [np.ndarray() as structure, np.ndarray() as arrays]:
                    values = Decoder(_NoReferences()).decode(structure.tobytes(), arrays.tobytes())
                    return cls(values, notebook.ask("kinds", [*imports]) if imports else {})
        except WireError:
            notebook.stop(died())
        except Stopped as why:
            notebook.stop(why)
        return None

    def ask(self, command: str, *arguments: Any) -> Any:
        return self._answers[command]

    def read(self, size: int) -> NoReturn:
        raise died()

    def write(self, data: bytes) -> NoReturn:
        raise died()

    def kill(self) -> None:
        """Nothing runs."""
