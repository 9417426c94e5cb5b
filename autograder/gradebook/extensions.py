"""Whose deadline was moved, by `triage extend` or in the course's settings."""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from autograder.config import CONFIG_FILE, LatePolicy
from autograder.gradebook.database import state_of
from autograder.gradebook.students import Students
from autograder.intake.matching import resembles
from autograder.model.grade import Extension
from autograder.model.submission import Student


@dataclass(frozen=True, slots=True)
class Configured:
    deadlines: dict[str, datetime]  # by the student's key
    strays: tuple[str, ...]  # names that match nobody, or more than one student


class Extensions:
    def __init__(self, db: sqlite3.Connection, students: Students, policy: LatePolicy) -> None:
        self._db = db
        self._students = students
        self._named = sorted(policy.extensions.items(), key=lambda item: item[1].timestamp())
        self._known: tuple[object, Configured] = None, Configured({}, ())

    def own(self, key: str) -> Extension | None:
        query = "SELECT until FROM extensions WHERE student = ?"
        if row := self._db.execute(query, (key,)).fetchone():
            return Extension(datetime.fromisoformat(row[0]), "triage extend")
        until = self.configured().deadlines.get(key)
        return Extension(until, CONFIG_FILE) if until else None

    def in_force(self, key: str, group: Iterable[Student]) -> Extension | None:
        """A group hands in once, so the latest of its members' deadlines holds for them all."""
        others = {self._students.row_of(each.key) for each in group if each.key != key}
        found = filter(None, map(self.own, (key, *sorted(others))))
        return max(found, key=lambda extension: extension.until.timestamp(), default=None)

    def strays_like(self, student: Student) -> tuple[str, ...]:
        return tuple(name for name in self.configured().strays if resembles(name, student))

    def configured(self) -> Configured:
        """The settings' extensions, matched as `triage extend` matches a name."""
        if not self._named:
            return self._known[1]
        # Every grade asks, so the names are looked up again only after someone has written.
        state = state_of(self._db)
        if state != self._known[0]:
            found = [(name, self._students.called(name), time) for name, time in self._named]
            deadlines = {keys[0]: time for _, keys, time in found if len(keys) == 1}  # latest wins
            strays = tuple(name for name, keys, _ in found if len(keys) != 1)
            self._known = state, Configured(deadlines, strays)
        return self._known[1]
