"""The judge's handles on a sandbox, whichever way it was started."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from autograder.model.result import Verdict
from autograder.sandbox.channel import Link, RpcChannel
from autograder.sandbox.faults import Stopped, garbled
from autograder.sandbox.obstacles import REFUSED
from autograder.sandbox.scratch import Scratch


@dataclass(slots=True)
class Budget:
    """The time allowed for one statement or one case, however many calls it makes."""

    seconds: float
    spent: float = 0
    culls: list[str] = field(default_factory=list)  # each time that its processes were ended, why

    @property
    def obstacles(self) -> list[str]:
        """Code goes on after a cull, and may then fail in a way that looks like its own fault."""
        return [f"{REFUSED} it {reason}" for reason in self.culls[:1]]

    def spend(self, seconds: float) -> None:
        self.spent += seconds
        if self.spent > self.seconds:
            raise Stopped(Verdict.TIMED_OUT, f"ran for more than {self.seconds:g} seconds")


class Guest(Protocol):
    """The program inside a sandbox, which answers `Process.ask`."""

    def practise(self) -> None:
        """Do once, in the warm parent, what would be slow the first time in every fork."""

    def serve(self, link: Link) -> None: ...


class Process(ABC):
    """One interpreter in a sandbox. Once stopped, it raises the same Stopped for ever."""

    def __init__(self) -> None:
        self.channel = RpcChannel(self)
        self.budget = Budget(0)
        self.stopped: Stopped | None = None

    def ask(self, command: str, *arguments: Any) -> Any:
        """Run the guest's method of that name."""
        self.channel.send(command, *arguments)
        return self.answer()

    def answer(self) -> Any:
        match self.channel.reply():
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

    def fork(self) -> Process | None:
        """A copy of `notebook` as it is now, unless none can be made."""

    def forks_are_exact(self, *, thorough: bool = False) -> bool:
        """Whether every fork so far has had all of the notebook's state, and shared none of it.

        Threads are lost in a fork. Child processes, pipes and files open for writing are shared.
        So is shared memory. Only a `thorough` look finds that, and what the forks have started.
        """

    def close(self, *, keep_files: bool = False) -> None:
        """Returns when nothing of it is left. Files that are kept go to the next sandbox."""


class Parent(Protocol):
    @property
    def scratch(self) -> Scratch: ...

    def start(self, helpers: Mapping[str, bytes]) -> Sandbox: ...

    def close(self) -> None: ...


def died() -> Stopped:
    return Stopped(Verdict.CRASHED, "ended the Python process")
