"""Which process each question's cases run in.

A question gets a fork of the notebook as it stood at that question's stop. Forks are most of the
cost of grading, so there are two ways round one: copying plain values out, and sharing a process.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from autograder.model.course import Question
from autograder.notebook.session import Session
from autograder.sandbox.faults import Stopped, garbled
from autograder.sandbox.peer import StandIn
from autograder.sandbox.process import Budget, Process


@dataclass(slots=True)
class Seat:
    process: Process
    values: dict[str, Any] | None = None
    inexact: frozenset[str] = frozenset()  # of `values`, when they were copied out early
    shared: bool = False
    prepared: bool = False


class Seating:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._stops: dict[str, tuple[Question, int]] = {}
        self._seats: dict[str, Seat] = {}
        self._must_fork: set[str] = set()
        self._sharing: set[str] = set()
        self._shared: Process | None = None
        self._is_last = False
        self._has_staff_files = False
        self._is_spoilt = False  # the notebook's own process has run cases

    def expect(self, stops: list[tuple[Question, int]], *, last: bool = False) -> None:
        """Say which questions are judged next, and after how many steps each.

        `last` is for one question that no other will follow.
        """
        self._stops = {question.name: (question, stop) for question, stop in stops}
        self._is_last = last
        self._seats.clear()
        self._sharing.clear()

    def share(self, questions: list[Question]) -> None:
        self._sharing = {question.name for question in questions}

    def isolate(self, question: Question) -> None:
        self._sharing.remove(question.name)
        del self._seats[question.name]

    def finish(self, question: Question) -> None:
        """This question needs no seat in any further replay."""
        del self._stops[question.name]

    def place(self, process: Process, name: str, content: bytes) -> None:
        """Give an unsealed case a staff file. No sealed case runs in this sandbox afterwards."""
        self._has_staff_files = True
        process.ask("place", name, content)

    def seat(self, question: Question) -> Seat:
        if self._has_staff_files and question.sealed:
            self._clear()
        while (seat := self._seats.get(question.name)) is None or seat.process.stopped:
            if question.name in self._sharing and self._shared and not self._shared.stopped:
                self._seats[question.name] = Seat(self._shared, shared=True)
            elif self._is_at(self._stops[question.name][1]):
                self._take(question)
            else:
                self._replay()
        return seat

    def _is_at(self, stop: int) -> bool:
        return self.session.is_running and self.session.position == stop and not self._is_spoilt

    def _clear(self) -> None:
        self.session.close()
        self._seats.clear()
        self._has_staff_files = self._is_spoilt = False

    def _replay(self) -> None:
        """Seat each question that is passed on the way. Those at the end can wait until asked."""
        self._clear()
        self.session.restart()
        end = max(stop for _, stop in self._stops.values())
        for question, stop in sorted(self._stops.values(), key=lambda pair: pair[1]):
            if not (self.session.advance(stop) and (stop == end or self._take(question))):
                return self._clear()

    def _take(self, question: Question) -> bool:
        only_values = question.sealed and question.at_check and not question.functions
        copying = only_values and question.name not in self._must_fork
        try:
            self._seats[question.name] = (copying and self._copy(question)) or self._fork(question)
        except Stopped as why:
            self.session.sandbox.notebook.stop(why)
            if not copying:  # otherwise the next try is in a fork, where it costs only the question
                self.session.blame_latest(why)
            return False
        return True

    def _copy(self, question: Question) -> Seat | None:
        notebook = self.session.sandbox.notebook
        self._must_fork.add(question.name)
        notebook.budget = Budget(self.session.course.limits.case_seconds)
        values = fetch(notebook, question)
        inexact, notebook.peer.inexact = frozenset(notebook.peer.inexact), set()
        if any(isinstance(value, StandIn | Iterator) for value in values.values()):
            return None
        self._must_fork.remove(question.name)
        return Seat(notebook, values, inexact)

    def _fork(self, question: Question) -> Seat:
        """Where nobody else is likely to need the notebook's own process, that one will do."""
        sandbox, shared = self.session.sandbox, question.name in self._sharing
        first_for_all = self._shared is None and self._sharing == self._stops.keys()
        self._is_spoilt = (self._is_last or first_for_all) and self.session.is_cheap_to_replay
        self._is_last = False
        process = sandbox.notebook if self._is_spoilt else sandbox.fork()
        if shared:
            self._shared = process
        return Seat(process, shared=shared)


def fetch(process: Process, question: Question) -> dict[str, Any]:
    names = [name for name in question.reads if name not in question.libraries]
    values = process.ask("fetch", names if question.sealed else [], not question.at_check)
    if not isinstance(values, dict):
        raise garbled()
    # Only what was asked for: another name could replace a built-in that the test relies on.
    return {name: values[name] for name in names if name in values}
