"""What can be told of an otter notebook from its cells: master, solved or handout."""

import re
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy

from autograder import otter_adapter
from autograder.otter_adapter import ANSWER_TAG, INCLUDE_TAG, SOLUTION_TAG, Node

PLACEHOLDER = "_Type your answer here, replacing this text._"

_CHECK = re.compile(r"""\.(?:check|grade)\(\s*(?:question\s*=\s*)?["'](?:.*/)?(.+?)(?:\.py)?["']""")
_STUB = re.compile(
    r"(?im)(^|[=(,:]|\breturn)[ \t]*(\.\.\.|_{3,})[ \t]*($|[),#])|NotImplementedError"
    r"|#.*your \w+ here.*\s*\Z|(=[ \t]*None|\bpass)[ \t]*(#.*)?$"
)
_MARKED = re.compile(r"# ?(BEGIN )?SOLUTION")
_MODEL_ANSWER = re.compile(r"(?im)^\W*(<strong>)?SOLUTION\b[:*<]")
_FIRST_FORMAT = re.compile(r"(?m)^```\s*\nBEGIN (QUESTION|ASSIGNMENT)")


def has_tag(cell: Node, tag: str) -> bool:
    return tag in (cell.metadata.get("tags") or ())


def code_of(notebook: Node) -> Iterator[str]:
    return (cell.source for cell in notebook.cells if cell.cell_type == "code")


def checks_in(cell: Node) -> list[str]:
    """A check cell that was turned into Markdown still shows where its question ends."""
    listed = (cell.metadata.get("otter") or {}).get("tests") or ()
    return [*_CHECK.findall(cell.source), *map(str, listed)]


def is_stub(cell: Node) -> bool:
    return cell.cell_type == "code" and has_stub(cell.source)


def has_stub(code: str) -> bool:
    return bool(_STUB.search(code))


def is_master(notebook: Node) -> bool:
    for whole in notebook.cells:
        with suppress(ValueError):
            markers = map(otter_adapter.marker_of, otter_adapter.unfence(whole))
            if {"config", "begin question"}.intersection(markers):
                return True
    return False


def is_old_master(notebook: Node) -> bool:
    """In the format that otter itself stopped reading at version 5."""
    old = any(_FIRST_FORMAT.search(cell.source) for cell in notebook.cells)
    return old and any(re.match(r"(?i)\s*##\s*(hidden )?test", code) for code in code_of(notebook))


def is_solved(notebook: Node) -> bool:
    """Whether it is marked as `otter assign` leaves the staff's copy."""
    marked = [cell for cell in notebook.cells if _holds_a_solution(cell)]
    tagged = any(has_tag(cell, SOLUTION_TAG) for cell in marked)
    # Some handouts keep the markers, around a stub; older ones kept the tag as well.
    return bool(marked) and (tagged or 2 * sum(map(is_stub, marked)) < len(marked))


def _holds_a_solution(cell: Node) -> bool:
    return cell.cell_type == "code" and bool(_MARKED.search(cell.source))


def without_solutions(solved: Node) -> Node:
    """The handout that otter makes of the staff's copy. Raises ValueError for unpaired markers."""
    handout, cells = deepcopy(solved), []
    for cell in handout.cells:
        secret = has_tag(cell, SOLUTION_TAG) and not has_tag(cell, INCLUDE_TAG)
        tags = [tag for tag in cell.metadata.get("tags") or () if tag != SOLUTION_TAG]
        if cell.cell_type == "code":
            tags += [ANSWER_TAG] if secret or _holds_a_solution(cell) else []
            cell.source = otter_adapter.students_version(cell.source, solution=True)
        elif secret:
            continue
        elif _MODEL_ANSWER.search(cell.source):
            cell.source = "\n\n".join([*re.findall(r"<!--.*?-->", cell.source), PLACEHOLDER])
        cell.metadata.tags = tags
        cells.append(cell)
    handout.cells = cells
    return handout
