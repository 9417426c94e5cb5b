"""Finding the parts of an otter assignment, from whichever of them a person points at."""

import re
import zipfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import mkdtemp

from autograder import otter_adapter
from autograder.authoring.adopt import notebooks
from autograder.authoring.adopt.adoption import MAX_FILES, MAX_MB, too_large
from autograder.authoring.adopt.mentions import listed
from autograder.authoring.master.outline import read_notebook
from autograder.authoring.nbgrader.cells import is_graded
from autograder.errors import CourseError, InputError
from autograder.intake.entries import READ_ERRORS, zip_entries
from autograder.model.files import write_files
from autograder.otter_adapter import Node

_WHAT_TO_GIVE = "Give a master notebook, an autograder zip, or a folder with a handout and tests."
_BUNDLE_MARKS = {"run_autograder", "run_otter.py"}
_SOLVED_NAME = re.compile(r"(?i)sol(ution|ved|n)?s?\b|answer|[_-]key\b")


@dataclass(frozen=True, slots=True)
class Found:
    """An assignment as otter left it. Anything but the tests may be missing."""

    name: str
    tests: dict[str, str]
    folder: Path  # where the source is, and the tests' own files
    bundle: Path | None = None  # an unpacked autograder zip
    students: Path | None = None  # otter's student/ folder, all of which is public
    handout: Path | None = None
    solved: Path | None = None
    notes: tuple[str, ...] = ()
    is_vouched_for: bool = False  # staff have said that `handout` is one

    def as_told(self, handout: Path | None, solved: Path | None) -> Found:
        return replace(
            self,
            handout=handout or (None if self.handout == solved else self.handout),
            solved=solved or (None if self.solved == handout else self.solved),
            is_vouched_for=handout is not None,
        )


def find(source: Path, notebook: Path | None, scratch: Path) -> Path | Found:
    """The path of a master, or else the parts. Zips are unpacked under `scratch`."""
    if source.suffix.lower() in (".rmd", ".qmd", ".r"):
        raise _in_r(source)
    if source.is_dir():
        return _in_folder(source, notebook, scratch)
    if source.suffix.lower() == ".zip":
        unpacked = _unpacked(source, scratch)
        if not _is_bundle(unpacked):
            return _in_folder(unpacked, notebook, scratch)
        found = _bundled(unpacked, _name_of(source) or "assignment", source)
        return _with_notebooks(found, notebook, sure=False)
    if notebooks.is_master(_read_named(source)):
        return source
    return _in_folder(source.parent, source, scratch)


def _in_folder(folder: Path, notebook: Path | None, scratch: Path) -> Path | Found:
    masters = [path for path, node in _notebooks(folder).items() if notebooks.is_master(node)]
    if notebook and notebooks.is_master(_read_named(notebook)):
        return notebook
    if masters and not notebook:
        if len(masters) > 1:
            problem = f"It has several masters: {listed(path.name for path in masters)}."
            raise InputError(str(folder), problem, "Give one of them; each is a course folder.")
        return masters[0]
    if not (folder / "tests").is_dir() and not (notebook and notebook.parent == folder):
        inner = [folder / "autograder", folder / "dist" / "autograder", folder / "student"]
        folder = next((each for each in inner if each.is_dir()), folder)
    bundle = _bundle_in(folder, notebook, scratch) or (folder if _is_bundle(folder) else None)
    if bundle:
        return _with_notebooks(_bundled(bundle, folder.name, folder), notebook, sure=True)
    found = Found(folder.name, otter_adapter.tests_in_folder(folder / "tests"), folder)
    found = _with_notebooks(found, notebook, sure=True)
    if not found.tests:
        raise _no_tests(folder, notebook or folder)
    if folder.name == "student" and (folder.parent / "autograder").is_dir():
        note = f"These are the public tests only. Adopt {folder.parent} to get the hidden ones."
        return replace(found, notes=(*found.notes, note))
    return found


def _bundled(bundle: Path, name: str, source: Path) -> Found:
    tests = otter_adapter.tests_in_folder(bundle / "tests")
    if not tests:
        raise _no_tests(bundle, source)
    return Found(name, tests, source if source.is_dir() else source.parent, bundle)


def _with_notebooks(found: Found, named: Path | None, *, sure: bool) -> Found:
    """Unless it is `sure` that the folder is the assignment's, an unmarked notebook in it could be
    a student's, and is left alone."""
    folder = found.folder
    students = folder.parent / "student" if folder.name in ("autograder", "student") else folder
    near = _notebooks(folder) | _notebooks(students)
    if not sure:
        near = {p: node for p, node in near.items() if not _numbered_apart(p.stem, found.name)}
    if named:
        near[named] = _read_named(named)
    fitting = {p: node for p, node in near.items() if p == named or _fits(node, found.tests)}
    if not fitting and sure and len(near) == 1:
        fitting = near
    if named and notebooks.is_master(fitting[named]):
        raise InputError(str(named), "This is a master.", "Give it alone, as --from-otter.")
    fitting = {path: node for path, node in fitting.items() if not notebooks.is_master(node)}
    solved = [path for path, node in fitting.items() if _is_solved(path, node, len(fitting))]
    if named and any(_stubs(node) > _stubs(fitting[named]) for node in fitting.values()):
        solved = [named]  # however many tests it fails, it is further on than another
    others = [path for path in fitting if path not in solved]
    blank = [path for path in others if is_blank(fitting[path]) or path.parent != folder]
    handouts = others if named in others else blank or (others if sure else [])
    handout, solution = _one(handouts, named, found), _one(solved, named, found)
    if handout and solution and not _fits(fitting[solution], _questions(fitting[handout])):
        handout, solution = (None, solution) if solution == named else (handout, None)
    chosen = [path for path in (solution, handout) if path]
    carried = (otter_adapter.tests_in_metadata(fitting[path]) for path in chosen)
    return replace(
        found,
        name=chosen[-1].stem if chosen else found.name,
        tests=found.tests or next(filter(None, carried), {}),
        students=students if students.name == "student" and students.is_dir() else None,
        handout=handout,
        solved=solution,
    )


