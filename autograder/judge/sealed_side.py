"""The judge's side of a sealed question: what its cases are given, and may do with it."""

import pkgutil
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any

from autograder.judge.course_files import CourseFiles
from autograder.judge.student_files import StudentFiles
from autograder.judge.watching import Watcher
from autograder.model.course import Question
from autograder.notebook.cases import TEST_FILE
from autograder.notebook.seeds import seed_everything, seed_like_otter
from autograder.notebook.session import Session
from autograder.sandbox.carried import Carrier, notice_seeding
from autograder.sandbox.channel import Call, Observer
from autograder.sandbox.containers import containers_in, refill
from autograder.sandbox.faults import GraderError, garbled
from autograder.sandbox.process import Process
from autograder.sandbox.remote import COMPARISON, Reference, handle_of, is_reference, types_by_name

_CALLS_KEPT = 24
_CALLS_REFRESHED = 50  # in each case, since a large table takes milliseconds to compare
# No expected value goes in with these, and they only give what the answer could have been.
_ALWAYS_ALLOWED = {"call", "iter", "next", "repr", "str"}


class SealedSide(Observer):
    """An object may be used as a reference only where the solution's was.

    Otherwise a fake table could answer `shape` and `equals` with whatever a test wants to hear.
    """

    def __init__(
        self,
        session: Session,
        process: Process,
        question: Question,
        files: CourseFiles,
        *,
        watched: bool,
    ) -> None:
        self._session, self._process, self._question = session, process, question
        self.values: dict[str, Any] | None = None
        self._cell_names: dict[str, Any] | None = None  # a test cell may change its names
        self.calls: list[Call] = []  # the first of this case
        self.used: set[str] = set()  # the origins of the references that were used as objects
        self.unusual: set[str] = set()  # types that were refused that
        self.watcher = Watcher(process.channel, files.folder) if watched else None
        uses_files = watched or question.uses_files
        self.files = StudentFiles(session, process, question, files) if uses_files else None
        self._mutable: list[str] = []
        self._count = 0
        process.channel.observer = self
        notice_seeding()

    def close(self) -> None:
        if self.files:
            self.files.close()

    @contextmanager
    def case(self) -> Iterator[dict[str, Any]]:
        """Gives the notebook's names, in a state that is the same for every student."""
        self.calls, self._count = [], 0
        with ExitStack() as stack:
            stack.enter_context(self.files.entered() if self.files else nullcontext())
            if self.values is None:
                self.values = self._fetch()
                if self._question.is_cell:
                    self._cell_names = {"__name__": "__main__", **self.values}
            seed_everything()
            if self._session.course.cell_seed is not None:
                seed_like_otter(self._session.course.cell_seed)
            stack.enter_context(warnings.catch_warnings())
            warnings.showwarning = lambda *_, **__: None
            self._carrier = Carrier()
            if self.watcher or self._question.references:
                stack.enter_context(types_by_name())
            stack.enter_context(self.watcher.watching() if self.watcher else nullcontext())
            yield self._cell_names or self.values

    def _fetch(self) -> dict[str, Any]:
        question = self._question
        values: dict[str, Any] = {}
        for name in question.fetched:
            self._process.channel.origin = name
            # Only what was asked for: another name could replace a built-in that a test uses.
            if name in (found := self._ask("fetch", [name])):
                values[name] = found[name]
        self._mutable = [name for name, value in values.items() if containers_in([value])]
        if self._mutable and any(map(is_reference, values.values())):
            self._ask("changed", self._mutable)
        imported = self._ask("kinds", [*question.own_imports]) if question.own_imports else {}
        for name, origin in question.libraries.items():
            if name not in question.own_imports or imported.get(name) == ["library", origin]:
                values[name] = _library(origin)
        if question.helpers:
            helpers: dict[str, Any] = {"__name__": "__main__"}
            exec(compile(question.helpers, TEST_FILE, "exec"), helpers)
            values |= {name: helpers[name] for name in question.helper_names}
        return values

    def _ask(self, command: str, names: list[str]) -> dict[str, Any]:
        answer = self._process.ask(command, names)
        if type(answer) is not dict:
            raise garbled()
        return answer

    def allows(self, reference: Reference, operation: str) -> bool:
        origins = handle_of(reference).origins
        if operation in _ALWAYS_ALLOWED:
            return True
        if operation == COMPARISON:
            self.unusual.add(type(reference).__name__)
            if self.watcher:
                concern = f"asks a {type(reference).__name__} to compare itself with something"
                self.watcher.concerns[concern] = None
            return False
        self.used.update(origins)
        if self.watcher or not set(self._question.references).isdisjoint(origins):
            return True
        self.unusual.add(type(reference).__name__)
        return False

    def before(self, operation: str) -> dict[str, Any]:
        with self.watcher.paused() if self.watcher else nullcontext():
            if self.watcher and operation == "call":
                self.watcher.before_call()
            if self.files and operation == "call":
                self.files.copy_in()
            return self._carrier.changes()

    def after(self, operation: str, call: Call) -> None:
        if operation != "call":
            return
        self._count += 1
        if len(self.calls) < _CALLS_KEPT:
            self.calls.append(call)
        with self.watcher.paused() if self.watcher else nullcontext():
            if self.values and self._mutable and self._count <= _CALLS_REFRESHED:
                for name, value in self._ask("changed", self._mutable).items():
                    if name in self._mutable:
                        refill(self.values[name], value)
            if self.files:
                self.files.copy_out()
            if self.watcher:
                self.watcher.after_call(call)


def _library(origin: str) -> Any:
    try:
        return pkgutil.resolve_name(origin)
    except (ImportError, AttributeError) as error:
        raise GraderError(f"The tests need {origin}, which the grader lacks: {error}") from None
