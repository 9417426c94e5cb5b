"""The feedback as one zip, named so that the LMS hands each file to its student."""

import zipfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePosixPath
from textwrap import indent
from typing import IO

from autograder.intake.matching import lms_id
from autograder.model.course import Course
from autograder.model.files import notebook_bytes, zip_files
from autograder.model.grade import StudentGrade
from autograder.model.submission import Status, Student
from autograder.publish.feedback import feedback_page
from autograder.publish.grade_view import grade_view
from autograder.publish.pages import PageNames
from autograder.publish.text import notes_text, question_text


def write_feedback(
    file: IO[bytes],
    grades: Iterable[StudentGrade],
    course: Course,
    participants: Mapping[str, tuple[Student, ...]],
) -> tuple[int, int]:
    """How many files were written, and how many of them the LMS cannot place by their name.

    `participants` has the rows of a Moodle worksheet for each key, unless it is for teams. There
    Moodle would take a participant's number for a group's, and give the file to that group.
    """
    names, by_student, unplaced = set(), PageNames(), 0
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for grade in grades:
            if grade.receipt is None or grade.status in (Status.PENDING, Status.SET_ASIDE):
                continue
            key = grade.student.key
            name = grade.receipt.feedback_name or _moodle_name(participants.get(key, ()))
            if name in names:
                continue  # a group has one place for feedback
            unplaced += not name
            name = name or by_student.claim(key)
            names.add(name)
            archive.writestr(name, _content(PurePosixPath(name).suffix, grade, course))
    return len(names), unplaced


def _moodle_name(entries: tuple[Student, ...]) -> str:
    """Moodle needs only the number on its worksheet, wherever the work was handed in."""
    if len(entries) == 1 and lms_id("moodle", entries[0].key) in entries[0].ids:
        return f"Participant_{entries[0].key}_assignsubmission_file_/feedback.html"
    return ""


def _content(suffix: str, grade: StudentGrade, course: Course) -> bytes | str:
    """Canvas gives feedback the name of the student's own file, so it must be of that type."""
    if suffix == ".html":
        return feedback_page(grade, course)
    if suffix == ".zip":
        return zip_files({"feedback.html": feedback_page(grade, course).encode()})
    sections = list(_sections(grade, course))
    if suffix == ".ipynb":
        # Indented, the text is a code block, so nothing in it is taken for Markdown or HTML.
        sources = (f"### {heading}\n\n{indent(text, '    ')}" for heading, text in sections)
        cells = [{"cell_type": "markdown", "metadata": {}, "source": each} for each in sources]
        return notebook_bytes({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
    text = "\n\n".join(f"{heading}\n{indent(text, '  ')}" for heading, text in sections) + "\n"
    return indent(text, "# ") if suffix == ".py" else text


def _sections(grade: StudentGrade, course: Course) -> Iterator[tuple[str, str]]:
    view = grade_view(grade, course)
    score = [f"{view.score_label}: {view.score}"] if view.score else []
    who = " ".join((grade.student.name or grade.student.key).split())
    yield course.title, "\n".join([who, f"{view.headline}.", *score, *view.summary])
    for question in view.questions:
        yield f"{question.name}: {question.score}", question_text(question)
    if view.notes:
        yield "Notes", notes_text(view.notes)
