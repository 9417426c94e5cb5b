"""A real gradebook and real intake, with an executor that reads the score off the notebook."""

import io
import json
import re
from dataclasses import dataclass, field, replace
from datetime import datetime
from fractions import Fraction
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

from autograder.commands import batch
from autograder.config import LatePolicy
from autograder.gradebook import Gradebook, choices
from autograder.gradebook.undo import undo
from autograder.intake.download import Attempt, Download, open_download
from autograder.intake.entries import FileEntry
from autograder.model.course import Course
from autograder.model.result import CodeError, Doubt, Result
from autograder.model.submission import Receipt, Student
from tests.publish.classroom import COURSE, result

ZONE = ZoneInfo("America/New_York")
DUE = datetime(2031, 3, 4, 17, tzinfo=ZONE)
POLICY = LatePolicy(timezone=ZONE, due=DUE, penalty_per_day=Fraction(1, 10))


def notebook(points=4, remark=""):
    """It earns 0, 1, 3 or 4 points."""
    sources = [
        ("code", f"def double(x):\n    return 2 * x  # earns {points} {remark}"),
        ("markdown", "Why double anything?"),
        ("markdown", "To have twice as much."),
    ]
    cells = [{"cell_type": kind, "source": source} for kind, source in sources]
    return json.dumps({"nbformat": 4, "cells": cells}).encode()


def doubtful(*causes, remark=""):
    """A notebook that earns 1 point, with a doubt about `double` for each cause."""
    return notebook(1, "".join(f"doubt: {cause};" for cause in causes) + remark)


def in_doubt(judged, *causes):
    where = CodeError("ImportError: no", 1, 2, "import absent")
    return replace(
        judged,
        questions=tuple(replace(question, in_doubt=True) for question in judged.questions),
        staff_doubts=tuple(Doubt("double", cause, where) for cause in causes),
    )


def attempt(who, data, time=None, *, late=False, origin=None):
    """`who` is a key, a Student or a list of them; `data` is a notebook or files by name."""
    group = who if isinstance(who, list) else [who]
    students = tuple(Student(each) if isinstance(each, str) else each for each in group)
    files = data if isinstance(data, dict) else {COURSE.notebook: data}
    entries = tuple(FileEntry(name, len(x), partial(io.BytesIO, x)) for name, x in files.items())
    return Attempt(Receipt(students, origin or students[0].key, time, late), entries)


@dataclass
class Reader:
    """An executor."""

    failing: bool = False
    harsh: bool = False
    mended: bool = False  # staff have fixed whatever caused the doubts
    starts: int = 0
    tasks: list = field(default_factory=list)

    def __enter__(self):
        self.starts += 1

    def __exit__(self, *error):
        pass

    def map(self, tasks):
        for key, task in tasks:
            self.tasks.append(task)
            points = int(re.search(r"earns (\d)", task.work.cells[0].source)[1])
            judged = result(public=points in (1, 4), hidden=points >= 3 and not self.harsh)
            if causes := re.findall(r"doubt: ([^;]+);", task.work.cells[0].source):
                judged = judged if self.mended else in_doubt(judged, *causes)
            yield key, Result(staff_failure="A worker died.") if self.failing else judged


@dataclass
class Office:
    folder: Path
    course: Course = COURSE
    policy: LatePolicy = POLICY

    def open(self):
        return Gradebook.open(self.folder / "results", self.course, self.policy, create=True)

    def run(self, *attempts, source="download", roster=None, executor=None):
        return self._run(Download("test", attempts), source, roster, executor)

    def run_folder(self, folder, roster=None):
        with open_download(folder) as download:
            return self._run(download, str(folder), roster, None)

    def _run(self, download, source, roster, executor):
        with self.open() as book:
            intake = batch.take_in(book, download, source, roster)
            batch.grade(book, executor or Reader())
            return intake

    def choose(self, key, executor=None, attach=None, **choice):
        with self.open() as book:
            if attach:
                keys = choices.attach(book, key, attach, by="ta", **choice)
            else:
                keys = choices.choose(book, key, by="ta", **choice)
            batch.regrade(book, executor or Reader(), keys)
        return keys

    def undo(self, number=None):
        """By default, the last action that is not undone."""
        with self.open() as book:
            last = next(each.id for each in book.history.actions() if each.undone_by is None)
            batch.regrade(book, Reader(), undo(book, number or last, by="ta"))

    def change_tests(self):
        self.course = replace(self.course, fingerprint=self.course.fingerprint + "+")

    def student_grade(self, key):
        with self.open() as book:
            return book.student_grade(key)

    def scores(self):
        with self.open() as book:
            return {each.student.key: each.autograded for each in book.student_grades()}