def _name_of(bundle: Path) -> str:
    return re.sub(r"[-_]?autograder.*", "", bundle.stem)


def _numbered_apart(one: str, other: str) -> bool:
    """Whether the names hold different numbers. hw01 and hw02 may have the same questions."""
    first, second = (re.search(r"\d+", name) for name in (one, other))
    return bool(first and second and int(first[0]) != int(second[0]))


def _questions(notebook: Node) -> set[str]:
    checks = {name for cell in notebook.cells for name in notebooks.checks_in(cell)}
    return checks | otter_adapter.tests_in_metadata(notebook).keys()


def _fits(notebook: Node, tests: Collection[str]) -> bool:
    """Whether most of what it checks is among the tests."""
    asked = _questions(notebook)
    if not asked:
        return any(".check_all(" in code for code in notebooks.code_of(notebook))
    return not tests or 2 * len(asked.intersection(tests)) > len(asked)


def _is_solved(path: Path, notebook: Node, among: int) -> bool:
    by_name = path.parent.name == "autograder" or (among > 1 and _SOLVED_NAME.search(path.stem))
    return notebooks.is_solved(notebook) or bool(by_name)


def is_blank(notebook: Node) -> bool:
    return 2 * _stubs(notebook) >= max(len(_questions(notebook)), 1)


def _stubs(notebook: Node) -> int:
    return sum(map(notebooks.is_stub, notebook.cells))


def _one(paths: list[Path], named: Path | None, found: Found) -> Path | None:
    if named in paths:
        return named
    if len(paths) == 1:
        return paths[0]
    if paths and not (named or found.bundle):
        problem = f"Several notebooks could be the one: {listed(path.name for path in paths)}."
        raise InputError(
            str(found.folder),
            problem,
            "Name it with --notebook, or say what it is with --handout or --solved.",
        )
    return None


def _notebooks(folder: Path) -> dict[Path, Node]:
    found = {}
    for path in sorted(folder.glob("[!.]*.ipynb")):
        with suppress(CourseError):  # damaged, or in another language
            notebook = read_notebook(path)
            if not notebooks.is_old_master(notebook):
                found[path] = notebook
    return found


def _read_named(path: Path) -> Node:
    try:
        notebook = read_notebook(path)
    except CourseError as error:
        if error.problem == "Its language is r.":
            raise _in_r(path) from None
        raise InputError(str(path), error.problem, _WHAT_TO_GIVE) from None
    if is_graded(notebook) and not (notebooks.is_master(notebook) or _questions(notebook)):
        raise _for_nbgrader(path)
    if notebooks.is_old_master(notebook):
        problem = "This master is in Otter Assign's first format, which otter 7 does not read."
        raise InputError(str(path), problem, "Give the dist folder or zip that was made from it.")
    return notebook


def _is_bundle(folder: Path) -> bool:
    marked = any((folder / mark).exists() for mark in (*_BUNDLE_MARKS, "otter_config.json"))
    return marked and not _notebooks(folder)


def _bundle_in(folder: Path, notebook: Path | None, scratch: Path) -> Path | None:
    """The newest autograder zip, going by the time that otter puts in its name."""
    for path in sorted(folder.glob("*.zip"), reverse=True):
        with suppress(*READ_ERRORS), zipfile.ZipFile(path) as archive:
            foreign = notebook and _numbered_apart(notebook.stem, _name_of(path))
            if _BUNDLE_MARKS.intersection(archive.namelist()) and not foreign:
                return _unpacked(path, scratch)
    return None


def _unpacked(path: Path, scratch: Path) -> Path:
    folder = Path(mkdtemp(dir=scratch), path.stem)
    try:
        with zipfile.ZipFile(path) as archive:
            write_files(folder, dict(_members(archive, path)))
    except READ_ERRORS as error:
        raise InputError(str(path), f"It cannot be unpacked ({error}).", _WHAT_TO_GIVE) from None
    inside = [*folder.iterdir()]
    wrapped = len(inside) == 1 and inside[0].is_dir() and inside[0].name != "tests"
    return inside[0] if wrapped else folder


def _members(archive: zipfile.ZipFile, path: Path) -> Iterator[tuple[str, bytes]]:
    entries = [entry for entry in zip_entries(archive) if not entry.is_folder]
    if len(entries) > MAX_FILES or sum(entry.size for entry in entries) > MAX_MB * 2**20:
        raise too_large(path)
    for entry in entries:
        if entry.refusal:
            raise InputError(str(path), f"{entry.path} {entry.refusal}.", "Take it out of the zip.")
        with entry.open() as file:
            yield entry.path, file.read(entry.size)


def _no_tests(folder: Path, source: Path) -> InputError:
    if any(folder.glob("tests/*.[rR]")):
        return _in_r(source)
    if any(map(is_graded, _notebooks(folder).values())):
        return _for_nbgrader(source)
    if len(only := [*folder.glob("*.ipynb")]) == 1:
        _read_named(*only)  # it may know a better reason
    problem = "It has no otter tests, in tests/ or in a notebook's metadata."
    return InputError(str(source), problem, _WHAT_TO_GIVE)


def _for_nbgrader(where: Path) -> InputError:
    return InputError(str(where), "This assignment is nbgrader's.", "Use --from-nbgrader.")


def _in_r(where: Path) -> InputError:
    problem = "This assignment is in R, and Triage grades only Python notebooks."
    return InputError(str(where), problem, "Keep grading it with otter.")
