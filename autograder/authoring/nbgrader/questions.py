"""A test cell as a question: its visible part is one case, and the rest is a hidden one."""

import re
from collections.abc import Sequence
from fractions import Fraction

from autograder.authoring.nbgrader.cells import HIDDEN, SOLUTION, Line, SourceCell
from autograder.model.course import Case, Question
from autograder.notebook.statements import parse_cell, read_cell

_GOES_ON = re.compile(r"\s|(else|elif|except|finally)\b")


def as_question(name: str, cell: SourceCell, earlier: Sequence[SourceCell]) -> Question:
    """`earlier` holds the code cells above it."""
    lines = cell.lines()
    cut = _end_of_visible_part(lines)
    if _hidden_setup(_joined(lines[:cut]), earlier):
        cut = 0  # students could not run even this part
    visible, hidden = _joined(lines[:cut]), _joined(lines[cut:])
    parts = [(False, _python(visible))] if parse_cell(visible) or not parse_cell(hidden) else []
    if parse_cell(hidden):
        setup = _hidden_setup(_joined(lines), earlier)
        parts.append((True, "\n".join([*setup, _python(hidden)])))
    cases = (
        Case(
            title="Hidden tests" if is_hidden else "Visible tests",
            hidden=is_hidden,
            worth=cell.points if position == len(parts) else Fraction(0),
            source=source,
            is_cell=True,
        )
        for position, (is_hidden, source) in enumerate(parts, start=1)
    )
    return Question(name, tuple(cases), all_or_nothing=True)


def _joined(lines: Sequence[Line]) -> str:
    return "\n".join(text for text, _ in lines)


def _is_readable(code: str) -> bool:
    return not any(statement.error for statement in parse_cell(code))


def _python(code: str) -> str:
    """With magics as calls. Code with a syntax error is left as it is, so that it fails."""
    return read_cell(code).python if _is_readable(code) else code


def _end_of_visible_part(lines: Sequence[Line]) -> int:
    """The last place, at or above the first hidden line, that lies between two statements."""
    first = next((n for n, (_, region) in enumerate(lines) if region == HIDDEN), None)
    if first is None:
        return len(lines)
    for cut in range(0 if _joined(lines).lstrip().startswith("%%") else first, 0, -1):
        code = (text for text, _ in lines[cut:] if text.strip() and text.lstrip()[0] != "#")
        halves = _joined(lines[:cut]), _joined(lines[cut:])
        if not _GOES_ON.match(next(code, "")) and all(map(_is_readable, halves)):
            return cut
    return 0


def _hidden_setup(code: str, earlier: Sequence[SourceCell]) -> list[str]:
    """The hidden statements of earlier cells that this code needs. No notebook holds those."""
    wanted, own = set[str](), set[str]()
    for statement in parse_cell(code):
        wanted |= statement.reads - own
        own |= statement.binds
    setup: list[str] = []
    for cell in reversed(earlier):
        whole, shown = _joined(cell.lines()), cell.text("", SOLUTION)
        in_notebook = {statement.source for statement in parse_cell(shown)}
        for statement in reversed(parse_cell(whole)):
            is_needed = (statement.binds | statement.alters) & wanted
            wanted -= statement.binds
            if is_needed and statement.source not in in_notebook:
                setup.insert(0, statement.source)
                wanted |= statement.reads
    return setup
