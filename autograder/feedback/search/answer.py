"""Which of a notebook's code is the answer to a question, and so may be changed."""

import ast
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from autograder.feedback.search.lines import Lines, Written, as_lines, read, source_of
from autograder.model.course import Course, Question, Role
from autograder.model.submission import CellKind, Work
from autograder.model.task import Solution
from autograder.notebook.dependencies import used_by
from autograder.notebook.plan import Plan
from autograder.notebook.statements import parse_cell, top_level
from autograder.notebook.steps import CodeCell, PutIn, Restart, Run, Steps, runs, statements

MOST_LINES, MOST_CHARACTERS = 200, 20_000  # a longer answer is not searched

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


@dataclass(frozen=True)
class Part:
    """A function, a class, or a whole cell that computes a tested variable."""

    name: str  # empty for a cell
    cell: CodeCell
    nodes: tuple[ast.stmt, ...]
    given: frozenset[str] = frozenset()  # of a cell: the lines that the handout has too

    @cached_property
    def written(self) -> tuple[Written, ...]:
        return tuple(read(self.nodes))

    @cached_property
    def lines(self) -> Lines:
        return as_lines(self.written)

    @cached_property
    def fixed(self) -> frozenset[int]:
        """The lines that are never changed."""
        return frozenset(i for i, line in enumerate(self.written) if self._is_fixed(line))

    @property
    def size(self) -> int:
        """Its lines of code. A function's `def` is one, and its docstring is not."""
        return len(self.lines) - len(self.fixed) + bool(self.name)

    @property
    def is_blank(self) -> bool:
        body = (line.text for line in self.lines if line.origin not in self.fixed)
        return all(text in ("pass", "return", "return None") or "raise " in text for text in body)

    def _is_fixed(self, line: Written) -> bool:
        match line.node:
            case ast.Expr(ast.Constant()) | ast.FunctionDef() | ast.ClassDef():
                return True
            case ast.Assign(value=value) if not self.name:
                # To point at a value that was typed in, such as a multiple choice, would give it.
                if not any(isinstance(node, ast.Name) for node in ast.walk(value)):
                    return True
        return line.text in self.given


@dataclass(frozen=True)
class Answer:
    parts: tuple[Part, ...]
    variables: tuple[str, ...]  # the tested names that its cells compute
    setup: str  # the imports and constants that it uses
    names: tuple[str, ...]  # all that the notebook defines
    steps: Steps  # that bring the notebook to where the parts can be run

    def as_solution(self) -> Solution:
        return Solution(self.setup, tuple(source_of(part.lines) for part in self.parts))

    def changed(self, work: Work, sources: list[str]) -> Work:
        """The work with these sources in place of the parts."""
        cells = [*work.cells]
        for part, source in reversed([*zip(self.parts, sources, strict=True)]):
            first, index = part.nodes[0], (part.cell.number or 0) - 1
            start = min(node.lineno for node in (first, *getattr(first, "decorator_list", ())))
            text = cells[index].source.split("\n")
            text[start - 1 : part.nodes[-1].end_lineno] = [source]
            cells[index] = replace(cells[index], source="\n".join(text))
        return replace(work, cells=tuple(cells))


def find_answer(plan: Plan, question: Question) -> Answer | None:
    """As it was left, or else as it stood at its check. Earlier answers are the reference's."""
    for steps in (*reversed(plan.replays(question)), plan.as_left(question)):
        try:
            answer = _answer_after(steps, question, plan.course)
            lines = [line.text for part in answer.parts for line in part.lines]
        except RecursionError:  # Python runs code that is nested more deeply than it can unparse
            return None
        if lines:
            is_short = len(lines) <= MOST_LINES and sum(map(len, lines)) <= MOST_CHARACTERS
            return answer if is_short else None
    return None


def _answer_after(steps: Steps, question: Question, course: Course) -> Answer:
    last = _last_to_set(steps)
    code = [each for each in course.handout if each.cell.kind is CellKind.CODE]
    handout = [(s, each.role) for each in code for s in parse_cell(each.cell.source)]
    given = {statement.source for statement, role in handout if role is not Role.ANSWER}
    own = {n: s for n, s in last.items() if s.cell.number and s.statement.source not in given}
    own = {name: step for name, step in own.items() if step.statement.index is not None}
    own = {name: step for name, step in own.items() if not step.cell.is_test}
    tested = [name for name in question.reads if name not in question.libraries]
    used = used_by([step.statement for step in last.values()], tested)
    defined = {name: step for name, step in own.items() if name in used and _defines(step)}
    variables = tuple(
        name
        for name in tested
        if name in own and name not in defined and not own[name].statement.is_import
    )
    cells = {own[name].cell for name in variables}
    lines = frozenset(line.strip() for each, _ in handout for line in each.source.split("\n"))
    parts = [*_parts(steps, defined, cells, lines)]
    start = next((i for i, s in enumerate(steps) if isinstance(s, Run) and s.cell in cells), None)
    setup = (
        each.source
        for each in statements(steps)
        if each.is_definition and each.binds & used and not each.source.startswith(("def ", "@"))
    )
    return Answer(tuple(parts), variables, "\n".join(setup), tuple(last), steps[:start])


def _last_to_set(steps: Steps) -> dict[str, Run]:
    """For each name, its last statement. A name that the reference has replaced is left out."""
    last: dict[str, Run] = {}
    for step in steps:
        if isinstance(step, Restart):
            last.clear()
        elif isinstance(step, PutIn):
            for name in step.question.reference_answers:
                last.pop(name, None)
        elif isinstance(step, Run):
            statement = step.statement
            altered = () if statement.is_definition else statement.alters
            last |= dict.fromkeys(sorted({*statement.binds, *altered}), step)
    return last


def _parts(
    steps: Steps, defined: dict[str, Run], cells: set[CodeCell], given: frozenset[str]
) -> Iterator[Part]:
    names = {step: name for name, step in defined.items() if step.cell not in cells}
    for step in runs(steps):
        if step in names:
            yield Part(names[step], step.cell, (_node(step),))
        elif step.is_first and step.cell in cells:
            yield Part("", step.cell, tuple(_body(step.cell)), given)


def _defines(step: Run) -> bool:
    return step.statement.is_definition and isinstance(_node(step), _DEFINITIONS)


def _node(step: Run) -> ast.stmt:
    return _body(step.cell)[step.statement.index or 0]


def _body(cell: CodeCell) -> list[ast.stmt]:
    with warnings.catch_warnings(action="ignore"):
        try:
            return top_level(ast.parse(cell.python).body)
        except SyntaxError:  # a magic without its %, which only the shell can read
            return [ast.Pass(lineno=1, end_lineno=1)]
