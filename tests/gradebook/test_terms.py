"""Random terms of a TA's work on real downloads, checked after every step against `term_model`.

TRIAGE_TERMS sets how many terms are run. Each is decided by its seed alone.
"""

import csv
import os
import random
from dataclasses import replace
from datetime import timedelta
from fractions import Fraction
from itertools import count

import pytest

from autograder.commands import batch
from autograder.commands.export import Request, export
from autograder.errors import InputError
from autograder.gradebook import choices
from autograder.gradebook.history import Kind
from autograder.gradebook.marks_sheet import read_sheet, write_sheet
from autograder.gradebook.renames import follow_questions
from autograder.gradebook.undo import undo
from autograder.intake.download import open_download
from autograder.intake.roster import read_roster
from autograder.model.storage import show_points
from autograder.model.submission import Upload
from tests.gradebook.office import DUE, Office, Reader, notebook
from tests.gradebook.term_model import Event, Model, Work
from tests.intake.samples import blackboard_receipt, zipped

TERMS = int(os.environ.get("TRIAGE_TERMS", 12))
STEPS = 40
SYSTEMS = ("canvas", "blackboard", "gradescope")
IDS = {"ada": "4711", "bo": "4712", "cy": "4713"}


def saved(work):
    data = notebook(work.points, f"serial {work.serial}")
    return data.replace(b"To have twice as much.", work.answer.encode())


def sheet_of(students):
    rows = "".join(f"{who.title()} Li,{IDS[who]},s{IDS[who]},{who},A,70,\n" for who in students)
    return f"Student,ID,SIS User ID,SIS Login ID,Section,Midterm (8),Doubling (9)\n{rows}"


