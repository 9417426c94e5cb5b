"""A small course and its gradebook, made without a build or a judge."""

import json
from fractions import Fraction

from autograder.config import LatePolicy
from autograder.gradebook import Gradebook
from autograder.model.course import Course, HandoutCell, Role, RubricItem, WrittenQuestion
from autograder.model.result import Result
from autograder.model.submission import Cell, CellKind, Receipt, Student, Upload


def text(source):
    return Cell(CellKind.MARKDOWN, source)


def code(source):
    return Cell(CellKind.CODE, source)


PLACEHOLDER = "_Type your answer here, replacing this text._"
HARM = "Who is harmed when the classifier misses a message, and how would you find out?"
BEGIN, END = "<!-- BEGIN QUESTION -->\n\n", "<!-- END QUESTION -->\n\n"
TITLE, STUB, TRIAL, PROMPT, ANSWER, BETWEEN, PLOT, SECOND_PROMPT, SECOND_ANSWER, LAST = range(10)
HANDOUT = (
    HandoutCell(text("# Sorting messages\n\nRead each part before you start on it.")),
    HandoutCell(code("def double(number):\n    ..."), Role.ANSWER, "double"),
    HandoutCell(code("scores = [double(place) for place in range(3)]\nprint(scores)")),
    HandoutCell(text(f"{BEGIN}### Harm\n\n{HARM}\n$$\nx\n$$"), question="harm"),
    HandoutCell(text(PLACEHOLDER), Role.ANSWER, "harm"),
    HandoutCell(text(f"{END}## Thresholds\n\nA threshold trades misses for false alarms.")),
    HandoutCell(code("thresholds = [0.1, 0.5, 0.9]\nprint(thresholds)")),
    HandoutCell(text(f"{BEGIN}Choose a threshold for the agency, and defend it."), question="cut"),
    HandoutCell(text(PLACEHOLDER), Role.ANSWER, "cut"),
    HandoutCell(text(f"{END}## Hand it in\n\nSave the notebook, then upload it.")),
)
RUBRIC = (
    RubricItem("who", "Names who is harmed", Fraction(1)),
    RubricItem("how", "Says how to find out", Fraction(3)),
)
COURSE = Course(
    name="sorting",
    title="Sorting messages",
    notebook="sorting.ipynb",
    handout=HANDOUT,
    files=(),
    questions=(),
    written=(
        WrittenQuestion("harm", Fraction(4), HARM, "", PROMPT, BETWEEN, RUBRIC),
        WrittenQuestion("cut", Fraction(2), "", "", SECOND_PROMPT, LAST),
    ),
)


def handout():
    return [given.cell for given in HANDOUT]


def answered(harm, cut="Low."):
    cells = handout()
    cells[ANSWER], cells[SECOND_ANSWER] = text(harm), text(cut)
    return cells


def saved(cells):
    """A cell that is a dict is already as a notebook stores it."""
    stored = [
        cell if isinstance(cell, dict) else {"cell_type": cell.kind, "source": cell.source}
        for cell in cells
    ]
    return json.dumps({"cells": stored, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def open_book(folder, course=COURSE):
    return Gradebook.open(folder, course, LatePolicy(), create=True)


def hand_in(book, cells, *keys):
    """One notebook from these students together."""
    students = tuple(Student(key) for key in keys)
    upload = Upload("sorting.ipynb", saved(cells).encode())
    with book.transaction():
        for student in students:
            book.students.save(student)
            book.store.hand_in(student.key, [book.store.keep(Receipt(students, keys[0]), [upload])])
        for work in book.store.ungraded(keys[0]):
            book.store.record(work, Result())
