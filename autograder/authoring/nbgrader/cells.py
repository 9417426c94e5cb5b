"""One cell of an nbgrader source: what kind it is, and what students get of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from autograder.authoring.lint_errors import Leak
from autograder.authoring.master.markers import resembles
from autograder.config import Nbgrader
from autograder.errors import CourseError
from autograder.model.storage import as_points
from autograder.otter_adapter import Node

SOLUTION, HIDDEN, SCHEME = "solution", "hidden tests", "mark scheme"

Line = tuple[str, str]  # its text, and the region that it is in, or ""


def flags_of(cell: Node) -> dict[str, Any]:
    flags = cell.metadata.get("nbgrader")
    return flags if isinstance(flags, dict) else {}


def is_graded(notebook: Node) -> bool:
    """Whether it has anything for students to answer."""
    return any(
        flags_of(c).get(key) for c in notebook.cells for key in ("grade", "solution", "task")
    )


@dataclass(frozen=True, slots=True)
class SourceCell:
    node: Node
    where: str
    settings: Nbgrader

    @property
    def grade_id(self) -> str:
        return str(flags_of(self.node).get("grade_id") or "")

    @property
    def is_code(self) -> bool:
        return bool(self.node.cell_type == "code")

    @property
    def is_answer(self) -> bool:
        return self._is("solution") or self.settings.begin_solution in self.node.source

    @property
    def is_test(self) -> bool:
        return self._is("grade") and self.is_code and not (self._is("solution") or self._is("task"))

    @property
    def is_marked_by_hand(self) -> bool:
        return (self._is("grade") or self._is("task")) and not self.is_test

    @property
    def is_locked(self) -> bool:
        return not self.is_answer and (self._is("locked") or self._is("grade") or self._is("task"))

    def _is(self, flag: str) -> bool:
        return bool(flags_of(self.node).get(flag))

    @property
    def points(self) -> Fraction:
        given = flags_of(self.node).get("points") or 0  # the first schema kept it as text
        try:
            if (points := as_points(given)) >= 0:
                return points
        except ValueError, TypeError, OverflowError, ZeroDivisionError:
            pass
        raise CourseError(self.where, f"`{given}` is not a number of points.", "Correct it.")

    @property
    def _markers(self) -> dict[str, tuple[str, str]]:
        given = self.settings
        return {
            SOLUTION: (given.begin_solution, given.end_solution),
            HIDDEN: (given.begin_hidden_tests, given.end_hidden_tests),
            SCHEME: (given.begin_mark_scheme, given.end_mark_scheme),
        }

    def _marked(self) -> Iterator[tuple[str, str, str]]:
        """Each line, its outermost region, and "begin" or "end" if it is a marker."""
        opened: list[str] = []
        for line in self.node.source.split("\n"):
            outer, edge = opened[0] if opened else "", ""
            for region, (begin, end) in self._markers.items():
                if begin in line:
                    if region in opened:
                        raise self._unclosed(region)
                    opened.append(region)
                    outer, edge = outer or region, "end" if outer else "begin"
                elif end in line:
                    opened, edge = [each for each in opened if each != region], "end"
            yield line, outer, edge
        if opened:
            raise self._unclosed(opened[-1])

    def _unclosed(self, region: str) -> CourseError:
        problem, end = f"The {region} here never ends.", self._markers[region][1]
        return CourseError(self.where, problem, f"Add a line with `{end}`.")

    def lines(self) -> list[Line]:
        """Without the markers."""
        return [(line, region) for line, region, edge in self._marked() if not edge]

    def text(self, *regions: str) -> str:
        """What lies in these regions. "" stands for what lies in none."""
        return "\n".join(line for line, region in self.lines() if region in regions)

    def released(self) -> str:
        stub = self.settings.code_stub if self.is_code else self.settings.text_stub
        if self.is_answer and self.settings.begin_solution not in self.node.source:
            return stub
        kept = []
        for line, region, edge in self._marked():
            if (region, edge) == (SOLUTION, "begin"):
                indent = line[: len(line) - len(line.lstrip())]
                kept += [indent + each for each in stub.split("\n")]
            elif not (region or edge):
                kept.append(line)
        return "\n".join(kept)

    def leaks(self) -> Iterator[Leak]:
        """Markers that nbgrader would not see, so that what follows them would be handed out."""
        begins = {re.sub("[^A-Z ]", "", b.upper()).strip(): b for b, _ in self._markers.values()}
        remedy = "Correct the marker, or set the one that you use under `nbgrader`."
        for line, region, edge in self._marked():
            is_comment = re.match(r"\s*[#=*<%-]", line)
            meant = not (region or edge) and is_comment and resembles(line, [*filter(None, begins)])
            if meant or (edge == "end" and not region):
                problem = f"`{line.strip()}` neither opens nor closes a region that is taken out."
                yield Leak.of(CourseError(self.where, problem, remedy), self.grade_id)
                return
