"""`<name>_[LATE_]<user id>_<attachment id>_<file>`, all in one folder."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from autograder.intake.attempt import Claim
from autograder.intake.entries import FileEntry
from autograder.intake.matching import lms_id
from autograder.intake.names import is_document, is_notebook, is_script
from autograder.model.submission import Receipt, Student

_ENDING = r"_(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?:text|link)\.html)"
_NAMED = r"(?P<name>[^\sA-Z.]+?)(?P<late>_LATE|[_-]late)?_(?P<user>[1-9]\d{%d,})" + _ENDING
_PATTERNS = (
    re.compile(r"(?P<name>)(?P<late>LATE_)?(?P<user>anon_[A-Za-z0-9]{5})" + _ENDING),
    re.compile(_NAMED % 2),  # first, so that the 1 of a group called `team_1` is no user id
    re.compile(_NAMED % 0),
)
# To a name that it has seen before, Canvas adds a number, and after seven of those a UUID.
_ADDED = re.compile(r"(?<=.)-(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d+)(?=(?:\.\w*)*$)")
_FEEDBACK_TYPES = (".ipynb", ".zip", ".py", ".txt", ".html")


def claims(entries: Sequence[FileEntry]) -> dict[str, Claim]:
    by_user = defaultdict(list)
    for name in sorted({entry.top for entry in entries}):
        if found := _parse(name):
            by_user[found["user"]].append(found)
    # A number that appears with two different names is a year or a course, not a user id.
    hand_ins = [files for files in by_user.values() if len({file["name"] for file in files}) == 1]
    if not _plausible(hand_ins):
        return {}
    claimed = {}
    for files in hand_ins:
        receipt = _receipt(files)
        names = {file[0]: file["file"] or file[0].rpartition("_")[2] for file in files}
        originals = Counter(_ADDED.sub("", name) for name in names.values())
        for top, name in names.items():
            original = _ADDED.sub("", name)
            if original == name or originals[original] > 1 or is_notebook(name):
                claimed[top] = Claim(receipt, name)
            elif is_script(name):
                claimed[top] = Claim(receipt, original)
            else:  # `week-2.csv` may be the student's own name for it, so it gets both
                claimed[top] = Claim(receipt, name, "" if is_document(name) else original)
    return claimed


def serial(origin: str) -> int:
    """The attachment id. Canvas makes a new attachment for each file of each hand-in."""
    found = _parse(origin)
    return int(found["attachment"] or 0) if found else 0


def _parse(name: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(name) for pattern in _PATTERNS)), None)


def _plausible(hand_ins: list[list[re.Match[str]]]) -> bool:
    """Whether Canvas really named these files. `cs_124_4711_ada.ipynb` only looks as if it did."""
    files = [file for each in hand_ins for file in each if file["attachment"]]
    notebooks = sum(is_notebook(file[0]) for file in files)
    if len(hand_ins) == 1:
        return notebooks <= 1
    return notebooks <= 4 * len(hand_ins) and (
        len(files) < 2 or len({file["attachment"] for file in files}) > 1
    )


def _receipt(files: list[re.Match[str]]) -> Receipt:
    main = min(files, key=lambda file: (not file["attachment"], not is_notebook(file[0])))
    user = main["user"]
    student = Student(user, main["name"], ids=(lms_id("canvas", user),))
    late = any(file["late"] for file in files)
    return Receipt((student,), main[0], flagged_late=late, feedback_name=_feedback_name(main))


def _feedback_name(file: re.Match[str]) -> str:
    """Canvas shows re-uploaded feedback under this file's name, so it has to be of the same type.

    It takes the first two numbers between underscores for the user and the attachment, so no part
    of a group's name may look like one.
    """
    suffix = PurePosixPath(file[0]).suffix.lower()
    if not file["attachment"] or suffix not in _FEEDBACK_TYPES:
        return ""
    name = re.sub(r"(?<![^_])(?=\d+(_|$))", "no", file["name"])
    return f"{name}{file[0][file.end('name') : file.start('file')]}feedback{suffix}"
