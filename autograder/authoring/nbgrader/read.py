"""The sources of an nbgrader assignment. Its notebooks are joined into one, under headings."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import nbformat

from autograder.authoring.lint_errors import tolerated
from autograder.authoring.master.lint_tests import COLUMNS
from autograder.authoring.master.outline import QUESTION_NAME, read_notebook
from autograder.authoring.master.read import tidy
from autograder.authoring.nbgrader.autotests import Autotests, has_autotests
from autograder.authoring.nbgrader.cells import HIDDEN, SCHEME, SOLUTION, SourceCell, flags_of
from autograder.authoring.nbgrader.questions import as_question
from autograder.authoring.solved import Solved, as_work
from autograder.authoring.sources import Sources
from autograder.config import Config, Nbgrader
from autograder.errors import CourseError
from autograder.model.course import HEADING_ID, HandoutCell, Role, WrittenQuestion, heading
from autograder.model.files import Notebook, read_files
from autograder.otter_adapter import Node


def read_nbgrader(config: Config, given: Nbgrader, record: str | None = None) -> Sources:
    """`record` is what the solved notebook recorded for its AUTOTEST lines."""
    own = {path: _read(path, given) for path in given.notebooks}
    source = [
        cell
        for path, cells in own.items()
        for cell in ([_heading(path, given), *cells] if len(own) > 1 else cells)
    ]
    autotests = Autotests(given.autotests, record)
    cells = [_expanded(cell, autotests) for cell in source]
    names = _names(own, cells)
    is_released = _is_released(cells)
    handout = _notebook(
        cells, [c.node.source if is_released and c.is_answer else c.released() for c in cells]
    )
    is_probing = record is None and any(has_autotests(c.node.source) for c in source if c.is_code)
    shown = ("", SOLUTION, HIDDEN) if is_probing else ("", SOLUTION)
    solved = _notebook(cells, [cell.text(*shown) for cell in cells])
    answers = dict(_answers(cells, names))
    written = tuple(_written(cells, names, handout))
    questions = tuple(
        as_question(names[index], cell, _code_above(cells, index))
        for index, cell in enumerate(cells)
        if cell.is_test
    )
    folders = (given.files, given.staff_files)
    public, staff = (read_files(folder) if folder else {} for folder in folders)
    return Sources(
        name=given.notebooks[0].name,
        notebooks=tuple(path.name for path in own) if len(own) > 1 else (),
        home=config.home,
        inputs=tuple(filter(None, (*given.notebooks, given.autotests, *folders))),
        handout=handout,
        cells=tuple(_handout_cells(cells, handout, names, answers, written)),
        questions=questions,
        tests={q.name: "\n".join(case.source for case in q.cases) for q in questions},
        public_tests={},
        written=written,
        public=public,
        staff=staff,
        solution=_tidy([cell.node for cell in source]),
        solved=Solved(solved, answers),
        places={names[i]: (cell.where,) * 2 for i, cell in enumerate(cells) if cell.is_test},
        lint_errors=tolerated(config, (leak for cell in source for leak in cell.leaks())),
        must_be_blank=is_released and given.hand_out == "if_blank",
        is_probing=is_probing,
    )


def _read(path: Path, given: Nbgrader) -> list[SourceCell]:
    nodes = enumerate(read_notebook(path).cells, start=1)
    cells = [SourceCell(node, f"{path.name}, cell {number}", given) for number, node in nodes]
    seen: dict[str, SourceCell] = {}
    for cell in cells:
        has_points = cell.is_test or cell.is_marked_by_hand
        if has_points and not QUESTION_NAME.fullmatch(cell.grade_id):
            problem = "This cell has points, and no id that could name a question."
            raise CourseError(cell.where, problem, "Give it one of letters, digits, - and _.")
        if cell.grade_id and seen.setdefault(cell.grade_id, cell) is not cell:
            problem = f"The id {cell.grade_id} is also that of {seen[cell.grade_id].where}."
            raise CourseError(cell.where, problem, "Give one of them another.")
    return cells


def _heading(path: Path, given: Nbgrader) -> SourceCell:
    metadata = {"nbgrader": {"grade_id": HEADING_ID}}
    node = {"cell_type": "markdown", "metadata": metadata, "source": heading(path.name).source}
    return SourceCell(nbformat.from_dict(node), path.name, given)  # type: ignore[no-untyped-call]


def _expanded(cell: SourceCell, autotests: Autotests) -> SourceCell:
    node = deepcopy(cell.node)
    if cell.is_code:
        node.update(outputs=[], execution_count=None)
        node.source = autotests.expanded(node.source, cell.where)
    return replace(cell, node=node)


def _names(own: dict[Path, list[SourceCell]], cells: Sequence[SourceCell]) -> dict[int, str]:
    """By index. A question is named by its id, and by its notebook too where that is not enough."""
    graded = {i: cell for i, cell in enumerate(cells) if cell.is_test or cell.is_marked_by_hand}
    counts = Counter(cell.grade_id.lower() for cell in graded.values()) + Counter(COLUMNS)
    stems = {cell.where: path.stem for path, each in own.items() for cell in each}
    return {
        index: cell.grade_id
        if counts[cell.grade_id.lower()] == 1
        else re.sub(r"[^\w.-]+", "_", f"{stems[cell.where]}.{cell.grade_id}")
        for index, cell in graded.items()
    }


def _is_released(cells: Sequence[SourceCell]) -> bool:
    """Whether this is what nbgrader hands out, with stubs in place of the solutions."""
    answers = [cell for cell in cells if cell.is_answer and cell.is_code]
    return bool(answers) and all(
        cell.settings.code_stub.split("\n")[-1].strip()
        in map(str.strip, cell.node.source.split("\n"))
        and cell.settings.begin_solution not in cell.node.source
        for cell in answers
    )


def _notebook(cells: Sequence[SourceCell], texts: Sequence[str]) -> Notebook:
    nodes = []
    for cell, text in zip(cells, texts, strict=True):
        node = deepcopy(cell.node)
        node.source = text
        if pictures := node.pop("attachments", None):  # one may belong to a solution
            node.attachments = {name: data for name, data in pictures.items() if name in text}
        flags_of(node).pop("checksum", None)
        if cell.is_answer or cell.is_locked:
            node.metadata.update(deletable=False, editable=cell.is_answer)
        nodes.append(node)
    return _tidy(nodes)


def _tidy(nodes: Sequence[Node]) -> Notebook:
    return tidy(nbformat.from_dict({"cells": nodes, "metadata": {"otter": {}}}))  # type: ignore[no-untyped-call]


def _code_above(cells: Sequence[SourceCell], index: int) -> list[SourceCell]:
    start = max((i for i in range(index) if cells[i].grade_id == HEADING_ID), default=0)
    return [cell for cell in cells[start:index] if cell.is_code]


def _answers(
    cells: Sequence[SourceCell], names: dict[int, str]
) -> Iterator[tuple[str, tuple[int, ...]]]:
    """A test cell is about the answers since the test before it, or else about that test's."""
    group: list[int] = []
    is_tested = False
    for index, cell in enumerate(cells):
        if cell.grade_id == HEADING_ID:
            group = []
        if cell.is_answer and cell.is_code:
            group, is_tested = [*([] if is_tested else group), index], False
        if cell.is_test:
            is_tested = True
            yield names[index], tuple(group)
        elif cell.is_marked_by_hand and cell.is_answer:
            yield names[index], (index,)


