"""Showing and downloading the files of an attempt, whether or not it is anyone's."""

from dataclasses import dataclass
from io import BytesIO
from pathlib import PurePosixPath

from flask import Response, abort, request, send_file

from autograder.gradebook.answers import Origin
from autograder.gradebook.attempts import Attempt
from autograder.intake.displays import SavedNotebook, as_picture
from autograder.intake.names import is_notebook, is_script
from autograder.intake.notebook import Unreadable
from autograder.intake.text import decode
from autograder.model.submission import Submission
from autograder.web.context import book, review_state

MOST_FILES = 40  # listed for one attempt, notebooks first
LONGEST_PREVIEW = 20_000  # bytes of a file that is no notebook


@dataclass(frozen=True, slots=True)
class File:
    path: str
    readable: bool


@dataclass(frozen=True, slots=True)
class Preview:
    path: str
    notebook: SavedNotebook | None = None
    problem: str = ""  # why it is no notebook
    picture: str = ""
    start: str = ""


def files_of(attempt: Attempt) -> list[File]:
    paths = sorted(attempt.files, key=lambda path: (not is_notebook(path), not is_script(path)))
    return [File(path, is_notebook(path) or is_script(path)) for path in paths[:MOST_FILES]]


def preview(attempt: Attempt, submission: Submission | None = None) -> Preview | None:
    """Of the file that the address names, or else the chosen one, or else the first."""
    chosen, parts = (submission.chosen, submission.parts) if submission else ("", ())
    paths = (request.args.get("path"), chosen, *(file.path for file in files_of(attempt)))
    path = next((path for path in paths if path in attempt.files), None)
    if path is None:
        return None
    origin = Origin(path, attempt.files, parts if path in parts else ())
    try:
        return Preview(path, origin.open(book().db, book().course, review_state().course_file))
    except Unreadable as problem:
        data = origin.content(book().db, path)
        if picture := as_picture(path, data):
            return Preview(path, picture=picture)
        return Preview(path, problem=problem.reason, start=decode(data[:LONGEST_PREVIEW]).text)


def download(attempt: Attempt) -> Response:
    path = request.args["path"]
    if path not in attempt.files:
        abort(404, "That attempt has no such file.")
    data = Origin(path, attempt.files).content(book().db, path)
    return attachment(path, data)


def attachment(path: str, data: bytes) -> Response:
    """A download that no browser shows, runs or caches."""
    name = "".join(filter(str.isprintable, PurePosixPath(path).name)) or "file"
    response = send_file(BytesIO(data), "application/octet-stream", True, name, max_age=0)
    response.headers["Cache-Control"] = "no-store"
    return response
