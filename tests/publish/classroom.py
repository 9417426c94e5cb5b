"""A small course and its results as plain values, and a real gradebook to keep them in."""

import json
from fractions import Fraction

from autograder.config import LatePolicy
from autograder.gradebook import Gradebook
from autograder.model.course import (
    Case,
    Course,
    HandoutCell,
    Mistake,
    Question,
    Role,
    WrittenQuestion,
)
from autograder.model.result import CaseResult, Detail, QuestionResult, Result, Verdict
from autograder.model.submission import Cell, CellKind, Receipt, Student, Upload

COURSE = Course(
    name="doubling",
    title="Doubling",
    notebook="doubling.ipynb",
    handout=(
        HandoutCell(Cell(CellKind.CODE, "def double(x):\n    ..."), Role.ANSWER, "double"),
        HandoutCell(Cell(CellKind.MARKDOWN, "Why double anything?"), Role.GIVEN, "why"),
        HandoutCell(Cell(CellKind.MARKDOWN, "Type your answer here."), Role.ANSWER, "why"),
    ),
    files=(),
    questions=(
        Question(
            "double",
            (
                Case("Doubles two", False, Fraction(1), "assert double(2) == 4"),
                Case("Doubles a large number", True, Fraction(3), "assert double(71717) == 143434"),
            ),
            sealed=True,
            functions=("double",),
            mistakes=(Mistake("squares_it", "Two is the only input that hides this.", ()),),
        ),
    ),
    written=(WrittenQuestion("why", Fraction(6), "Why double anything?", "MODEL ANSWER", 1, 3),),
)
HIDDEN_DETAIL = Detail("Not double.", "double(71717)", "5143328089", "143434")


def result(public=True, hidden=True, detail=None, **fields):
    first, second = COURSE.questions[0].cases
    cases = (
        CaseResult(first.title, False, verdict(public), first.worth, detail=detail),
        CaseResult(
            second.title,
            True,
            verdict(hidden),
            second.worth,
            staff_detail=None if hidden else HIDDEN_DETAIL,
        ),
    )
    return Result((QuestionResult("double", cases, **fields),))


def verdict(passed):
    return Verdict.PASSED if passed else Verdict.WRONG


def open_book(folder, course=COURSE, policy=None):
    return Gradebook.open(folder, course, policy or LatePolicy(), create=True)


def hand_in(book, key, judged=None, *, name="", data=None, time=None):
    student = Student(key, name)
    book.students.save(student)
    upload = Upload(COURSE.notebook, _notebook(key) if data is None else data)
    book.store.hand_in(key, [book.store.keep(Receipt((student,), key, time), [upload])])
    if judged:
        (work,) = book.store.ungraded(key)
        book.store.record(work, judged)


def _notebook(key):
    cells = [
        {"cell_type": "code", "source": f"def double(x):\n    return 2 * x  # {key!r}"},
        {"cell_type": "markdown", "source": "Why double anything?"},
        {"cell_type": "markdown", "source": "To have twice as much."},
    ]
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}).encode()
