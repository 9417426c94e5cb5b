"""`<name>_<participant id>_assignsubmission_<plugin>`, as a folder or before a file's name."""

import re
from collections.abc import Sequence

from autograder.intake.attempt import Claim
from autograder.intake.entries import Entry
from autograder.intake.matching import lms_id
from autograder.model.submission import Receipt, Student

_NAME = re.compile(
    r"(?P<prefix>(?P<name>.*?)(?:_(?P<id>\d+))?)_assignsubmission_"
    r"(?P<plugin>[a-z]+)(?P<tail>_(?P<file>.*))?"
)


def claims(entries: Sequence[Entry]) -> dict[str, Claim]:
    names = sorted({entry.top for entry in entries if "_assignsubmission_" in entry.top})
    found = list(filter(None, map(_NAME.fullmatch, names)))
    # Blind marking calls everyone "Participant", in the site's language.
    blind = len({each["name"] for each in found}) == 1 and len({each["id"] for each in found}) > 2
    receipts: dict[str, Receipt] = {}
    claimed = {}
    for each in found:
        receipt = receipts.setdefault(each["prefix"], _receipt(each, blind))
        folder = "" if each["plugin"] == "file" else each["plugin"]
        claimed[each[0]] = Claim(receipt, "/".join(filter(None, (folder, each["file"]))))
    return claimed


def _receipt(found: re.Match[str], blind: bool) -> Receipt:
    name, number, prefix = found["name"], found["id"], found["prefix"]
    if not number:  # the default group
        return Receipt((Student(name or found[0], name),), found[0])
    student = Student(
        number, "" if blind or name == "Participant" else name, ids=(lms_id("moodle", number),)
    )
    ending = "_" if found["file"] else "_/" if found["tail"] else "/"
    feedback = f"{prefix}_assignsubmission_file{ending}feedback.html"
    return Receipt((student,), prefix, feedback_name=feedback)
