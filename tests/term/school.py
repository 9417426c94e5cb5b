"""A term's real files and gradebooks, with the stand-in course and executor of `Office`."""

from dataclasses import replace
from datetime import timedelta

from autograder.config import load_config
from autograder.config.term import load_term
from autograder.gradebook.slip_days import balance
from tests.gradebook.office import Office, attempt, notebook
from tests.publish.classroom import COURSE
from tests.support import write

ROSTER = "id,name,email\n1001,Ada Quill,ada@example.edu\n1002,Bo Reed,bo@example.edu\n"
HEAD = "title: Spring\ntimezone: America/New_York\nroster: roster.csv\n"


class School:
    """Three assignments, due a week apart and listed out of order. A late day costs 10%."""

    def __init__(self, root):
        self.root = root
        write(root, {"roster.csv": ROSTER})
        self.set_term()
        for name, day in (("hw1", 4), ("hw2", 11), ("hw3", 18)):
            self.set_course(name, f"due: 2031-02-{day:02} 17:00, penalty_per_day: 10%")

    def set_term(self, slip_days=3, assignments="[hw3, hw1, hw2]"):
        text = f"{HEAD}slip_days: {slip_days}\nassignments: {assignments}\n"
        write(self.root, {"term.yaml": text})

    def set_course(self, name, late):
        settings = f"name: {name}\nmaster: m.ipynb\nseed: 1\nlate: {{{late}}}\n"
        write(self.root / name, {"grading_config.yaml": settings, "m.ipynb": "{}"})

    def office(self, name):
        course = replace(COURSE, name=name, title=name, written=())
        return Office(self.root / name, course, load_config(self.root / name).late)

    def hand_in(self, name, who, days_late, **options):
        """Work that earns all of the 4 points."""
        office = self.office(name)
        time = office.policy.due + timedelta(days=days_late, hours=-1)
        office.run(attempt(who, notebook(), time), **options)

    def outcome(self, name, key="1001"):
        """The slip days spent, and the penalty in percent."""
        grade = self.office(name).student_grade(key)
        return grade.slip_days, grade.late_share * 100

    def left(self, member="1001"):
        return balance(load_term(self.root), member).left
