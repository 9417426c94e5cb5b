"""The sources of a course with no master: otter's test files, and what notebooks there are."""

import builtins
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from autograder import otter_adapter
from autograder.authoring.adopt import layout
from autograder.authoring.adopt.notebooks import checks_in, code_of
from autograder.authoring.master.lint_tests import COLUMNS
from autograder.authoring.master.markers import without_markers
from autograder.authoring.master.outline import read_notebook
from autograder.authoring.master.read import tidy
from autograder.authoring.solved import Solved, as_work
from autograder.authoring.sources import Sources
from autograder.authoring.tested_names import names_read
from autograder.config import CONFIG_FILE, Config, Handout, suggestion
from autograder.errors import CourseError
from autograder.model.course import Question, WrittenQuestion
from autograder.model.files import Files, read_files, write_files
from autograder.model.storage import as_points
from autograder.notebook.dependencies import needed_source
from autograder.notebook.statements import parse_cell
from autograder.otter_adapter import Node


def read_handout(config: Config, given: Handout) -> Sources:
    folders = (given.files, given.grading_files, given.staff_files)
    public, unshared, staff = (read_files(folder) if folder else {} for folder in folders)
    tests = otter_adapter.tests_in_folder(given.tests)
    with beside(public | unshared | staff):
        loaded = [
            otter_adapter.load_question(n, text, f"tests/{n}.py") for n, text in tests.items()
        ]
    _check_names(loaded, given.tests)
    solution = without_tests(read_notebook(given.solved)) if given.solved else None
    handout = cleared(read_notebook(given.notebook)) if given.notebook else None
    handout = handout or _skeleton(solution, loaded)
    questions = _in_order(loaded, handout)
    reads = {q.name: tuple(n for n in names_read(q) if not hasattr(builtins, n)) for q in questions}

    worked = _worked(solution) if solution else None
    cells = layout.handout_cells(
        handout.cells,
        as_work(tidy(handout)).cells,
        {*map(layout.squeezed, code_of(worked))} if worked else None,
        reads,
    )
    found = layout.written_questions(handout.cells, worked.cells if worked else (), {*tests})
    written = _with_points([*found], given.written)
    for question in written:
        for index in range(question.first_cell, question.end_cell):
            cells[index] = replace(cells[index], question=question.name)
    solved = None
    if worked:
        own = {n: data for n, data in (public | unshared).items() if n in given.student_files}
        stubs = {*map(layout.squeezed, code_of(handout))}
        solved = Solved(tidy(worked), layout.solved_answers(worked.cells, stubs, reads), own)
    named = given.notebook or given.solved
    return Sources(
        name=named.name if named else f"{config.name}.ipynb",
        home=config.home,
        inputs=tuple(p for p in (given.tests, given.notebook, given.solved, *folders) if p),
        handout=tidy(handout),
        cells=tuple(cells),
        questions=tuple(replace(question, reads=reads[question.name]) for question in questions),
        tests={name: otter_adapter.with_format(text) for name, text in tests.items()},
        public_tests={q.name: public_file(q, tests[q.name]) for q in questions},
        written=written,
        public=public,
        unshared=unshared,
        student_files=given.student_files,
        staff=staff,
        solution=tidy(solution) if solution else None,
        solved=solved,
        cell_seed=given.cell_seed,
        seed_variable=given.seed_variable,
        for_students=given.notebook is not None,
        must_be_blank=given.hand_out == "if_blank",
        notes=tuple(_notes(given, questions, written)),
    )


@contextmanager
def beside(files: Files) -> Iterator[None]:
    """Loading a test file runs it, and it may open or import the course's files as it does."""
    with TemporaryDirectory() as folder, chdir(folder):
        write_files(Path(folder), files)
        sys.path.insert(0, folder)
        before = {*sys.modules}
        try:
            yield
        finally:
            sys.path.remove(folder)
            own = {name.partition("/")[0].removesuffix(".py") for name in files}
            for module in {*sys.modules} - before:
                if module.partition(".")[0] in own:
                    del sys.modules[module]


