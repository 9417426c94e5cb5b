"""Which of a submission's statements run, and where each question's check stands among them."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from autograder.model.course import Course, Question, Role
from autograder.model.submission import Cell, CellKind, Work
from autograder.notebook.demonstrations import skip
from autograder.notebook.statements import ANYTHING, Statement, needed, parse_cell, used_by

_SHELL_NAMES = frozenset({"get_ipython", "display", "In", "Out", "eval", "exec"})


@dataclass(frozen=True, slots=True)
class Step:
    statement: Statement
    cell: int | None  # None for a statement put back from the handout
    text: str  # of the whole cell


@dataclass(frozen=True, slots=True)
class Plan:
    steps: tuple[Step, ...]
    checks: dict[str, int]  # how many steps come before each question's last check
    skipped: int  # demonstration cells
    experiments: tuple[int, ...]  # the student's cells that build on those, and were cut short
    restored: tuple[str, ...]  # names whose handout definitions the student had deleted
    needs_extras: bool  # it may use the libraries that only demonstrations import

    @property
    def assigns_globals(self) -> bool:
        """Whether a function says `global`, and so could leave something that another needs."""
        return any(s.statement.is_definition and s.statement.alters for s in self.steps)

    def stop(self, question: Question) -> int:
        """The state that a question is judged on first."""
        return self.check(question) if question.at_check else len(self.steps)

    def check(self, question: Question) -> int:
        return self.checks.get(question.name, len(self.steps))

    def used_by(self, names: Iterable[str]) -> set[str]:
        return used_by([step.statement for step in self.steps], names)

    def is_stateless(self, question: Question) -> bool:
        """Whether nothing that another question does can reach the answer, as with a stub."""
        names = {*question.reads, ANYTHING} - question.libraries.keys()
        statements = (step.statement for step in self.steps)
        return all(each.is_stateless for each in statements if names & (each.binds | each.alters))

    def is_reference(self, question: Question) -> bool:
        """Whether the answer, and all that it uses, is written just as the reference is."""
        used = self.used_by(question.functions)
        statements = [s.statement for s in self.steps if used & s.statement.binds]
        theirs = {each.source for each in statements if not each.is_import}
        reference = parse_cell(question.reference)
        return theirs == {each.source for each in reference if not each.is_import}

    def changes_after_check(self, question: Question) -> bool:
        used = self.used_by(question.reads) | {ANYTHING}
        later = [step.statement for step in self.steps[self.check(question) :]]
        before = {step.statement.source for step in self.steps[: self.check(question)]}
        return any(
            used & (each.binds | each.alters) and not (each.is_import and each.source in before)
            for each in later
        )


@lru_cache(maxsize=256)
def _key(source: str) -> str:
    """Editors add and strip white space at the ends of lines."""
    return "\n".join(line.rstrip() for line in source.strip().splitlines())


class Planner:
    def __init__(self, course: Course, helpers: Iterable[str] = ()) -> None:
        code = [each for each in course.handout if each.cell.kind is CellKind.CODE]
        by_role = {
            role: [s for each in code if each.role is role for s in parse_cell(each.cell.source)]
            for role in Role
        }
        self._questions = {question.name for question in course.questions}
        self._seeded = course.cell_seed is not None
        self._functions = {name for question in course.questions for name in question.functions}
        self._only_functions = all(q.sealed and not q.at_check for q in course.questions)
        self._tested = {name for question in course.questions for name in question.reads}
        self._demonstrations = {_key(e.cell.source) for e in code if e.role is Role.DEMONSTRATION}
        self._stubs = {s.source for s in by_role[Role.ANSWER] if s.binds & self._functions}
        self._given = [
            Step(statement, None, each.cell.source)
            for each in code
            for statement in parse_cell(each.cell.source)
            if statement.is_import or each.role is Role.GIVEN
        ]
        self.always_run = by_role[Role.GIVEN] + by_role[Role.ANSWER]
        self.imports: tuple[str, ...] = _imports(self.always_run)
        unsealed = any(q.cases and not q.sealed for q in course.questions)
        if unsealed or _needs_shell(self.always_run):
            self.imports += ("IPython",)
        extras = [*by_role[Role.DEMONSTRATION], *(s for text in helpers for s in parse_cell(text))]
        self.extra_imports = (*self.imports, *_imports(extras), "IPython", "matplotlib.pyplot")
        self._heavy = _packages(self.extra_imports) - _packages(self.imports)

    def plan(self, work: Work) -> Plan:
        cells = dict(self._parse(work))
        optional = {n for n in cells if self._is_optional(work.cells[n - 1], cells[n])}
        skipping = skip(cells, optional, self._tested, self._only_functions)
        steps = self._restore(skipping.missing)
        restored = {name for step in steps for name in step.statement.binds} & skipping.missing
        checks: dict[str, int] = {}
        for number, cell in enumerate(work.cells, start=1):
            for statement in skipping.cells.get(number, ()):
                if statement.check in self._questions:
                    steps += self._seeding(number)
                    checks[statement.check] = len(steps)
                else:
                    steps.append(Step(statement, number, cell.source))
            steps += self._seeding(None) if cell.checks else []
            checks.update(dict.fromkeys(cell.checks, len(steps)))
        steps += self._seeding(None)
        heavy = _packages(_imports(step.statement for step in steps)) & self._heavy
        shell = "IPython" not in self.imports and _needs_shell([s.statement for s in steps])
        demonstrates = skipping.demonstrations < len(optional)
        return Plan(
            tuple(steps),
            checks,
            skipping.demonstrations,
            skipping.experiments,
            tuple(sorted(restored)),
            bool(heavy) or demonstrates or shell,
        )

    def _seeding(self, cell: int | None) -> list[Step]:
        """otter seeds a check cell like any other, so cases start from the seed as well."""
        return [Step(parse_cell("pass")[0], cell, "pass")] if self._seeded else []

    def _parse(self, work: Work) -> Iterator[tuple[int, list[Statement]]]:
        cells, lazy = {}, False
        for number, cell in enumerate(work.cells, start=1):
            if cell.kind is CellKind.CODE:
                cells[number] = parse_cell(cell.source, True) if lazy else parse_cell(cell.source)
                if not lazy and any("__future__.annotations" in s.imports for s in cells[number]):
                    cells[number], lazy = parse_cell(cell.source, True), True
        # A second, untouched copy of a stub must not replace the student's function.
        answered = {
            name
            for statements in cells.values()
            for statement in statements
            if statement.is_definition and statement.source not in self._stubs
            for name in statement.binds
        }
        for number, statements in cells.items():
            yield (
                number,
                [s for s in statements if not (s.source in self._stubs and s.binds <= answered)],
            )

    def _is_optional(self, cell: Cell, statements: list[Statement]) -> bool:
        if _key(cell.source) in self._demonstrations:
            return True
        # Tags get copied along with cells, so one must not hide an answer.
        return cell.ignored and not any(s.binds & self._functions for s in statements)

    def _restore(self, missing: set[str]) -> list[Step]:
        given = [step.statement for step in self._given]
        names = {name for statement in given for name in statement.binds} & missing
        chosen = needed(given, names, without=self._functions) if names else []
        return [*{given[index].source: self._given[index] for index in chosen}.values()]


def _needs_shell(statements: list[Statement]) -> bool:
    """Magics do. So may any library or helper file, which we cannot see into."""
    uses_names = any(not _SHELL_NAMES.isdisjoint(each.reads) for each in statements)
    return uses_names or bool(_packages(_imports(statements)) - {"numpy", "otter"})


def _imports(statements: Iterable[Statement]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for each in statements for name in sorted(each.imports)))


def _packages(imports: Iterable[str]) -> set[str]:
    return {name.partition(".")[0] for name in imports} - sys.stdlib_module_names
