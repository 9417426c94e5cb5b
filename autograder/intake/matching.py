"""Match a download's students to the roster. An ambiguous match is treated as no match."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

from autograder.model.submission import Student

Labels = Callable[[Student], Iterable[str]]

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
    numbers_listed = _numbers_are_listed(everyone.values(), roster)
    for labels in (_lms_ids, _exact_ids, _loose_ids, _names):
        waiting = [s for s in everyone.values() if s.key not in listed and s.key not in doubts]
        for student, entries, rivals in _claims(waiting, roster, labels, numbers_listed):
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


def same_person(one: Student, other: Student) -> bool:
    """Whether two records that share a student number are one person's, and not a mistyping."""
    fewer, more = sorted((set(_words(one.name)), set(_words(other.name))), key=len)
    return fewer <= more


def resembles(name: str, student: Student) -> bool:
    """Whether someone who typed `name` may have meant this student."""
    labels = [*_names(student), *map(_squashed, _exact_ids(student))]
    typed = _squashed(name)
    numbers = re.findall(r"\d+", typed)  # ids that differ by a digit are other people's
    alike = [label for label in labels if re.findall(r"\d+", label) == numbers]
    return typed in _words(student.name) or bool(get_close_matches(typed, alike, 1, 0.9))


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


def _numbers_are_listed(students: Collection[Student], roster: Sequence[Student]) -> bool:
    """Whether the roster's ids are the LMS's own numbers. A few are equal by mere chance."""
    ids = {label for entry in roster for label in _exact_ids(entry)}
    return 2 * sum(student.key in ids for student in students) > len(students)


def _claims(
    students: Sequence[Student], roster: Sequence[Student], labels: Labels, numbers_listed: bool
) -> Iterator[tuple[Student, list[Student], int]]:
    """For each student: the roster entries they could be, and how many students fit the first."""
    if not students:
        return
    index = defaultdict(list)
    for entry in roster:
        for label in set(labels(entry)) - {""}:
            index[label].append(entry)
    found, claims = [], Counter[str]()
    for student in students:
        possible = {
            entry.key: entry
            for label in labels(student)
            for entry in index.get(label, [])[:20]  # enough to show that a label is shared
            if _may_be(student, entry, weak=labels in (_loose_ids, _names) and _is_word(label))
            if label != student.key or _same_number_same_person(student, entry, numbers_listed)
        }
        claims.update(possible.keys())
        if possible:
            found.append((student, list(possible.values())))
    for student, entries in found:
        yield student, entries, claims[entries[0].key]


def _may_be(student: Student, entry: Student, *, weak: bool) -> bool:
    ours, theirs = (dict(label.split(":", 1) for label in _lms_ids(s)) for s in (student, entry))
    shared = ours.keys() & theirs.keys()
    if any(ours[lms] != theirs[lms] for lms in shared):
        return False
    if "moodle" in shared:  # the number may be a group's, or from another assignment
        return _names_agree(student, entry, unknown=True)
    if weak and all("@" in each.email + each.key for each in (student, entry)):
        return False  # their addresses would have matched
    return not weak or _names_agree(student, entry, unknown=True)


def _is_word(label: str) -> bool:
    """Whether the label is a name or the start of an email address, which two people can share."""
    return not (label.isdigit() or "@" in label)


def _same_number_same_person(student: Student, entry: Student, numbers_listed: bool) -> bool:
    """Check the names too, since an LMS's internal number can be another's student number."""
    return not _lms_ids(student) or _names_agree(student, entry, unknown=numbers_listed)


def _names_agree(student: Student, entry: Student, *, unknown: bool) -> bool:
    if not (student.name and entry.name):
        return unknown
    name, words = _squashed(student.name), _words(entry.name)
    return name == "".join(words) or any(word in name for word in words if len(word) > 1)


def _lms_ids(student: Student) -> list[str]:
    return [i for i in student.ids if (found := _LMS_ID.match(i)) and found[1] != GROUP]


def _exact_ids(student: Student) -> list[str]:
    return [student.key, student.email, *(i for i in student.ids if not _LMS_ID.match(i))]


def _loose_ids(student: Student) -> list[str]:
    """Looser forms of a student's ids: without leading zeros, and the address before its @."""
    ids = [label.casefold() for label in _exact_ids(student)]
    ids += [label.partition("@")[0] for label in ids]
    return [label.lstrip("0") if label.isdigit() else label for label in ids]


def _names(student: Student) -> list[str]:
    """Spellings under which `Ada Quill`, `Quill, Ada` and Canvas's `quillada` all match."""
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
    """The entry under a key that no hand-in has, so an absent student gets a row of their own."""
    return replace(entry, key=f"{entry.key} (roster)") if entry.key in students else entry
