"""A plain folder: a student is the stem of a file or the name of a subfolder."""

import re
from collections import defaultdict
from collections.abc import Sequence

from autograder.intake.attempt import Attempt, Download, loose_files
from autograder.intake.entries import FileEntry
from autograder.intake.layouts import read_lms
from autograder.intake.names import is_checkpoint, is_document, is_notebook, is_script, is_zip, stem
from autograder.model.submission import Receipt, Student

_PICTURES = (".png", ".jpg", ".jpeg", ".heic")
_WORK = re.compile(r'"cell_type"|"nbformat"|^def \w+\(|^# In\[', re.MULTILINE)


def read_plain(entries: Sequence[FileEntry]) -> Download:
    by_name: dict[str, list[FileEntry]] = defaultdict(list)  # a subfolder's name ends with "/"
    for entry in entries:
        name, slash, inside = entry.path.partition("/")
        if not is_checkpoint(name):
            by_name[name + slash].append(entry.at(inside) if slash else entry)

    attempts, unmatched, keys = [], [], set()
    for name in sorted(by_name, key=_precedence):
        files = [entry for entry in by_name[name] if entry.path and not entry.is_folder]
        key = name[:-1] if name.endswith("/") else stem(name)
        reason = _why_not_a_student(files)
        if key in keys and is_document(name) and not is_zip(name):
            reason = f"It is not a notebook, and {key} has other work here."
        if reason:
            unmatched.append((name, reason))
            continue
        # Files with the same stem may be two people's, so the second is keyed by its full name.
        key = name if key in keys else key
        while key in keys:
            key += "+"
        keys.add(key)
        attempts.append(Attempt(Receipt((Student(key),), name), tuple(files)))
    attempts.sort(key=lambda attempt: attempt.receipt.origin)
    loose = loose_files(entries, unmatched)
    return Download("plain folder", tuple(attempts), tuple(sorted(unmatched)), loose)


def whole_download(download: Download | None) -> str:
    """Why this is not one student's hand-in, if it is an LMS's download of several."""
    if download is None or len({a.receipt.students for a in download.attempts}) < 2:
        return ""
    return f"It is a whole {download.kind} download. Grade it with a command of its own."


def _precedence(name: str) -> tuple[object, ...]:
    """The order in which names get their stem as their key."""
    return (
        not name.endswith("/"),
        not name.endswith(".ipynb"),
        not is_notebook(name),
        not is_zip(name),
        not is_script(name),
        name,
    )


def _why_not_a_student(files: list[FileEntry]) -> str:
    if files and not any(map(_may_be_work, files)):
        return "It is not a notebook and holds none, so it is no student's."
    return whole_download(read_lms(files)) if len(files) > 1 else ""


def _may_be_work(entry: FileEntry) -> bool:
    path = entry.path
    return bool(
        is_notebook(path)
        or is_script(path)
        or is_document(path)
        or path.lower().endswith(_PICTURES)
        or entry.refusal
        or _WORK.search(entry.start())
    )