class Term:
    def __init__(self, seed, folder):
        self.random, self.folder = random.Random(seed), folder
        self.office, self.model = Office(folder), Model(SYSTEMS[seed % len(SYSTEMS)])
        self.numbers = count(1)
        self.handed_in = {who: [] for who in IDS}  # in the LMS, with the active one last
        self.downloads = []
        self.hours = -60

    def step(self):
        steps = {
            self.download: 5,
            self.old_download: 2,
            self.loose_file: 1,
            self.stray: 1,
            self.change_roster: 1,
            self.extend: 1,
            self.override: 2,
            self.mark: 4,
            self.choose: 2,
            self.change_tests: 1,
            self.rename_question: 1,
            self.undo: 4,
            self.export: 2,
        }
        (step,) = self.random.choices(list(steps), list(steps.values()))
        who = self.random.choice(list(IDS))
        with self.office.open() as self.book:
            self.book.db.execute("PRAGMA synchronous = OFF")
            print(step.__name__, who, step(who))
            self.check()

    def key(self, who):
        return {"canvas": IDS[who], "blackboard": who}.get(self.model.lms, f"{who}@example.edu")

    def row(self, who):
        rows = {
            key for name in (self.key(who), IDS[who]) for key in self.book.students.called(name)
        }
        assert len(rows) <= 1
        return next(iter(rows), None)

    def check(self):
        for who in IDS:
            running, row = self.model.counting(who), self.row(who)
            if row is None:
                assert not running and who not in (self.model.roster or ())
                assert all(student != who for student, _ in self.model.overrides)
                continue
            grade = self.book.student_grade(row)
            if len(running) < 2:
                assert (grade.total, grade.needs_a_person) == self.model.grade(who), grade.needs
            elif (who, "total") not in self.model.overrides:
                assert grade.needs_a_person
        for grade in self.book.student_grades():  # no row is left behind by an undo
            key = grade.student.key
            assert key in map(self.row, IDS) or (key.startswith("Untitled") and grade.receipt)

    def new_work(self, hours_late):
        answer = self.random.choice(["To have more.", "For the fun of it."])
        return Work(next(self.numbers), self.random.choice([0, 1, 3, 4]), answer, hours_late)

    def path(self, name):
        (self.folder / str(number := next(self.numbers))).mkdir()
        return self.folder / str(number) / name

    def grade(self, path, roster=None):
        with open_download(path) as download:
            intake = batch.take_in(self.book, download, path.as_uri(), roster)
        batch.grade(self.book, self.reader)
        return intake.action

    @property
    def reader(self):
        return Reader(harsh=self.model.harsh)

    def download(self, who):
        for student in sorted({who, self.random.choice(list(IDS))}):
            self.hours += 7
            theirs = self.handed_in[student]
            if self.model.lms == "gradescope" and theirs and self.random.random() < 0.25:
                theirs.append(self.random.choice(theirs))
            else:
                theirs.append(self.new_work(self.hours))
        works = {student: theirs[-1] for student, theirs in self.handed_in.items() if theirs}
        path = self.path("submissions.zip")
        path.write_bytes(zipped(self.files(works)))
        self.downloads.append((path, works))
        return self.old_download(who, -1) if self.random.random() < 0.8 else "not graded"

    def files(self, works):
        files, metadata = {}, ""
        for who, work in works.items():
            time = DUE + timedelta(hours=work.hours_late)
            if self.model.lms == "canvas":
                late = "LATE_" * (work.hours_late > 0)
                files[f"li{who}_{late}{IDS[who]}_{900 + work.serial}_hw.ipynb"] = saved(work)
            elif self.model.lms == "blackboard":
                stem = f"HW_{who}_attempt_{time:%Y-%m-%d-%H-%M-%S}"
                files[f"{stem}.txt"] = blackboard_receipt(f"{who.title()} Li", who)
                files[f"{stem}_hw.ipynb"] = saved(work)
            else:
                files[f"submission_{work.serial}/hw.ipynb"] = saved(work)
                metadata += (
                    f"submission_{work.serial}:\n  :submitters:\n  - :name: {who.title()} Li\n"
                    f"    :sid: s{IDS[who]}\n    :email: {self.key(who)}\n  :created_at: {time}\n"
                )
                files["submission_metadata.yml"] = metadata
        return files

    def old_download(self, who, which=None):
        if self.downloads:
            path, works = self.downloads[which] if which else self.random.choice(self.downloads)
            action = self.grade(path)
            self.model.events += [Event(action, each, "lms", works[each]) for each in works]
            return action, works

    def loose_file(self, who):
        work, path = self.new_work(None), self.path(f"{self.key(who)}.ipynb")
        path.write_bytes(saved(work))
        self.model.events.append(Event(self.grade(path), who, "loose", work))
        return self.model.events[-1]

    def stray(self, who):
        work = self.new_work(None)
        name = f"Untitled{work.serial}"
        (path := self.path(f"{name}.ipynb")).write_bytes(saved(work))
        self.model.events.append(Event(self.grade(path), name, "loose", work))
        if row := self.random.choice([self.row(who), None]):
            choices.assign(self.book, name, row, by="ta")
            self.model.events.append(Event(self.last_action, who, "staff", work))
        else:
            choices.dismiss(self.book, name, by="ta")
        self.model.events.append(Event(self.last_action, name, "staff", work, work))
        return self.model.events[-3:]

    @property
    def last_action(self):
        return self.book.history.actions()[0].id

    def change_roster(self, who):
        students = [each for each in IDS if each == who or self.random.random() < 0.8]
        if self.downloads and students != self.model.roster:
            (path := self.path("roster.csv")).write_text(sheet_of(students))
            download, works = self.downloads[-1]
            action = self.grade(download, read_roster(path))
            self.model.events += [Event(action, each, "lms", works[each]) for each in works]
            rosters = (each.id for each in self.book.history.actions() if each.kind is Kind.ROSTER)
            self.model.rosters.append((next(rosters), students))
            return self.model.rosters[-1], action, works

    def extend(self, who):
        if not (row := self.row(who)):
            return None
        if self.model.extensions.pop(who, None):
            return self.book.remove_extension(row, "ta")
        hours = self.model.extensions[who] = self.random.choice([12, 48])
        return self.book.extend(row, DUE + timedelta(hours=hours), "", "ta")

    def override(self, who):
        running, row = self.model.counting(who), self.row(who)
        if not row or len(running) > 1:
            return None
        targets = {"code": "double", "written": self.book.course.written[0].name}
        theirs = [target for student, target in self.model.overrides if student == who]
        if theirs and self.random.random() < 0.7:
            del self.model.overrides[who, theirs[0]]
            return self.book.remove_override(row, targets.get(theirs[0], theirs[0]), "ta")
        target, points = (
            self.random.choice([*targets, "total", "penalty"]),
            self.random.randint(0, 4),
        )
        self.book.override(row, targets.get(target, target), Fraction(points), "Because.", "ta")
        self.model.overrides[who, target] = points, running[0].serial if running else None
        return target, points

    def mark(self, who):
        if len(running := self.model.counting(who)) != 1:
            return None
        write_sheet(self.book, path := self.path("marks.csv"))
        with path.open(encoding="utf-8-sig", newline="") as file:
            header, *rows = csv.reader(file)
        (row,) = (row for row in rows if row[0] == self.row(who))
        row[header.index("points")] = points = self.random.randint(0, 6)
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        if action := read_sheet(self.book, path, "ta").action:
            self.model.marks.append((action, who, running[0].answer, points))
        return action, points

    def choose(self, who):
        if not (events := [event for event in self.model.events if event.student == who]):
            return None
        base, row = self.random.choice(events).work, self.row(who)
        attempts = self.book.store.attempts(row)
        attempt = next(a.id for a in attempts if self.graded_on(a) == saved(base))
        if self.random.random() < 0.5:
            work, keys = base, choices.choose(self.book, row, by="ta", attempt=attempt)
        else:
            work = self.new_work(base.hours_late)
            file = Upload("mended.ipynb", saved(work))
            keys = choices.attach(self.book, row, file, by="ta", attempt=attempt)
        batch.regrade(self.book, self.reader, keys)
        self.model.events.append(Event(self.last_action, who, "staff", work, base))
        return self.model.events[-1]

    def graded_on(self, attempt):
        return next(
            u.data for u in self.book.store.uploads(attempt) if attempt.prefer in ("", u.path)
        )

    def change_tests(self, who):
        self.office.change_tests()
        self.model.harsh = not self.model.harsh
        self.reopen()

    def rename_question(self, who):
        if len(self.model.counting(who)) != 1:
            return  # a new name is known by the answers, so there has to be one
        question = replace(self.office.course.written[0], name=f"why{next(self.numbers)}")
        self.office.course = replace(self.office.course, written=(question,))
        self.reopen()
        assert self.book.notices() == []

    def reopen(self):
        self.book.close()
        self.book = self.office.open()
        follow_questions(self.book)
        batch.grade(self.book, self.reader)

    def undo(self, who):
        actions = [each.id for each in self.book.history.actions() if each.undone_by is None]
        if not actions:
            return None
        action = self.random.choice(actions[: self.random.choice([1, 3, None])])
        if self.model.rests_on(action):
            with pytest.raises(InputError, match=r"Undo \d+ first"):
                undo(self.book, action, by="ta")
            return action, "refused"
        batch.regrade(self.book, self.reader, undo(self.book, action, by="ta"))
        self.model.undo(action)
        return action

    def export(self, who):
        (template := self.path("sheet.csv")).write_text(sheet_of(IDS))
        export(self.book, Request("canvas", template, file := template.with_name("up.csv")))
        rows = list(csv.DictReader(file.read_text().splitlines())) if file.exists() else []
        assert all("Midterm (8)" not in row for row in rows)
        written = {row["SIS Login ID"]: row["Doubling (9)"] for row in rows}
        for student in IDS:
            total, needs = self.model.grade(student)
            if len(self.model.counting(student)) < 2:
                assert written.get(student, "") == show_points(None if needs else total)
            elif (student, "total") not in self.model.overrides:
                assert student not in written


@pytest.mark.parametrize("seed", range(TERMS))
def test_no_sequence_of_staffs_work_changes_loses_or_misfiles_a_grade(seed, tmp_path):
    term = Term(seed, tmp_path)
    for _ in range(STEPS):
        term.step()
