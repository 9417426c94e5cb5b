"""nbgrader's `submitted/<student>/<assignment>/`, with the time of each in `timestamp.txt`."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime

lazy from dateutil import parser, tz

from autograder.errors import InputError
from autograder.intake.attempt import Attempt, Download
from autograder.intake.entries import FileEntry
from autograder.intake.names import is_checkpoint, is_notebook
from autograder.model.submission import Receipt, Student

_TIMESTAMP = "timestamp.txt"


def read_submitted(entries: Sequence[FileEntry], assignment: str) -> Download | None:
    """The hand-ins for one assignment, if these entries are laid out as nbgrader collects them."""
    folders: dict[tuple[str, str], list[FileEntry]] = defaultdict(list)
    for entry in entries:
        match entry.path.split("/", 2):
            case [student, name, path] if path and not entry.is_folder and not is_checkpoint(name):
                folders[student, name].append(entry.at(path))
    stamped = {name for (_, name), own in folders.items() if _TIMESTAMP in (e.path for e in own)}
    named = {name for _, name in folders if name.casefold() == assignment.casefold()}
    students = {student for student, name in folders if name in stamped | named}
    others = {
        e.top for e in entries if is_notebook(e.path) and not is_checkpoint(e.path)
    } - students
    if len(students) <= (0 if stamped else len(others)) or {"source", "release"} & students:
        return None
    if not named and len(stamped) > 1:
        raise InputError(
            "The download",
            f"It has {', '.join(sorted(stamped))}, and no assignment named {assignment}.",
            "Set `assignment`, under `nbgrader` in grading_config.yaml, to the one to grade.",
        )
    attempts = []
    unmatched = [(top, "It is not in a student's folder for an assignment.") for top in others]
    unmatched = [
        each for each in unmatched if not any(each[0] == student for student, _ in folders)
    ]
    for (student, name), own in sorted(folders.items()):
        if name in (named or stamped):
            stamp = next((entry for entry in own if entry.path == _TIMESTAMP), None)
            time = _time(stamp.start()) if stamp else None
            if stamp and not time:
                unmatched.append((f"{student}/{name}/{_TIMESTAMP}", "It does not hold a time."))
            receipt = Receipt((Student(student),), f"{student}/{name}", time)
            attempts.append(Attempt(receipt, tuple(entry for entry in own if entry is not stamp)))
    return Download("nbgrader", tuple(attempts), tuple(sorted(unmatched)))


def _time(text: str) -> datetime | None:
    """Such as `2031-03-04 14:58:23.948203 America/Los_Angeles`. With no zone it is UTC."""
    words = text.lstrip("\ufeff").split()
    zone = tz.gettz(words[2]) if len(words) == 3 and words[2][0].isalpha() else None
    try:
        time = parser.isoparse(f"{words[0]}T{''.join(words[1 : 2 if zone else 3])}".rstrip("T"))
    except ValueError, IndexError, OverflowError:
        return None
    return (time if time.tzinfo else time.replace(tzinfo=zone or UTC)).astimezone(UTC)
