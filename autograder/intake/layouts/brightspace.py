"""`<user id>-<folder id> - <name> - <time>`, as a folder or before ` - <file>`."""

import re
from collections.abc import Sequence
from datetime import datetime

from autograder.intake.attempt import Claim
from autograder.intake.entries import FileEntry
from autograder.intake.matching import lms_id
from autograder.model.submission import Receipt, Student

_NAME = re.compile(
    r"(?P<stem>(?P<user>\d+)-\d+ - (?P<who>.+?) ?- "
    r"(?P<time>(?:(?!- ).){0,30}\b20\d\d\b(?:(?! - ).){3,30}))(?: - (?P<file>.+))?"
)
_CLOCK = re.compile(r"(?P<date>.+?),? (?P<hour>\d{1,2})[:_.]?(?P<minute>\d\d)\s*(?P<half>[AP]M)?")
_PARTICLES = ("al", "ben", "bin", "da", "de", "del", "di", "dos", "du", "el", "la", "van", "von")
_DATES = ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%Y-%m-%d")


def claims(entries: Sequence[FileEntry]) -> dict[str, Claim]:
    receipts: dict[str, Receipt] = {}
    claimed = {}
    for found in filter(None, map(_NAME.fullmatch, sorted({entry.top for entry in entries}))):
        feedback = found["stem"] + (" - " if found["file"] else "/") + "feedback.html"
        student = _student(found["user"], found["who"])
        receipt = Receipt((student,), found["stem"], _time(found["time"]), feedback_name=feedback)
        claimed[found[0]] = Claim(receipts.setdefault(found["stem"], receipt), found["file"] or "")
    return claimed


def _student(user: str, who: str) -> Student:
    """Some sites put the username before the name."""
    *usernames, name = who.split(" - ")
    first, _, rest = name.partition(" ")
    is_word = first.islower() and first not in _PARTICLES and " " in rest and not rest.islower()
    if rest and (is_word or re.search(r"[\d_@]", first)):
        usernames, name = [first], rest
    return Student(user, name, ids=(lms_id("brightspace", user), *usernames))


def _time(text: str) -> datetime | None:
    """None in a language that we cannot read. The clock has no colon: `105 PM` is 13:05."""
    clock = _CLOCK.fullmatch(text.upper().replace(".M.", "M"))
    if not clock:
        return None
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] == "PM")
    date = re.sub(r"[,.]|(?<=SEP)T\b", "", clock["date"])
    for form in _DATES:
        try:
            return datetime.strptime(date, form).replace(hour=hour, minute=int(clock["minute"]))
        except ValueError:
            continue
    return None
