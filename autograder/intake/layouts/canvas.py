"""`<name>_[LATE_]<user id>_<attachment id>_<file>`, all in one folder."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from autograder.intake.attempt import Claim
from autograder.intake.entries import FileEntry
from autograder.intake.matching import lms_id
from autograder.intake.names import is_notebook
from autograder.model.submission import Receipt, Student

_ENDING = r"_(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?:text|link)\.html)"
_NAMED = r"(?P<name>[^\sA-Z.]+?)(?P<late>_LATE|[_-]late)?_(?P<user>[1-9]\d{%d,})" + _ENDING
_PATTERNS = (
    re.compile(r"(?P<name>)(?P<late>LATE_)?(?P<user>anon_[A-Za-z0-9]{5})" + _ENDING),
    re.compile(_NAMED % 2),  # first, so that the 1 of a group called `team_1` is no user id
    re.compile(_NAMED % 0),
)
_RENAMED_HELPER = re.compile(r"(?<=\w)-\d+(?=\.py$)")  # Canvas numbers a name that it has seen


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
        originals = Counter(_RENAMED_HELPER.sub("", name) for name in names.values())
        for top, name in names.items():
            original = _RENAMED_HELPER.sub("", name)
            claimed[top] = Claim(receipt, original if originals[original] == 1 else name)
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
    # Canvas matches re-uploaded feedback by the user id and attachment id in its name.
    feedback = main[0][: main.start("file")] + "feedback.html" if main["attachment"] else ""
    late = any(file["late"] for file in files)
    return Receipt((student,), main[0], flagged_late=late, feedback_name=feedback)
