"""A student's own notebook against the public cases, run as the grader runs them."""

import re
from dataclasses import replace
from pathlib import Path

import msgspec

from autograder.errors import CourseError, InputError, TriageError
from autograder.intake.choose import choose
from autograder.intake.entries import file_entry, read_uploads
from autograder.intake.helpers import helper_files
from autograder.intake.notebook import Unreadable
from autograder.judge.pool import Pool
from autograder.judge.task import Task
from autograder.model.course import PUBLIC_MANIFEST, Build, Course
from autograder.model.storage import load
from autograder.model.submission import Work
from autograder.publish.view import Feedback, check_view

_UNZIP_AGAIN = "Unzip the assignment again, and put your notebook in that folder."


def check(notebook: Path, course_folder: Path) -> Feedback:
    build = _open_handout(_find_handout(notebook, course_folder))
    work, notes = _read_work(notebook, build.course)
    with Pool(build, jobs=1, own_code=True) as pool:
        result = pool.judge(Task(work))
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
    from autograder.authoring.build import ensure_built
    from autograder.config import CONFIG_FILE, load_config

    if not (course_folder / CONFIG_FILE).is_file():
        raise InputError(
            str(notebook),
            f"The assignment's {PUBLIC_MANIFEST} is neither beside it nor in "
            f"{course_folder.resolve()}.",
            "Put the notebook in the folder that you unzipped, or name that folder with --course.",
        )
    config = load_config(course_folder)
    ensure_built(config)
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


def _read_work(notebook: Path, course: Course) -> tuple[Work, tuple[str, ...]]:
    """The named file and the scripts beside it, with what the student should know about them."""
    beside = [path for path in notebook.parent.glob("*.py") if path.is_file() and path != notebook]
    try:
        submission = choose(read_uploads([file_entry(notebook)]), course)
        scripts = read_uploads(map(file_entry, beside))
    except Unreadable as problem:
        raise InputError(str(notebook), problem.reason, "Nothing was checked.") from problem
    if submission.work is None:
        raise InputError(str(notebook), submission.reason, "Nothing was checked.")
    helpers, notes = helper_files(scripts, notebook.name, course)
    work = replace(submission.work, files=helpers | submission.work.files)
    code = "\n".join(cell.source for cell in work.cells)
    if used := [name for name in helpers if re.search(rf"\b{re.escape(Path(name).stem)}\b", code)]:
        notes += (f"Your notebook seems to use {', '.join(used)}. Hand that in with it.",)
    return work, submission.notes + notes