def _written(
    cells: Sequence[SourceCell], names: dict[int, str], handout: Notebook
) -> Iterator[WrittenQuestion]:
    taken = 0
    for index, cell in enumerate(cells):
        if not cell.is_marked_by_hand:
            continue
        first, end = index, index + 1
        if cell.is_answer:  # its prompt is the nearest text above
            above = (i for i in reversed(range(taken, index)) if not _is_given_code(cells[i]))
            if (nearest := next(above, None)) is not None and _is_prose(cells[nearest]):
                first = nearest
        else:  # a task is done in the cells below it
            while end < len(cells) and end not in names and _may_be_work(cells[end]):
                end += 1
        taken = end
        prompt = (handout["cells"][i]["source"] for i in range(first, end) if _is_prose(cells[i]))
        yield WrittenQuestion(
            name=names[index],
            points=cell.points,
            prompt="\n\n".join(prompt),
            model_answer="\n\n".join(filter(None, map(_model_answer, cells[index:end]))),
            first_cell=first,
            end_cell=end,
        )


def _may_be_work(cell: SourceCell) -> bool:
    return cell.is_code or cell.is_answer


def _is_prose(cell: SourceCell) -> bool:
    return not _may_be_work(cell) and cell.grade_id != HEADING_ID


def _is_given_code(cell: SourceCell) -> bool:
    return cell.is_code and not (cell.is_answer or cell.is_test)


def _model_answer(cell: SourceCell) -> str:
    if not cell.is_answer:
        return cell.text(SCHEME).strip()
    if cell.is_code:
        return f"```python\n{cell.text('', SOLUTION, SCHEME)}\n```"
    return (cell.text(SOLUTION, SCHEME).strip() or cell.text("")).strip()


def _handout_cells(
    cells: Sequence[SourceCell],
    handout: Notebook,
    names: dict[int, str],
    answers: dict[str, tuple[int, ...]],
    written: Sequence[WrittenQuestion],
) -> Iterator[HandoutCell]:
    owners = {index: name for name, own in reversed(answers.items()) for index in own}
    owners |= {index: q.name for q in written for index in range(q.first_cell, q.end_cell)} | names
    for index, (cell, given) in enumerate(zip(cells, as_work(handout).cells, strict=True)):
        role = Role.TEST if cell.is_test else Role.ANSWER if cell.is_answer else Role.GIVEN
        yield HandoutCell(given, role, owners.get(index, ""), cell.is_locked)
