"""The feedback pages as one zip, named so that the LMS hands each to its student."""

import zipfile
from collections.abc import Iterable, Mapping
from typing import IO

from autograder.intake.matching import lms_id
from autograder.model.course import Course
from autograder.model.grade import StudentGrade
from autograder.model.submission import Status, Student
from autograder.publish.feedback import feedback_page
from autograder.publish.pages import PageNames


def write_feedback(
    file: IO[bytes],
    grades: Iterable[StudentGrade],
    course: Course,
    listed: Mapping[str, tuple[Student, ...]],
) -> tuple[int, int]:
    """How many pages were written, and how many of them the LMS cannot place by their name."""
    names, by_student, unplaced = set(), PageNames(), 0
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for grade in grades:
            if grade.receipt is None or grade.status is Status.PENDING:
                continue
            key = grade.student.key
            name = grade.receipt.feedback_name or _moodle_name(listed.get(key, ()))
            if name in names:
                continue  # a group has one place for feedback
            unplaced += not name
            name = name or by_student.claim(key)
            names.add(name)
            archive.writestr(name, feedback_page(grade, course))
    return len(names), unplaced


def _moodle_name(entries: tuple[Student, ...]) -> str:
    """Moodle needs only the number on its worksheet, wherever the work was handed in."""
    if len(entries) == 1 and lms_id("moodle", entries[0].key) in entries[0].ids:
        return f"Participant_{entries[0].key}_assignsubmission_file_/feedback.html"
    return ""
