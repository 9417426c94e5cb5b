"""A plain folder: a student is the stem of a file or the name of a subfolder."""

from collections import defaultdict
from collections.abc import Sequence

from autograder.intake.attempt import Attempt, Download
from autograder.intake.entries import ZIP_ERRORS, Entry
from autograder.intake.names import is_checkpoint, is_document, is_notebook, is_script, is_zip, stem
from autograder.model.submission import Receipt, Student

_PICTURES = (".png", ".jpg", ".jpeg", ".heic")


def read_plain(entries: Sequence[Entry]) -> Download:
    by_name: dict[str, list[Entry]] = defaultdict(list)  # a subfolder's name ends with "/"
    for entry in entries:
        name, slash, inside = entry.path.partition("/")
        if not is_checkpoint(name):
            by_name[name + slash].append(entry.at(inside) if slash else entry)

    attempts, unmatched, keys = [], [], set()
    for name in sorted(sorted(by_name), key=_claim):
        files = [entry for entry in by_name[name] if entry.path and not entry.is_folder]
        key = name[:-1] if name.endswith("/") else stem(name)
        if files and not any(map(_may_be_work, files)):
            unmatched.append((name, "It is not a notebook and holds none, so it is no student's."))
            continue
        if key in keys and is_document(name) and not is_zip(name):
            unmatched.append((name, f"It is not a notebook, and {key} has other work here."))
            continue
        # Files with one stem may be two people's, so each keeps a row: the later by its full name.
        key = name if key in keys else key
        while key in keys:
            key += "+"
        keys.add(key)
        attempts.append(Attempt(Receipt((Student(key),), name), tuple(files)))
    attempts.sort(key=lambda attempt: attempt.receipt.origin)
    return Download("plain folder", tuple(attempts), tuple(unmatched))


def _claim(name: str) -> tuple[bool, ...]:
    """The order in which names get their stem as their key."""
    return (
        not name.endswith("/"),
        not name.endswith(".ipynb"),
        not is_notebook(name),
        not is_zip(name),
        not is_script(name),
    )


def _may_be_work(entry: Entry) -> bool:
    path = entry.path
    if is_notebook(path) or is_script(path) or is_document(path) or entry.refusal:
        return True
    if path.lower().endswith(_PICTURES):
        return True
    try:
        start = entry.read(4096)
    except (*ZIP_ERRORS, OSError):
        return True  # reading it again will name the cause
    return b'"cell_type"' in start or b'"nbformat"' in start or b"\ndef " in b"\n" + start
