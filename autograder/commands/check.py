"""A student's own notebook against the public cases, run as the grader runs them."""

import re
from dataclasses import replace
from pathlib import Path

import msgspec

from autograder.errors import CourseError, InputError, TriageError
from autograder.intake.entries import file_entry, read_uploads
from autograder.intake.helpers import helper_files, named_in_imports
from autograder.intake.notebook import Unreadable
from autograder.intake.several import NOT_HANDED_IN, choose_work, handouts_of
from autograder.model.course import PUBLIC_MANIFEST, Build, Course
from autograder.model.storage import load
from autograder.model.submission import Upload
from autograder.model.task import Task
from autograder.publish.view import Feedback, check_view
from autograder.workers.pool import Pool
lazy from autograder.authoring.build import ensure_built
lazy from autograder.config import CONFIG_FILE, load_config

_NOT_CHECKED = "Nothing was checked."
_UNZIP_AGAIN = "Unzip the assignment again, and put your notebook in that folder."


def check(notebook: Path, course_folder: Path) -> Feedback:
    build = _open_handout(_find_handout(notebook, course_folder))
    try:
        task, notes = _read_work(notebook, build.course)
    except Unreadable as problem:
        raise InputError(str(notebook), problem.reason, _NOT_CHECKED) from problem
    with Pool(build, jobs=1, own_code=True) as pool:
        result = pool.judge(task)
    if result.staff_failure:
        raise TriageError(
            str(notebook),
            f"The checker failed, and this is not your fault: {result.staff_failure}",
            "Please tell the course staff.",
        )
    return check_view(result, build.course, notes)


def _find_handout(notebook: Path, course_folder: Path) -> Path:
    for folder in (notebook.parent, course_folder):
        if (folder / PUBLIC_MANIFEST).is_file():
            return folder
    # Only an instructor gets past this point, so a student never waits for these imports.

    if not (course_folder / CONFIG_FILE).is_file():
        raise InputError(
            str(notebook),
            f"The assignment's {PUBLIC_MANIFEST} is neither beside it nor in "
            f"{course_folder.resolve()}.",
            "Put the notebook in the folder that you unzipped, or name that folder with --course.",
        )
    config = load_config(course_folder)
    ensure_built(config)
    if not (config.assignment / PUBLIC_MANIFEST).is_file():
        raise CourseError(
            str(config.root),
            "This course has no student version to check against.",
            "`triage build` says why. `triage grade` needs none.",
        )
    return config.assignment


def _open_handout(folder: Path) -> Build:
    manifest = folder / PUBLIC_MANIFEST
    try:
        course = load(manifest.read_bytes(), Course)
    except (msgspec.DecodeError, ValueError) as error:
        problem = "This file is damaged, or comes from another version of Triage."
        raise CourseError(str(manifest), problem, _UNZIP_AGAIN) from error
    for name in course.files:
        if not (folder / name).exists():
            raise CourseError(str(folder), f"The assignment's {name} is missing.", _UNZIP_AGAIN)
    return Build(course, folder.resolve())


def _read_work(notebook: Path, course: Course) -> tuple[Task, tuple[str, ...]]:
    """The named file and its helpers, with what the student should know about them."""
    submission = choose_work(read_uploads([file_entry(notebook)]), course)
    if submission.work is None:
        raise InputError(str(notebook), submission.reason, _NOT_CHECKED)
    imported = named_in_imports(submission.work.cells)
    helpers, notes = helper_files(_scripts(notebook.parent, imported), notebook.name, course)
    if used := [path for path in helpers if re.split(r"[./]", path)[0] in imported]:
        notes += (f"Your notebook uses {', '.join(used)}. Hand in your own files with it.",)
    work = replace(submission.work, files=helpers | submission.work.files)
    if not submission.parts:
        return Task(work), submission.notes + notes
    own = handouts_of(course)[course.notebooks[submission.parts.index(submission.chosen)]]
    only = tuple({each.question: None for each in own})
    return Task(work, only), (*(n for n in submission.notes if NOT_HANDED_IN not in n), *notes)


def _scripts(folder: Path, imported: set[str]) -> tuple[Upload, ...]:
    """Not the whole tree, because a notebook may lie in a home folder."""
    packages = [path for path in folder.iterdir() if path.name in imported]
    paths = [*folder.glob("*.py"), *(path for each in packages for path in each.rglob("*.py"))]
    return read_uploads(
        file_entry(path).at(path.relative_to(folder).as_posix()) for path in paths if path.is_file()
    )