def cleared(notebook: Node) -> Node:
    """Without outputs or the tests in its metadata, either of which can hold a hidden case."""
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
    return without_tests(notebook)


def without_tests(notebook: Node) -> Node:
    settings = notebook.metadata.get("otter") or {}
    about_tests = ("tests", "OK_FORMAT")  # otter refuses one without the other
    notebook.metadata.otter = {k: value for k, value in settings.items() if k not in about_tests}
    return notebook


def _check_names(questions: Sequence[Question], folder: Path) -> None:
    if not questions:
        raise CourseError(str(folder), "There are no tests here.", "Add otter's test files.")
    for question in questions:
        if question.name.lower() in COLUMNS:
            problem = f"The name {question.name} is taken by a column of grades.csv."
            raise CourseError(f"tests/{question.name}.py", problem, "Rename it, and its check.")


def _skeleton(solution: Node | None, questions: Sequence[Question]) -> Node:
    """A substitute for a missing handout: the solved notebook's prose, imports and checks."""
    if solution is None:
        checks = [f"grader.check({question.name!r})" for question in questions]
        cells = [{"cell_type": "code", "metadata": {}, "source": check} for check in checks]
        return cleared(nbformat.from_dict({"cells": cells, "metadata": {}}))  # type: ignore[no-untyped-call]
    skeleton = cleared(deepcopy(solution))
    for cell in skeleton.cells:
        if cell.cell_type == "code":
            statements = parse_cell(cell.source)
            kept = [each.source for each in statements if each.is_import or each.check]
            cell.source = "\n".join(kept) or "..."
    return skeleton


def _worked(solution: Node) -> Node:
    worked = cleared(deepcopy(solution))
    for cell in worked.cells:
        if cell.cell_type == "code":
            cell.source = without_markers(cell.source)
    return worked


def _in_order(questions: Sequence[Question], handout: Node) -> list[Question]:
    """The questions in the order of their checks, then the rest, with q2 before q10."""
    checks = [name for cell in handout.cells for name in checks_in(cell)]

    def place(question: Question) -> tuple[int, str]:
        padded = re.sub(r"\d+", lambda digits: digits[0].zfill(9), question.name)
        return [*checks, question.name].index(question.name), padded

    return sorted(questions, key=place)


def _with_points(
    written: Sequence[WrittenQuestion], points: dict[str, float]
) -> tuple[WrittenQuestion, ...]:
    names = [question.name for question in written]
    for name in points.keys() - names:
        remedy = suggestion(name, names) if names else "Remove it."
        where = f"{CONFIG_FILE} (handout.written)"
        raise CourseError(where, f"There is no written question `{name}`.", remedy)
    return tuple(
        replace(each, points=as_points(points[each.name])) if each.name in points else each
        for each in written
    )


def public_file(question: Question, text: str) -> str:
    """Written anew from the public cases, so that nothing else in the file can come along."""
    cases = [case for case in question.cases if not case.hidden]
    if not any(case.function for case in cases):
        return otter_adapter.doctest_file(replace(question, cases=tuple(cases)))
    needed = needed_source(text, [case.function for case in cases])
    return f"OK_FORMAT = False\n\nname = {question.name!r}\n\n{needed}"


def _notes(
    given: Handout, questions: Sequence[Question], written: Sequence[WrittenQuestion]
) -> Iterator[str]:
    if given.notebook is None:
        yield "There is no handout, so no student version is built. Set `handout.notebook` for one."
    if given.solved is None:
        yield (
            "With no solved notebook, no question is sealed. To seal them, set `handout.solved` to "
            "a solution, or to a submission that you trust."
        )
    if empty := [question.name for question in questions if not question.cases]:
        yield f"{', '.join(empty)}: no test cases, so no points, as in otter."
    if unpointed := [question.name for question in written if not question.points]:
        yield f"Give the points of {', '.join(unpointed)} under `handout.written`."
