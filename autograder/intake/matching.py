"""Who in a download is who on a class list. A match that could be someone else is no match."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from autograder.model.submission import Student

GROUP = "group"
_LMS_ID = re.compile(rf"(canvas|moodle|brightspace|{GROUP}):")


@dataclass(frozen=True, slots=True)
class Matching:
    listed: dict[str, tuple[Student, ...]]  # the roster's entries by download key; a group has many
    students: dict[str, Student]  # by download key, which they keep, with the roster's details
    absent: tuple[Student, ...]  # on the roster, with nothing handed in
    unmatched: dict[str, str]  # download keys that are not on the roster, and why


def lms_id(lms: str, number: str) -> str:
    """An LMS's internal number, marked so that it is never taken for a student number."""
    return f"{lms}:{number}"


def match_roster(students: Iterable[Student], roster: Sequence[Student]) -> Matching:
    everyone = {student.key: student for student in students}
    listed = _groups(everyone.values(), roster)
    taken = {entry.key for entries in listed.values() for entry in entries}
    doubts: dict[str, str] = {}
    for labels in (_lms_ids, _exact_ids, _loose_ids, _names):
        waiting = [s for s in everyone.values() if s.key not in listed and s.key not in doubts]
        for student, entries, rivals in _claims(waiting, roster, labels):
            if len(entries) > 1:
                keys = ", ".join(entry.key for entry in entries[:5])
                doubts[student.key] = f"Could be more than one student on the roster: {keys}."
            elif rivals > 1 or entries[0].key in taken:
                doubts[student.key] = f"Another hand-in could also be {entries[0].key}'s."
            else:
                listed[student.key] = (entries[0],)
                taken.add(entries[0].key)
    return Matching(
        listed=listed,
        students={key: _merged(each, listed.get(key, ())) for key, each in everyone.items()},
        absent=tuple(_apart(entry, everyone) for entry in roster if entry.key not in taken),
        unmatched={k: doubts.get(k, "Not on the roster.") for k in everyone if k not in listed},
    )


def _groups(
    students: Iterable[Student], roster: Sequence[Student]
) -> dict[str, tuple[Student, ...]]:
    """Moodle names a group's folder like a student's, with a number that may be a student's too."""
    members = defaultdict(list)
    for entry in roster:
        for label in entry.ids:
            if label.startswith(lms_id(GROUP, "")):
                members[_squashed(label.partition(":")[2])].append(entry)
    return {
        student.key: tuple(members[_squashed(student.name)])
        for student in students
        if members and student.name and _squashed(student.name) in members
    }


def _claims(
    students: Sequence[Student],
    roster: Sequence[Student],
    labels: Callable[[Student], Iterable[str]],
) -> Iterator[tuple[Student, list[Student], int]]:
    """Each student's possible entries, and how many students could be the first of them."""
    if not students:
        return
    index = defaultdict(list)
    for entry in roster:
        for label in set(labels(entry)) - {""}:
            index[label].append(entry)
    found, claims = [], defaultdict[str, int](int)
    for student in students:
        # A handful is enough to show that a label is shared.
        entries = {e.key: e for label in labels(student) for e in index.get(label, [])[:20]}
        possible = [
            entry for _, entry in sorted(entries.items()) if _may_be(student, entry, labels)
        ]
        for entry in possible:
            claims[entry.key] += 1
        if possible:
            found.append((student, possible))
    for student, possible in found:
        yield student, possible, claims[possible[0].key]


def _may_be(student: Student, entry: Student, labels: Callable[[Student], Iterable[str]]) -> bool:
    ours, theirs = (dict(label.split(":", 1) for label in _lms_ids(s)) for s in (student, entry))
    if shared := ours.keys() & theirs.keys():
        return all(ours[lms] == theirs[lms] for lms in shared)
    if labels is _names:
        return not (student.email and entry.email)  # their addresses would have matched
    if ours and student.name and entry.name:
        # An internal number can be another person's student number.
        return any(word in _squashed(student.name) for word in _words(entry.name) if len(word) > 1)
    return True


def _lms_ids(student: Student) -> list[str]:
    return [i for i in student.ids if (found := _LMS_ID.match(i)) and found[1] != GROUP]


def _exact_ids(student: Student) -> list[str]:
    return [student.key, student.email, *(i for i in student.ids if not _LMS_ID.match(i))]


def _loose_ids(student: Student) -> list[str]:
    """Spreadsheets drop leading zeros, and a file is often named after half an address."""
    ids = [label.casefold() for label in _exact_ids(student)]
    if not student.email or student.key.casefold() != student.email.casefold():
        ids += [label.partition("@")[0] for label in ids]
    return [label.lstrip("0") if label.isdigit() else label for label in ids]


def _names(student: Student) -> list[str]:
    """`Ada Quill`, `Quill, Ada` and Canvas's `quillada` have a spelling in common."""
    words = _words(student.name or student.key)[:8]
    return ["".join(words[turn:] + words[:turn]) for turn in range(len(words))]


def _words(name: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", name.casefold())
    return re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", letters))


def _squashed(name: str) -> str:
    return "".join(_words(name))


def _merged(student: Student, entries: tuple[Student, ...]) -> Student:
    if len(entries) != 1:
        return student
    entry = entries[0]
    ids = dict.fromkeys((*student.ids, entry.key, *entry.ids))
    ids.pop(student.key, None)
    return Student(student.key, entry.name or student.name, entry.email or student.email, (*ids,))


def _apart(entry: Student, students: dict[str, Student]) -> Student:
    """An absent student must not share a row with someone else's hand-in."""
    return replace(entry, key=f"{entry.key} (roster)") if entry.key in students else entry
