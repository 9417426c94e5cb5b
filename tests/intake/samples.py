"""A small course, and hand-ins for it in every form. All students here are simulated."""

import io
import json
import zipfile
from fractions import Fraction

from autograder.intake.choose import choose
from autograder.intake.download import open_download
from autograder.intake.notebook import Unreadable
from autograder.model.course import Case, Course, HandoutCell, Question, Role
from autograder.model.submission import Cell, CellKind, Submission, Upload

CODE, TEXT = CellKind.CODE, CellKind.MARKDOWN
DOUBLE = "def double(x):\n    return 2 * x"
HALVE = "def halve(x):\n    return x / 2"
DEMONSTRATION = "for number in range(3):\n\n    print(double(number), halve(number))"

HANDOUT = (
    HandoutCell(Cell(CODE, "import otter\ngrader = otter.Notebook()")),
    HandoutCell(Cell(TEXT, "Write a function that doubles a number."), Role.GIVEN, "double"),
    HandoutCell(Cell(CODE, "def double(x):\n    ..."), Role.ANSWER, "double"),
    HandoutCell(Cell(CODE, 'grader.check("double")'), Role.GIVEN, "double"),
    HandoutCell(Cell(TEXT, "Now write one that halves it again."), Role.GIVEN, "halve"),
    HandoutCell(Cell(CODE, "def halve(x):\n    ..."), Role.ANSWER, "halve"),
    HandoutCell(Cell(CODE, 'grader.check("halve")'), Role.GIVEN, "halve"),
    HandoutCell(Cell(CODE, DEMONSTRATION), Role.DEMONSTRATION),
)
COURSE = Course(
    name="arithmetic",
    title="Arithmetic",
    notebook="hw.ipynb",
    handout=HANDOUT,
    files=("data/train.csv", "util.py"),
    questions=tuple(
        Question(name, (Case("works", False, Fraction(5), ""),), functions=(name,))
        for name in ("double", "halve")
    ),
)
BLANK_CELLS = tuple(each.cell for each in HANDOUT)


def solved_cells(double=DOUBLE):
    cells = list(BLANK_CELLS)
    cells[2], cells[5] = Cell(CODE, double), Cell(CODE, HALVE)
    return tuple(cells)


def document(cells):
    return {
        "cells": [
            {"cell_type": str(cell.kind), "metadata": {}, "source": cell.source.splitlines(True)}
            | ({"outputs": [], "execution_count": None} if cell.kind is CODE else {})
            for cell in cells
        ],
        "metadata": {},
        "nbformat": 4,
        "nbformat_minor": 4,
    }


def saved(notebook):
    return json.dumps(notebook, indent=1).encode()


def notebook(*sources):
    return saved(document([Cell(CODE, source) for source in sources]))


BLANK = saved(document(BLANK_CELLS))
SOLVED = saved(document(solved_cells()))
SOLVED_OTHERWISE = saved(document(solved_cells("def double(x):\n    return x + x")))


def zipped(files):
    """`files` maps names or ZipInfos to content."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def folder_of(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def chosen_from(files, prefer=""):
    return choose([Upload(path, data) for path, data in files.items()], COURSE, prefer)


def submission_of(attempt):
    try:
        return choose(attempt.read(), COURSE)
    except Unreadable as problem:
        return Submission(None, problem.status, problem.reason)


def taken_in(path, ignore=()):
    """The download, and each student's last submission in it by key."""
    with open_download(path, ignore) as download:
        return download, {
            student.key: submission_of(attempt)
            for attempt in download.attempts
            for student in attempt.receipt.students
        }


def gradescope_metadata(submissions):
    """`submissions` maps folders to lists of (name, sid, email)."""
    text = "---\n"
    for folder, people in submissions.items():
        text += f"{folder}:\n  :submitters:\n"
        for name, sid, email in people:
            text += f"  - :name: {name}\n" + (f"    :sid: '{sid}'\n" if sid else "")
            text += f"    :email: {email}\n"
        text += (
            "  :created_at: 2031-03-04 12:00:00.000000000 -08:00\n  :score: 0.0\n"
            "  :results:\n    output: |+\n      submission_1:\n        :submitters: []\n\n"
            "  :history:\n  - :created_at: 2031-03-01 09:00:00.000000000 -08:00\n...\n"
        )
    return text


def blackboard_receipt(name, username):
    return f"Name: {name} ({username})\nAssignment: HW_1\nDate Submitted: Tuesday\n"
