"""From a submission's cells to its Plan, by comparing them with the handout's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from autograder.model.course import HEADING_ID, Course, HandoutCell, Role
from autograder.model.submission import Cell, CellKind, Work
from autograder.notebook.demonstrations import Cells, needed_demonstrations, related_demonstrations
from autograder.notebook.dependencies import needed
from autograder.notebook.locked import Matcher
from autograder.notebook.plan import Check, Plan
from autograder.notebook.statements import Statement, parse_cell, read_cell
from autograder.notebook.steps import CodeCell, Restart, Run, Seed, Step


class Planner:
    def __init__(self, course: Course) -> None:
        self._course = course
        code = [each for each in course.handout if each.cell.kind is CellKind.CODE]
        handout = [(s, each.role) for each in code for s in parse_cell(each.cell.source)]
        self._questions = {question.name for question in course.questions}
        self._functions = {name for question in course.questions for name in question.functions}
        self._tested = {name for question in course.questions for name in question.reads}
        self._demonstrations = {
            read_cell(each.cell.source).shape for each in code if each.role is Role.DEMONSTRATION
        }
        self._stubs = {
            read_cell(statement.source).shape
            for statement, role in handout
            if role is Role.ANSWER and statement.binds & self._functions
        }
        self._given = [s for s, role in handout if s.is_import or role is Role.GIVEN]
        self._matcher = Matcher(course.handout)

    def plan(self, work: Work) -> Plan:
        matched = self._matcher.match(work.cells)
        work = replace(work, cells=matched.cells)
        cells = self._without_spare_stubs(work)
        shown = {n for n in cells if self._is_demonstration(work.cells[n - 1])}
        related = related_demonstrations(cells, shown, self._tested)
        required, _ = needed_demonstrations(cells, shown, self._tested)
        # The related ones may need imports from the others too.
        _, imports = needed_demonstrations(cells, shown - related - required, self._tested)
        restored, names = self._restore(cells)
        opening: list[tuple[Step | Check, int]] = []
        for statement in [*restored, *imports]:
            cell = CodeCell(None, statement.source, statement.source)
            opening += [(step, 0) for step in self._steps(cell, parse_cell(statement.source))]
        items = [(Seed(), 0), *opening]  # the first is a missing answer's place
        count = 0
        for number, source in enumerate(work.cells, start=1):
            items += self._put_back(matched.missing.get(number, ()))
            if source.grade_id == HEADING_ID and number > 1:
                items += [(Restart(), 0), *opening]
            if number in cells:
                count += bool(source.source.strip())
                cell = _code_cell(number, source, count)
                if test := matched.tests.get(number):
                    items.append((Check(test.question), 0))
                    cell = replace(cell, is_test=True)
                items += [(step, number) for step in self._steps(cell, cells[number])]
            items += [(step, 0) for name in source.checks for step in self._check(name)]
        items += self._put_back(matched.missing.get(len(work.cells) + 1, ()))
        items += [(step, 0) for step in self._seeding()]
        passes = {name for cell in work.cells for name in cell.saved_passes}
        left_out = shown - required
        return Plan(self._course, tuple(items), left_out, left_out - related, names, passes)

    def _put_back(self, tests: Sequence[HandoutCell]) -> Iterator[tuple[Step | Check, int]]:
        for test in tests:
            cell = replace(_code_cell(None, test.cell, 0), is_test=True)
            yield Check(test.question), 0
            yield from ((step, 0) for step in self._steps(cell, parse_cell(cell.text)))

    def _steps(self, cell: CodeCell, statements: Sequence[Statement]) -> Iterator[Step | Check]:
        yield from self._seeding()
        if statements and statements[0].check in self._questions and not statements[1:]:
            yield Check(statements[0].check)
            return
        if cell.python == cell.text and statements and statements[0].error:
            statements = [replace(statements[0], index=0)]
        for position, statement in enumerate(statements):
            if statement.check in self._questions:
                yield from self._check(statement.check)
                statement = Statement("pass", statement.line)
            yield Run(cell, statement, position == 0, position == len(statements) - 1)

    def _check(self, question: str) -> list[Step | Check]:
        return [*self._seeding(), Check(question)]

    def _seeding(self) -> list[Seed]:
        """otter seeds before each cell, a check cell too, so cases also start from the seed."""
        return [] if self._course.cell_seed is None else [Seed()]

    def _without_spare_stubs(self, work: Work) -> Cells:
        """A second, untouched copy of a stub must not replace the student's function."""
        numbered = enumerate(work.cells, start=1)
        cells = {n: parse_cell(c.source) for n, c in numbered if c.kind is CellKind.CODE}
        defining = [s for each in cells.values() for s in each if s.binds & self._functions]
        stubs = [s for s in defining if read_cell(s.source).shape in self._stubs]
        answered = {
            name for s in defining if s.is_definition and s not in stubs for name in s.binds
        }
        spare = {stub for stub in stubs if stub.binds <= answered}
        return {n: [s for s in each if not spare or s not in spare] for n, each in cells.items()}

    def _is_demonstration(self, cell: Cell) -> bool:
        """Tags get copied along with cells, so they count only when there is no handout."""
        if self._course.handout:
            return read_cell(cell.source).shape in self._demonstrations
        return cell.ignored

    def _restore(self, cells: Cells) -> tuple[list[Statement], tuple[str, ...]]:
        """The handout's code for names that are used and that no cell defines, and those names."""
        own = [statement for statements in cells.values() for statement in statements]
        missing = self._tested.union(*(s.reads for s in own if not s.check))
        missing = missing.difference(*(s.binds for s in own))
        names = {name for statement in self._given for name in statement.binds} & missing
        chosen = needed(self._given, names, without=self._functions) if names else []
        statements = {self._given[index].source: self._given[index] for index in chosen}
        restored = {name for each in statements.values() for name in each.binds} & missing
        return [*statements.values()], tuple(sorted(restored))


def _code_cell(number: int | None, cell: Cell, count: int) -> CodeCell:
    # One line that is not Python may be a magic with no %, which only the shell can tell.
    python = read_cell(cell.source).python
    if len(cell.source.splitlines()) == 1 and not python.strip():
        python = cell.source
    return CodeCell(number, cell.source, python, count, cell.ran_cleanly)
