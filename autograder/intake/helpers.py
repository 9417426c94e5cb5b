"""The student's own code and data that go into the sandbox with the notebook."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from autograder.intake.names import is_checkpoint, is_clutter, is_document, is_notebook, is_script
from autograder.model.course import Course
from autograder.model.submission import Cell, Upload

MAX_HELPERS = 200
MAX_HELPERS_MB = 20
_MAX_NAME_BYTES = 255  # what file systems take
_MAX_PATH_LENGTH = 512
_IMPORT = re.compile(r"^[ \t]*(?:lazy[ \t]+)?(?:from|import|%run)[ \t]([^#\n]+)", re.MULTILINE)


def named_in_imports(cells: Sequence[Cell]) -> set[str]:
    """Every word of an import or a `%run`, since any could be one of the student's files."""
    lines = (line for cell in cells for line in _IMPORT.findall(cell.source))
    return set(re.findall(r"\w+", " ".join(lines)))


def is_course_file(path: str, course: Course) -> bool:
    """Whether this is a copy of something handed out, in whatever folder."""
    tests = (f"tests/{question.name}.py" for question in course.questions)
    rooted = f"/{path}/"
    return any(f"/{name}/" in rooted for name in (*course.files, *tests) if not is_notebook(name))


def helper_files(
    uploads: Sequence[Upload], chosen: str, course: Course
) -> tuple[dict[str, bytes], tuple[str, ...]]:
    """The files by their path from the notebook, and a note on any that did not fit."""
    folder = PurePosixPath(chosen).parent
    placed = [
        (place, upload)
        for upload in uploads
        if upload.path != chosen and _may_help(upload.path)
        if (place := _place(PurePosixPath(upload.path), folder))
        if not is_course_file(str(place), course) or _is_own_module(place, course)
    ]
    if not placed:
        return {}, ()
    placed.sort(key=lambda pair: (not is_script(pair[1].path), len(pair[1].data), pair[1].path))
    files: dict[str, bytes] = {}
    folders = {parent for name in course.files for parent in PurePosixPath(name).parents}
    room, left_out = MAX_HELPERS_MB * 2**20, []
    for place, upload in placed:
        if place in folders or any(str(part) in files for part in (place, *place.parents)):
            continue
        if len(upload.data) > room or len(files) == MAX_HELPERS:
            left_out.append(upload.path)
            continue
        files[str(place)] = upload.data
        folders.update(place.parents)
        room -= len(upload.data)
    if not left_out:
        return files, ()
    others = f" and {len(left_out) - 1} more" if len(left_out) > 1 else ""
    return files, (
        f"The notebook ran without {left_out[0]}{others}: it may bring {MAX_HELPERS} files of "
        f"its own, {MAX_HELPERS_MB} MB in all.",
    )


def _is_own_module(place: PurePosixPath, course: Course) -> bool:
    """Whether the student wrote this module: `mine/util.py` is not the handout's `util.py`."""
    return place.suffix == ".py" and place.name in course.files and len(place.parts) == 2


def _may_help(path: str) -> bool:
    return not (
        is_notebook(path)
        or is_document(path)
        or is_checkpoint(path)
        or is_clutter(path)
        or len(path) > _MAX_PATH_LENGTH
        or any(len(part.encode("utf-8")) > _MAX_NAME_BYTES for part in path.split("/"))
    )


def _place(path: PurePosixPath, folder: PurePosixPath) -> PurePosixPath | None:
    if path.is_absolute() or ".." in path.parts:
        return None
    if folder in path.parents:
        return path.relative_to(folder)
    if path.parent in folder.parents:
        return PurePosixPath(path.name)  # uploaded beside the zip that holds the notebook
    return None
