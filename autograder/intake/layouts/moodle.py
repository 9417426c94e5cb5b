"""`<name>_<participant id>_assignsubmission_<plugin>`, as a folder or before a file's name."""

import re
from collections.abc import Sequence
from datetime import datetime

from autograder.intake.attempt import Claim
from autograder.intake.entries import FileEntry
from autograder.intake.matching import lms_id
from autograder.model.submission import Receipt, Student

MARK = "_assignsubmission_"
_DATED = re.compile(r", dated (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)\Z")
_NAME = re.compile(
    r"(?P<prefix>(?P<name>.*?)(?:_(?P<id>\d+))?)_assignsubmission_"
    r"(?P<plugin>[a-z]+)(?P<tail>_(?P<file>.*))?"
)


def claims(entries: Sequence[FileEntry]) -> dict[str, Claim]:
    names = sorted({entry.top for entry in entries if MARK in entry.top})
    found = list(filter(None, map(_NAME.fullmatch, names)))
    # Blind marking calls everyone "Participant", in the site's language.
    blind = len({each["name"] for each in found}) == 1 and len({each["id"] for each in found}) > 2
    dates = _dates(entries, {each[0]: each["prefix"] for each in found if each["plugin"] == "file"})
    receipts: dict[str, Receipt] = {}
    claimed = {}
    for each in found:
        prefix = each["prefix"]
        receipt = receipts.setdefault(prefix, _receipt(each, blind, dates.get(prefix)))
        folder = "" if each["plugin"] == "file" else each["plugin"]
        claimed[each[0]] = Claim(receipt, "/".join(filter(None, (folder, each["file"]))))
    return claimed


def serial(origin: str) -> int:
    """The date in the zip: of the upload in newer releases, and of the download in older ones."""
    found = _DATED.search(origin)
    return int(re.sub(r"\D", "", found[1])) if found else 0


def zip_date(origin: str) -> datetime | None:
    try:
        return datetime.strptime(str(serial(origin)), "%Y%m%d%H%M%S")
    except ValueError:
        return None


def _dates(entries: Sequence[FileEntry], owners: dict[str, str]) -> dict[str, tuple[int, ...]]:
    """The date of each owner's newest file."""
    if any(entry.is_folder for entry in entries):
        return {}  # Moodle's zips list no folders, so this one was re-zipped and lost its dates
    dated = sorted((e.dated, owners[e.top]) for e in entries if e.top in owners)
    return {owner: date for date, owner in dated if date >= (2000,)}  # 1980 stands for no date


def _receipt(found: re.Match[str], blind: bool, date: tuple[int, ...] | None) -> Receipt:
    name, number, prefix = found["name"], found["id"], found["prefix"]
    dated = ", dated {}-{:02}-{:02} {:02}:{:02}:{:02}".format(*date) if date else ""
    if not number:  # the default group
        return Receipt((Student(name or found[0], name),), found[0] + dated)
    student = Student(
        number, "" if blind or name == "Participant" else name, ids=(lms_id("moodle", number),)
    )
    ending = "_" if found["file"] else "_/" if found["tail"] else "/"
    feedback = f"{prefix}_assignsubmission_file{ending}feedback.html"
    return Receipt((student,), prefix + dated, feedback_name=feedback)
