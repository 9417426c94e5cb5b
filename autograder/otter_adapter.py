"""The one module that imports otter: its assign step and its two test formats.

The assign step runs in memory. otter's own command deletes folders, changes directory and
writes in the locale's encoding, and we want none of its PDFs, zips, test runs or plugins.
"""

import ast
import inspect
import pprint
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.errors import CourseError
from autograder.model.course import Case, Question
from autograder.model.storage import as_points


@contextmanager
def _lazy_inside_otter() -> Iterator[None]:
    """otter starts by importing pandas, nbconvert and widgets, which takes longer than a small
    build does. We use none of them."""
    mode, chooser = sys.get_lazy_imports(), sys.get_lazy_imports_filter()
    sys.set_lazy_imports_filter(lambda importer, *_: str(importer).partition(".")[0] == "otter")
    sys.set_lazy_imports("all")
    try:
        yield
    finally:
        sys.set_lazy_imports(mode)
        sys.set_lazy_imports_filter(chooser)


with _lazy_inside_otter():
    from otter.assign import blocks, solutions, utils
    from otter.assign.assignment import Assignment
    from otter.assign.notebook_transformer import NotebookTransformer
    from otter.assign.tests_manager import AssignmentTestsManager
    from otter.nbmeta_config import NBMetadataConfig
    from otter.test_files import ExceptionTestFile, OKTestFile

Node = Any  # a notebook or a cell, as nbformat holds it

ANSWER_TAG: str = solutions.ANSWER_CELL_TAG
SOLUTION_TAG: str = solutions.SOLUTION_CELL_TAG
INCLUDE_TAG: str = solutions.OTTER_INCLUDE_TAG


def setting_names(section: str = "") -> list[str]:
    """The keys that otter knows in ASSIGNMENT CONFIG, or in one section of it."""
    holder = (
        getattr(getattr(Assignment, section), "subkey_container", None) if section else Assignment
    )
    keys = inspect.getmembers(holder, lambda member: type(member).__name__ == "Key")
    return [name for name, _ in keys]


def unfence(cell: Node) -> list[Node]:
    """A cell, with each ```otter block in it made a raw cell. Raises ValueError."""
    try:
        return list(blocks.extract_all_fenced_otter_cells([cell]))
    except utils.AssignNotebookFormatException:
        raise ValueError("A ```otter block is never closed.") from None


def marker_of(cell: Node) -> str:
    """What otter takes a cell for: "ignore", "config", "begin tests" and so on, or nothing."""
    if utils.is_ignore_cell(cell):
        return "ignore"
    if blocks.is_assignment_config_cell(cell):
        return "config"
    for block in blocks.BlockType:
        for edge in ("begin", "end"):
            if blocks.is_block_boundary_cell(cell, block, end=edge == "end"):
                return f"{edge} {block.value}"
    return ""


def students_version(source: str, *, solution: bool) -> str:
    """What otter leaves of a cell. Raises ValueError when its markers do not pair up."""
    try:
        lines = solutions.remove_ignored_lines(source.split("\n"))
        return "\n".join(solutions.replace_solutions(lines, "python") if solution else lines)
    except AssertionError as error:
        raise ValueError(str(error).partition(" in [")[0]) from None


@dataclass(frozen=True, slots=True)
class Assigned:
    student: Node
    solution: Node
    public_tests: dict[str, str]  # the text of each question's test file
    tests: dict[str, str]
    cell_seed: int | None
    seed_variable: str


class Assigner:
    """otter's assign step under one master's settings. Raises ValueError for what otter refuses."""

    def __init__(self, master: Path, layers: Sequence[Mapping[str, Any]]) -> None:
        assignment = Assignment()
        assignment.master, assignment.lang = master, "python"
        try:
            for settings in layers:
                assignment.update(dict(settings))
            self.doctests = bool(assignment.tests.ok_format)
            self._seed_variable = assignment.seed.variable
        except Exception as error:  # otter checks types only by tripping over them
            raise ValueError(str(error)) from None
        self.strips_every_cell = bool(assignment.strip_solutions_from_all_cells)
        assignment.tests.files = False  # so that otter hands the tests over, unwritten
        self._assignment = assignment

    def assign(self, notebook: Node, mark: Callable[[list[Node]], None]) -> Assigned:
        """`mark` sees the cells before the two versions part, to note where each is from."""
        manager = AssignmentTestsManager(self._assignment)
        try:
            both = NotebookTransformer(self._assignment, manager).transform_notebook(notebook)
            public_tests, tests = (_test_files(manager, hidden) for hidden in (False, True))
        except Exception as error:
            raise ValueError(str(error)) from None
        solution = both.transformed_nb
        solution.metadata.otter = both.nbmeta_config.get_user_config()
        self._survive_renaming(solution)
        mark(solution.cells)
        student = solutions.strip_solutions_and_output(self._assignment, solution)
        if self._seed_variable and self._assignment.seed.student_value is not None:
            value = self._assignment.seed.student_value
            student = solutions.overwrite_seed_vars(student, self._seed_variable, value)
        return Assigned(student, solution, public_tests, tests, *self._cell_seed())

    def _cell_seed(self) -> tuple[int | None, str]:
        generate = self._assignment.generate
        seed, variable = getattr(generate, "seed", None), getattr(generate, "seed_variable", None)
        if self._seed_variable:
            seed, variable = self._assignment.seed.autograder_value, self._seed_variable
        if seed is None and self._assignment.seed_required:
            raise ValueError("A line ends in # SEED, but `generate: {seed: ...}` is not set")
        return seed, variable or ""

    def _survive_renaming(self, notebook: Node) -> None:
        """otter's first cell names the file, and fails once a student renames it."""
        name = f'"{self._assignment.master.name}"'
        call = f"grader = otter.Notebook({name}"
        # With no name, otter looks for its tests in the folder's only notebook.
        safe = f"import os\n{call} if os.path.exists({name}) else None"
        if self._assignment.init_cell and not self._assignment.tests.url_prefix:
            notebook.cells[0].source = notebook.cells[0].source.replace(call, safe)


