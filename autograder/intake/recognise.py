"""Whether some cells are this assignment, and how much of them is the student's own."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from autograder.model.course import Course, HandoutCell, Role
from autograder.model.submission import Cell, CellKind

_SHARE_OF_HANDOUT = 0.3  # of its distinctive lines; more than chance would give
_TELLING_LENGTH = 16
_BOILERPLATE = re.compile(r"import |from \S+ import |<!--|grader\.|.*(?i:your (answer|code) here)")
_FUNCTION = re.compile(r"\n[ \t]*def[ \t]+(\w+)")
_TOP_FUNCTION = re.compile(r"\ndef[ \t]+([^\W_]\w*)")
_VARIABLE = re.compile(r"\n(\w+)[ \t]*=(?!=)")
_IMPORTED = re.compile(r"\nfrom[ \t]+\S+[ \t]+import[ \t]+(.+)")
_CHECK = re.compile(r"""\.check\(["']([^"'\n]+)["']\)""")


class Effort(IntEnum):
    BLANK = 0
    TOUCHED = 1  # something was added, such as a name, but no answer was changed
    ANSWERED = 2


@dataclass(frozen=True, slots=True)
class Handout:
    """What tells one assignment from another. Cells are compared without their white space."""

    cells: frozenset[str]
    answers: frozenset[str]
    names: frozenset[str]  # what the student is asked to define
    questions: frozenset[str]
    telling: tuple[frozenset[str], ...]  # its distinctive lines of code, then those of text

    def recognises(self, cells: Sequence[Cell]) -> bool:
        code = _code(cells)
        checks = set(_CHECK.findall(code))
        if len(checks - self.questions) <= len(checks & self.questions):
            ours = len(self.names & _defined(code))
            # One shared name, such as `train`, among many others is a coincidence.
            others = len(set(_TOP_FUNCTION.findall(code)) - self.names)
            if ours and (2 * ours >= len(self.names) or others <= 3 * ours):
                return True
        if self.cells <= {"", *map(_squeezed, cells)}:
            return True  # even if the handout has no distinctive line
        lines = _lines(cells)
        return not (self.names or any(self.telling)) or any(
            telling and len(telling & lines) >= _SHARE_OF_HANDOUT * len(telling)
            for telling in self.telling
        )

    def effort(self, cells: Sequence[Cell]) -> Effort:
        own = [cell for cell in cells if _squeezed(cell) not in self.cells]
        if not own:
            return Effort.BLANK
        stub_changed = not self.answers <= set(map(_squeezed, cells))
        unknown = not (self.answers or self.names)  # a course adopted with no handout
        if unknown or stub_changed or self.names & _defined(_code(own)):
            return Effort.ANSWERED
        return Effort.TOUCHED


def handout_of(course: Course) -> Handout:
    return _handout(
        course.handout,
        frozenset(name for question in course.questions for name in question.functions),
        frozenset(question.name for question in course.questions),
    )


@lru_cache(maxsize=4)
def _handout(
    handout: tuple[HandoutCell, ...], functions: frozenset[str], questions: frozenset[str]
) -> Handout:
    answers = [each.cell for each in handout if each.role is Role.ANSWER]
    stubs = _code(answers)
    # What lies outside the questions is mostly the same in every assignment of a course.
    asked = [each.cell for each in handout if each.question]
    if not asked or any(each.cell.grade_id for each in handout):  # nbgrader's prompts lie outside
        asked = [each.cell for each in handout]
    return Handout(
        cells=frozenset({"", *(_squeezed(each.cell) for each in handout)}),
        answers=frozenset(map(_squeezed, answers)) - {""},
        names=functions.union(_TOP_FUNCTION.findall(stubs), _VARIABLE.findall(stubs)),
        questions=questions,
        telling=tuple(
            frozenset(
                line
                for line in _lines(cell for cell in asked if cell.kind is kind)
                if len(line) >= _TELLING_LENGTH and not _BOILERPLATE.match(line)
            )
            for kind in (CellKind.CODE, CellKind.MARKDOWN)
        ),
    )


def _squeezed(cell: Cell) -> str:
    return "".join(cell.source.split())


def _code(cells: Iterable[Cell]) -> str:
    return "".join("\n" + cell.source for cell in cells if cell.kind is CellKind.CODE)


def _lines(cells: Iterable[Cell]) -> set[str]:
    return {line.strip() for cell in cells for line in cell.source.split("\n")}


def _defined(code: str) -> set[str]:
    imported = re.findall(r"\w+", " ".join(_IMPORTED.findall(code)))
    return {*_FUNCTION.findall(code), *_VARIABLE.findall(code), *imported}
