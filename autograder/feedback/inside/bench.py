"""The notebook's namespace, in which one answer after another is defined and its cases are run."""

import linecache
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from functools import lru_cache, partial
from types import CodeType, ModuleType

from autograder.feedback.inside.messages import Setup
from autograder.feedback.inside.samples import Namespace
from autograder.feedback.inside.steps import FAILED, Meter
from autograder.judge.doctests import examples, satisfies
from autograder.model.course import Case
from autograder.notebook.cases import last_line, run_case, run_cell, run_example
from autograder.notebook.seeds import seed_everything, seed_like_otter
from autograder.sandbox.faults import CELL_PREFIX

Coverage = set[tuple[str, int]]  # the file and number of each line that ran

MOST_STEPS = 300_000  # in one case, for the reference and for the student's own code


class Bench:
    def __init__(self, namespace: Namespace, setup: Setup, meter: Meter) -> None:
        self.namespace, self._start = namespace, dict(namespace)
        self._setup, self._meter = setup, meter
        self.steps = dict.fromkeys(range(len(setup.cases)), 0)  # that each case usually takes

    def reset(self) -> None:
        self.namespace.clear()
        self.namespace.update(self._start)
        seed_everything()
        if self._setup.seed is not None:
            seed_like_otter(self._setup.seed)

    def load(self, sources: Sequence[str], lines: Coverage | None = None) -> bool:
        """Put an answer in place of the last one. False if its own statements fail."""
        self.reset()
        self._meter.total += 100 + max(map(len, sources))  # about what compiling costs
        for index, source in enumerate(sources):
            file = file_of(index)
            linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
            if not self._run(source, file, self.namespace, lines):
                return False
        return True

    def apart(self, sources: Sequence[str]) -> Namespace:
        """Somebody else's answer, run in a namespace of its own."""
        namespace = dict(self._start)
        for source in sources:
            self._run(source, f"{CELL_PREFIX}other>", namespace)
        return namespace

    def passes(self, case: int, most: int = 0, lines: Coverage | None = None) -> bool:
        # Loops in Python take many more steps than the reference's array operations.
        most = max(most, 1000 + 16 * self.steps[case])
        self._meter.total += 30
        check = partial(_check, self._setup.cases[case], self.namespace)
        return self._meter.run(check, most, lines) is True

    def _run(
        self, source: str, file: str, namespace: Namespace, lines: Coverage | None = None
    ) -> bool:
        if (code := _compiled(source, file)) is None:
            return False
        for name in code.co_names:  # a cell may change the notebook's data in place
            value = namespace.get(name)
            if value is not None and not (callable(value) or isinstance(value, ModuleType)):
                with suppress(Exception):
                    namespace[name] = deepcopy(value)
        return self._meter.run(partial(exec, code, namespace), MOST_STEPS, lines) is not FAILED


def file_of(part: int) -> str:
    return f"{CELL_PREFIX}part-{part}>"


@lru_cache(maxsize=32)
def _compiled(source: str, file: str) -> CodeType | None:
    try:
        return compile(source, file, "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return None


def _check(case: Case, namespace: Namespace) -> bool:
    if case.is_cell:
        before = dict(namespace)  # a test cell may delete a name
        try:
            score = run_cell(case.source, namespace)
        finally:
            namespace.update(before)
        return score is None or not 0 <= score < case.worth - 1e-9
    if case.function:
        run_case(case.source, case.function, namespace)
        return True
    own = dict(namespace)
    for example in examples(case.source):
        printed, error = run_example(example.source, own)
        if error and example.exc_msg is None:
            return False
        if not satisfies(example, printed, last_line(error) if error else None):
            return False
    return True