def _test_files(manager: AssignmentTestsManager, hidden: bool) -> dict[str, str]:
    holder = NBMetadataConfig({})
    manager.write_tests(holder, "", include_hidden=hidden)
    return {name: _as_file(test) for name, test in holder.tests.items()}


def _as_file(test: str | Mapping[str, Any]) -> str:
    if isinstance(test, str):
        return test.rstrip() + "\n"
    return f"OK_FORMAT = True\n\ntest = {pprint.pformat(test, indent=4, width=200)}\n"


def doctest_file(question: Question) -> str:
    """A test file for a question whose cases are all doctests."""
    cases = [
        {
            "code": case.source,
            "hidden": case.hidden,
            "points": float(case.worth),
            "success_message": case.praise or None,
            "failure_message": case.hint or None,
        }
        for case in question.cases
    ]
    suites = [{"type": "doctest", "cases": cases}]
    return _as_file(
        {"name": question.name, "all_or_nothing": question.all_or_nothing, "suites": suites}
    )


def with_format(text: str) -> str:
    """otter 7 refuses a test file from before it had two formats, unless it says which it is."""
    if re.search(r"(?m)^OK_FORMAT\b", text):
        return text
    return f"{text.rstrip()}\n\nOK_FORMAT = {'test_case' not in text}\n"


def tests_in_metadata(notebook: Mapping[str, Any]) -> dict[str, str]:
    """The tests that a notebook's JSON carries, each as the text of a test file."""
    tests = notebook.get("metadata", {}).get("otter", {}).get("tests") or {}
    return {name: _as_file(test) for name, test in tests.items()}


def with_tests(notebook: dict[str, Any], tests: Mapping[str, str]) -> dict[str, Any]:
    """The notebook with these test files in its metadata, so that it also works alone.

    There they must all be in one format. If they are not, the doctests are left to the files.
    """
    if not tests:
        return notebook
    specs = {name: _spec(text) for name, text in tests.items()}
    functions = {name: tests[name] for name, spec in specs.items() if spec is None}
    embedded = {"OK_FORMAT": not functions, "tests": functions or specs}
    metadata = notebook["metadata"]
    return notebook | {"metadata": metadata | {"otter": {**metadata.get("otter", {}), **embedded}}}


def _spec(text: str) -> Any:
    """The `test` of a doctest file that was written by `_as_file`."""
    start = "OK_FORMAT = True\n\ntest = "
    return ast.literal_eval(text.removeprefix(start)) if text.startswith(start) else None


def tests_in_folder(folder: Path) -> dict[str, str]:
    """The text of each test file, under the name that `grader.check` calls it by."""
    files = [path for path in sorted(folder.glob("*.py")) if path.name[0] not in "._"]
    return {path.stem: path.read_text(encoding="utf-8-sig", errors="replace") for path in files}


def load_question(name: str, text: str, where: str) -> Question:
    """One test file, in either format. An exception case's source is still the whole file."""
    try:
        try:
            loaded = _load(text, where)
        except ImportError:  # the package may be in the course's own environment
            loaded = _load(_outline(text), where)
    except Exception as error:
        reason = str(error) or "it has several suites, a setup or a teardown"
        raise CourseError(
            where,
            f"otter cannot load the tests of {name} ({type(error).__name__}: {reason}).",
            "Correct them and build again.",
        ) from None
    cases = (_case(case, n, loaded.name, text) for n, case in enumerate(loaded.test_cases, 1))
    return Question(name, tuple(cases), all_or_nothing=bool(loaded.all_or_nothing))


def _load(text: str, where: str) -> Any:
    # Running it is the only way to tell the formats apart: old files have no OK_FORMAT.
    names: dict[str, Any] = {}
    exec(compile(text, where, "exec"), names)
    if names.get("OK_FORMAT", isinstance(names.get("test"), dict)):
        suites = names["test"].get("suites") or [{"cases": []}]
        return OKTestFile.from_spec({**names["test"], "suites": suites})
    return ExceptionTestFile.from_string(text, where)


def _outline(text: str) -> str:
    """A test file in which a failure costs only its own statement, unless that is a case."""
    guard = "try:\n    pass\nexcept (ImportError, NameError):\n    pass"
    tree = ast.parse(text)
    for index, statement in enumerate(tree.body):
        if not getattr(statement, "decorator_list", None) and "__future__" not in ast.dump(
            statement
        ):
            guarded: Any = ast.parse(guard).body[0]
            guarded.body, tree.body[index] = [statement], guarded
    return ast.unparse(tree)


def _case(case: Any, number: int, question: str, text: str) -> Case:
    title = "" if case.name == f"{question} - {number}" else str(case.name)
    source, function = case.body, ""
    if not isinstance(case.body, str):
        source, function = text, case.body.test_func.__name__
        described = (inspect.getdoc(case.body.test_func) or "").partition("\n")[0]
        words = function.removeprefix("test").replace("_", " ").strip()
        title = described or title or words[:1].upper() + words[1:]
    return Case(
        title=title or f"Case {number}",
        hidden=bool(case.hidden),
        worth=as_points(case.points),
        source=source,
        function=function,
        hint=str(case.failure_message or ""),
        praise=str(case.success_message or ""),
    )
