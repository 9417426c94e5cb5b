"""The judge's end of the sandbox in which candidates are tried. Nothing that it says is trusted."""

import marshal
from collections.abc import Sequence
from functools import cache
from importlib import util
from typing import Any, TypeVar

import msgspec
import numpy as np

from autograder.feedback.inside.messages import Failures, Pattern, Setup
from autograder.judge.course_files import CourseFiles
from autograder.model.course import Question
from autograder.model.storage import dump
from autograder.sandbox.faults import garbled
from autograder.sandbox.process import Budget, Process

T = TypeVar("T")

STEPS = 9_000_000  # for one answer; see inside/steps.py
SECONDS = 15  # for work that steps do not count, such as long calls into a library

# Each comes after those that it imports.
_SENT = (
    "autograder.judge.doctests",
    "autograder.judge.outputs",
    *(
        f"autograder.feedback.inside.{name}"
        for name in ("messages", "steps", "inputs", "samples", "patterns", "bench", "runner")
    ),
)
_LOADER = """
def prepare(env):
    def load(packed):
        import marshal, sys, types
        modules, setup = marshal.loads(packed)
        for name, code in modules:
            sys.modules[name] = module = types.ModuleType(name)
            exec(code, vars(module))
        return module.Runner(env, setup).answer
    env["_load"] = load
"""


class Trials:
    """Any method raises Stopped if the sandbox dies, runs out of time or talks nonsense."""

    def __init__(
        self, process: Process, question: Question, files: CourseFiles, setup: Setup
    ) -> None:
        self._steps = 0
        process.budget = Budget(SECONDS)
        names = {name for case in question.cases for name in files.needed_by(question, case)}
        for name in sorted(names | ({"reference.py"} & files.staff.keys())):
            process.ask("add_file", name, np.fromfile(files.staff[name], np.uint8))
        process.ask("case", _LOADER, "prepare")
        packed = np.frombuffer(marshal.dumps((_modules(), dump(setup))), np.uint8)
        try:
            self._answer = process.ask("fetch", ["_load"])["_load"](packed)
        except Exception:
            raise garbled() from None

    @property
    def has_budget(self) -> bool:
        return self._steps < STEPS

    def spend(self, steps: int) -> None:
        self._steps += steps

    def look(self, sources: Sequence[str]) -> tuple[Failures, dict[int, list[set[int]]]]:
        """Also gives, for each failed case, the positions of the lines that it ran in each part."""
        ran, distance = self._ask(tuple[dict[int, list[set[int]]], int], "look", sources)
        if any(len(parts) != len(sources) for parts in ran.values()):
            raise garbled()
        return Failures(tuple(sorted(ran)), distance), ran

    def attempt(
        self, candidates: Sequence[tuple[Sequence[str], list[int]]], before: Failures
    ) -> list[Failures | None]:
        """Each comes with the cases that it might mend. None means that it fails no less."""
        verdicts = self._ask(list[Failures | None], "attempt", candidates, *before)
        if len(verdicts) != len(candidates):
            raise garbled()
        return verdicts

    def passes(self, sources: Sequence[str]) -> bool:
        return self._ask(bool, "passes", sources)

    def patterns(self, sources: Sequence[str]) -> list[Pattern]:
        return self._ask(list[Pattern], "patterns", sources)

    def alike(self, sources: Sequence[str], mistake: Sequence[str]) -> bool:
        return self._ask(bool, "alike", sources, mistake)

    def _ask(self, kind: type[T], method: str, *arguments: Any) -> T:
        try:
            steps, answer = self._answer(np.frombuffer(dump([method, *arguments]), np.uint8))
            self.spend(max(msgspec.convert(steps, int), 1))
            return msgspec.json.decode(answer, type=kind)
        except Exception:
            raise garbled() from None


@cache
def _modules() -> list[tuple[str, Any]]:
    loaders: dict[str, Any] = {
        name: getattr(util.find_spec(name), "loader", None) for name in _SENT
    }
    return [(name, loader.get_code(name)) for name, loader in loaders.items()]
