"""`<assignment>_<username>_attempt_<time>_<file>`, with a receipt of the same stem plus `.txt`."""

import re
from collections.abc import Sequence
from datetime import datetime
from itertools import takewhile

from autograder.intake.attempt import Claim
from autograder.intake.entries import FileEntry
from autograder.model.submission import Receipt, Student

_NAME = re.compile(
    r"(?P<stem>(?P<owner>(?>.+?_).+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5}))"
    r"(?:\.txt|_(?P<file>.+))"
)
_TIME = re.compile(r"_\d{4}(?:-\d\d){5}")
_WHO = re.compile(r"(?m)^[^:：\n]*[:：] ?(?P<name>[^\n]*) \((?P<user>[^()\n]+)\)")  # noqa: RUF001


def claims(entries: Sequence[FileEntry]) -> dict[str, Claim]:
    tops = {entry.top: entry for entry in entries if _TIME.search(entry.top)}
    found = list(filter(None, map(_NAME.fullmatch, sorted(tops))))
    students = {}
    for each in found:
        who = None if each["file"] else _WHO.search(tops[each[0]].start(), 0, 500)
        if who and each["owner"].endswith("_" + who["user"]):
            students[each["owner"]] = Student(who["user"], who["name"].strip())
    # Titles and usernames both hold underscores. The receipts show where the title ends; without
    # them, the title is the prefix that the whole class shares.
    titles = [owner.removesuffix(student.key) for owner, student in students.items()]
    shared = _common_start(titles or [each["owner"] for each in found])
    title = shared[: shared.rfind("_") + 1]
    if not students and ("_attempt_" not in "".join(tops) or not title):
        return {}
    claimed = {}
    for each in found:
        student = students.get(each["owner"]) or Student(each["owner"].removeprefix(title))
        try:
            time = datetime.strptime(each["time"], "%Y-%m-%d-%H-%M-%S")
        except ValueError:
            continue
        if student.key:
            claimed[each[0]] = Claim(Receipt((student,), each["stem"], time), each["file"])
    return claimed


def _common_start(texts: Sequence[str]) -> str:
    shared = takewhile(lambda letters: len({*letters}) == 1, zip(*texts, strict=False))
    return "".join(letters[0] for letters in shared)
