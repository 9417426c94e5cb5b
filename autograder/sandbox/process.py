"""The judge's handles on a sandbox, whichever way it was started."""

import marshal
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from autograder.model.result import Verdict
from autograder.sandbox.faults import Fault, Stopped, garbled
from autograder.sandbox.peer import Peer
from autograder.sandbox.scratch import Scratch


@dataclass(slots=True)
class Budget:
    """The time allowed for one statement or one case, however many calls it makes."""

    seconds: float
    spent: float = 0
    culls: int = 0

    def spend(self, seconds: float) -> None:
        self.spent += seconds
        if self.spent > self.seconds:
            raise Stopped(Verdict.TIMED_OUT, f"ran for more than {self.seconds:g} seconds")


class Process(ABC):
    """One interpreter in a sandbox. Once stopped, it raises the same Stopped for ever."""

    def __init__(self) -> None:
        self.peer = Peer(self)
        self.budget = Budget(0)
        self.stopped: Stopped | None = None

    def ask(self, command: str, *arguments: Any) -> Any:
        """Run the Guest method of that name."""
        self.peer.send(command, *arguments)
        return self.answer()

    def run(self, statements: list[list[Any]]) -> list[Fault | None]:
        """As an array, since a notebook's code may be larger than any other value can be."""
        raised = self.ask("run", np.frombuffer(marshal.dumps(statements), np.uint8))
        if not isinstance(raised, list) or len(raised) != len(statements):
            raise garbled()
        return [None if fault is None else Fault.read(fault) for fault in raised]

    def answer(self) -> Any:
        match self.peer.reply():
            case [answer]:
                return answer
        raise garbled()

    def stop(self, why: Stopped) -> None:
        if self.stopped is None:
            self.stopped = why
            self.kill()

    @abstractmethod
    def read(self, size: int) -> bytes: ...

    @abstractmethod
    def write(self, data: bytes) -> None: ...

    @abstractmethod
    def kill(self) -> None: ...


class Sandbox(Protocol):
    @property
    def notebook(self) -> Process: ...

    def fork(self) -> Process:
        """A copy of `notebook` as it is now."""

    def close(self) -> None:
        """Returns when no process and no file of it is left."""


class Parent(Protocol):
    @property
    def scratch(self) -> Scratch: ...

    def start(self, helpers: Mapping[str, bytes]) -> Sandbox: ...

    def close(self) -> None: ...


def died() -> Stopped:
    return Stopped(Verdict.CRASHED, "ended the Python process")
