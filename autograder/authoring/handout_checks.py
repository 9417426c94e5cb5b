"""Whether a handout is fit to hand out: it can read its data, and it holds no answers."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from autograder.authoring.adopt.notebooks import has_stub
from autograder.authoring.draft import Draft
from autograder.authoring.lint_errors import Leak, stop_at, tolerated
from autograder.errors import CourseError
from autograder.model.course import Role
from autograder.model.rehearsal import Rehearsal, Trouble
from autograder.model.result import Result
from autograder.notebook.downloads import FOLDER
from autograder.notebook.statements import parse_cell

_SEPARATOR_GIVEN = re.compile(rb"""["'](;|\\t)["']|sep *= *None|Sniffer""")
_MEANT_TO_RAISE = "raises-exception"  # Jupyter's own tag


def data_lint_errors(
    draft: Draft, handout: Rehearsal, solution: Rehearsal
) -> tuple[CourseError, ...]:
    """Raises for a data file that the handout's own cells cannot read.

    An adopted course may fail in such a cell for some other reason, so that is only returned.
    """
    written = {f"file {PurePosixPath(name).name}" for name in solution.written}
    found = []
    for trouble in own_troubles(draft, handout):
        where = f"{draft.course.notebook}, cell {trouble.error.cell}"
        said = f"`{trouble.error.code}` raises {trouble.error.message[:200].strip().rstrip('.')}."
        own = [name for name in trouble.own_files if not name.startswith(FOLDER)]
        for name in (*trouble.own_files, *trouble.earlier_files):
            if how := _saved_oddly(name, draft, trouble):
                problem = f"The handout cannot read {name}, which {how}: {said}"
                remedy = "Save it as UTF-8 with commas, or read it as it is saved."
                stop_at([CourseError(where, problem, remedy)])
        if trouble.obstacle.startswith("file ") and trouble.obstacle not in written:
            problem = f"Students are not given a file that this cell needs: {said}"
            found.append(CourseError(where, problem, "Add the file, or correct its path."))
        elif own:
            remedy = f"Correct the file or the cell, or tag the cell `{_MEANT_TO_RAISE}`."
            found.append(CourseError(where, f"This cell reads {own[0]}, and {said}", remedy))
    return tolerated(draft.config, found)


def own_troubles(draft: Draft, handout: Rehearsal) -> Iterator[Trouble]:
    """The first in each cell that students do not write, unless a blank answer explains it."""
    cells, seen = draft.course.handout, set[int]()
    stubs = (each.cell.source for each in cells if each.role is Role.ANSWER)
    answers = {n for text in stubs for s in parse_cell(text) if not s.is_import for n in s.binds}
    for trouble in handout.troubles:
        index = (trouble.error.cell or 0) - 1
        tags = draft.sources.handout["cells"][index]["metadata"].get("tags", ())
        is_own = cells[index].role in (Role.GIVEN, Role.DEMONSTRATION) and index not in seen
        seen.add(index)
        is_explained = answers & trouble.uses or trouble.error.message.startswith("NameError")
        if is_own and _MEANT_TO_RAISE not in tags and not is_explained:
            yield trouble


def _saved_oddly(name: str, draft: Draft, trouble: Trouble) -> str:
    """How a file differs from what the handout's code expects, if that could be the trouble."""
    data = draft.handed_out.get(name, b"")
    if trouble.error.message.startswith("UnicodeDecodeError"):
        return "is not saved as UTF-8" if data.decode(errors="replace").encode() != data else ""
    header = data.partition(b"\n")[0]
    if name.lower().endswith(".csv") and max(map(header.count, b";\t")) > header.count(b","):
        scripts = (data for each, data in draft.handed_out.items() if each.endswith(".py"))
        code = b"".join([*(each.cell.source.encode() for each in draft.course.handout), *scripts])
        return "" if _SEPARATOR_GIVEN.search(code) else "is not separated by commas"
    return ""


def may_hold_answers(draft: Draft, blank: Result) -> Iterator[Leak]:
    """For a handout that nobody has vouched for. It has to be plainly blank."""
    if not draft.sources.must_be_blank:
        return
    stubs = {q.name: draft.stub(q.name) for q in draft.course.questions if q.cases}
    filled = [name for name, text in stubs.items() if text.strip() and not has_stub(text)]
    if 2 * sum(map(has_stub, stubs.values())) < len(stubs):
        filled = [name for name, text in stubs.items() if not has_stub(text)]
    passed = [q.name for q in blank.questions if q.cases and q.passed]
    if passed or filled:
        why = f"it passes {passed[0]}" if passed else f"it has no stub for {filled[0]}"
        section = "nbgrader" if draft.config.nbgrader else "handout"
        remedy = f"If it is the handout, set `hand_out: true` under `{section}`"
        if section == "handout":
            remedy += ", or adopt it with --handout. If it is solved, adopt it with --solved"
        problem = f"This notebook may hold answers: {why}."
        yield Leak(draft.course.notebook, problem, f"{remedy}.")
