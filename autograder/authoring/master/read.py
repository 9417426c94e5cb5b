"""Lint the master, pass it through otter's assign step and tidy what comes out."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from pathlib import Path

from autograder.authoring.lint_errors import stop_at, tolerated
from autograder.authoring.master.lint_points import doubtful_points, impossible_points
from autograder.authoring.master.lint_solutions import broken_solutions, solution_lint_errors
from autograder.authoring.master.lint_tests import (
    Outlined,
    case_lint_errors,
    questions_of,
    uncalled_tests,
)
from autograder.authoring.master.markers import without_markers
from autograder.authoring.master.outline import Part, false_markers, outline, read_notebook
from autograder.authoring.master.settings import MasterSettings
from autograder.authoring.solved import Solved, as_work
from autograder.authoring.sources import Sources
from autograder.config import Config
from autograder.errors import CourseError
from autograder.model.course import HandoutCell, Role, WrittenQuestion
from autograder.model.files import Files, Notebook
from autograder.model.storage import as_points
from autograder.model.submission import CellKind
from autograder.otter_adapter import ANSWER_TAG, Assigned, Assigner, Node, load_question

ORIGIN = "triage_origin"  # cell metadata that carries [question, block] through otter
KEPT_METADATA = ("tags", "editable", "deletable", "otter", "nbgrader", "slideshow", "jupyter")
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def read_master(config: Config, master: Path) -> Sources:
    notebook = read_notebook(master)
    lint_errors = tolerated(config, false_markers(notebook, master.name))
    parts = outline(notebook, master.name)
    settings = MasterSettings.read(master, parts)
    assigner, staff = settings.assigner(), settings.files("autograder_files")
    lint_errors += tolerated(config, _lint_errors(parts, settings, assigner, staff))
    outlined = questions_of(parts)
    stop_at(lint_error for question in outlined for lint_error in impossible_points(question))
    lint_errors += tolerated(config, doubtful_points(outlined))

    assigned = _assign(notebook, parts, assigner, settings.where)
    cells = _handout_cells(assigned)
    manual = [q for q in outlined if q.start.settings().get("manual") and not q.tests]
    written = tuple(_written(question, parts, cells) for question in manual)
    graded = [question for question in outlined if question.tests]
    unpointed = [question.name for question in written if not question.points]
    # otter lets the handout's own code open a staff file while it is graded.
    given_code = "".join(
        re.sub("#.*", "", c.source) for c in assigned.student.cells if "outputs" in c
    )
    return Sources(
        name=master.name,
        home=config.home,
        inputs=settings.inputs(),
        handout=tidy(assigned.student),
        cells=cells,
        questions=tuple(
            load_question(q.name, assigned.tests[q.name], q.start.where) for q in graded
        ),
        tests=assigned.tests,
        public_tests=assigned.public_tests,
        written=written,
        public=settings.files("files"),
        unshared={name: staff[name] for name in staff if config.adopted and name in given_code},
        student_files=(*settings.files("student_files"),),
        staff=staff,
        solution=tidy(assigned.solution),
        solved=_solved(assigned.solution, settings.files("student_files")),
        cell_seed=assigned.cell_seed,
        seed_variable=assigned.seed_variable,
        places={q.name: tuple(test.where for test in q.tests) for q in graded},
        notes=(
            *settings.notes(),
            *([f"No `points` are given for {', '.join(unpointed)}."] if unpointed else []),
        ),
        lint_errors=lint_errors,
    )


def _lint_errors(
    parts: Sequence[Part], settings: MasterSettings, assigner: Assigner, staff: Files
) -> Iterator[CourseError]:
    yield from solution_lint_errors(parts, assigner.strips_every_cell)
    yield from broken_solutions(parts)
    modules = {"reference", *(Path(name).stem for name in staff if name.endswith(".py"))}
    yield from case_lint_errors(parts, assigner.doctests, modules)
    if settings.get("tests", "ok_format") is None:
        yield from uncalled_tests(parts)
    if not questions_of(parts):
        yield CourseError(
            settings.master.name,
            "It has no questions.",
            "Put each between raw cells `# BEGIN QUESTION` and `# END QUESTION`.",
        )


def _assign(notebook: Node, parts: Sequence[Part], assigner: Assigner, where: str) -> Assigned:
    for part in parts:
        part.cell.metadata[ORIGIN] = [part.question, part.block]
    notebook.cells = [part.cell for part in parts if part.marker != "config"]
    try:
        return assigner.assign(notebook, _place_added_cells)
    except ValueError as error:
        problem = f"otter cannot use this master: {error}."
        raise CourseError(where, problem, "Correct it and build again.") from None


def _place_added_cells(cells: list[Node]) -> None:
    for index, cell in enumerate(cells):
        if ORIGIN in cell.metadata:
            continue
        if check := re.fullmatch(r'grader\.check\("(.*)"\)', cell.source):
            cell.metadata[ORIGIN] = [check[1], "question"]
        elif ANSWER_TAG in cell.metadata.get("tags", ()):  # it stands just above the solution
            following = next(after for after in cells[index:] if ORIGIN in after.metadata)
            cell.metadata[ORIGIN] = [following.metadata[ORIGIN][0], "prompt"]
        else:
            cell.metadata[ORIGIN] = ["", ""]


def _is_answer(cell: Node) -> bool:
    """`strip_solutions_from_all_cells` lets an answer stand outside a solution block."""
    marked = cell.cell_type == "code" and without_markers(cell.source) != cell.source.rstrip()
    return marked or cell.metadata[ORIGIN][1] in ("prompt", "solution")


def _handout_cells(assigned: Assigned) -> tuple[HandoutCell, ...]:
    solved_code = (cell for cell in assigned.solution.cells if cell.cell_type == "code")
    cells = []
    for node, cell in zip(
        assigned.student.cells, as_work(tidy(assigned.student)).cells, strict=True
    ):
        role = Role.DEMONSTRATION if cell.ignored else Role.GIVEN
        if _is_answer(next(solved_code) if node.cell_type == "code" else node):
            role = Role.ANSWER
        cells.append(HandoutCell(cell, role, node.metadata[ORIGIN][0]))
    return tuple(cells)


def _written(
    question: Outlined, parts: Sequence[Part], cells: Sequence[HandoutCell]
) -> WrittenQuestion:
    indices = [index for index, cell in enumerate(cells) if cell.question == question.name]
    if not any(cells[index].role is Role.ANSWER for index in indices):
        raise question.start.error(
            f"{question.name} has no place for an answer, and students would see all its cells.",
            "Put the model answer between raw cells `# BEGIN SOLUTION` and `# END SOLUTION`.",
        )
    own = [part for part in parts if part.question == question.name and not part.marker]
    return WrittenQuestion(
        name=question.name,
        points=as_points(question.start.settings().get("points") or 0),
        prompt="\n\n".join(
            part.source
            for part in own
            if part.block == "question" and part.kind == CellKind.MARKDOWN
        ),
        model_answer="\n\n".join(
            f"```python\n{without_markers(part.source)}\n```"
            if part.kind == CellKind.CODE
            else part.source
            for part in own
            if part.block == "solution"
        ),
        first_cell=indices[0],
        end_cell=indices[-1] + 1,
    )


def _solved(solution: Node, files: Files) -> Solved:
    """Solutions take the place of prompts, and lose their markers."""
    notebook = deepcopy(solution)
    origins = {(*cell.metadata[ORIGIN], cell.cell_type) for cell in notebook.cells}
    cells: list[Node] = []
    answers: dict[str, tuple[int, ...]] = {}
    for cell in notebook.cells:
        question, block = cell.metadata[ORIGIN]
        if block == "prompt" and (question, "solution", cell.cell_type) in origins:
            continue
        is_code = cell.cell_type == "code"
        if _is_answer(cell) and (is_code or (question, "solution", "code") not in origins):
            answers[question] = (*answers.get(question, ()), len(cells))
        if is_code:
            cell.update(source=without_markers(cell.source), outputs=[], execution_count=None)
        cells.append(cell)
    notebook.cells = cells
    return Solved(tidy(notebook), answers, files)


def tidy(notebook: Node) -> Notebook:
    """Without random ids or what editors save: widget state and timings can hold outputs."""
    seen: Counter[str] = Counter()
    cells = []
    for cell in notebook.cells:
        seen[cell.source] += 1
        identity = hashlib.sha256(f"{seen[cell.source]} {cell.source}".encode()).hexdigest()[:8]
        metadata = {key: cell.metadata[key] for key in KEPT_METADATA if key in cell.metadata}
        cells.append({**cell, "id": identity, "metadata": metadata})
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    otter = {"otter": notebook.metadata.otter} if notebook.metadata.otter else {}
    return {"cells": cells, "metadata": metadata | otter, "nbformat": 4, "nbformat_minor": 5}
