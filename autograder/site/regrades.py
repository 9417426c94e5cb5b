"""Students' requests to look at one question again, and the staff's answers."""

import time
from dataclasses import dataclass
from datetime import datetime

from autograder.errors import InputError
from autograder.site.database import Database, moment

LONGEST_TEXT = 4_000
MOST_REQUESTS = 3  # by one student about one question


@dataclass(frozen=True, slots=True)
class Regrade:
    number: int
    assignment: str
    student: str
    question: str
    reason: str
    at: datetime
    answer: str  # empty while it waits
    by: str


def check_text(text: str, what: str) -> None:
    if not 0 < len(text) <= LONGEST_TEXT:
        problem = f"{what} must have from 1 to {LONGEST_TEXT:,} characters."
        raise InputError(what, problem, "Nothing was sent.")


class Regrades:
    def __init__(self, db: Database) -> None:
        self._db = db

    def ask(self, assignment: str, student: str, question: str, reason: str) -> None:
        check_text(reason, "The reason")
        with self._db.transaction():
            earlier = [r for r in self.of_student(student, assignment) if r.question == question]
            if any(not each.answer for each in earlier):
                problem = f"Your request about {question} is still waiting for an answer."
                raise InputError(question, problem, "This one was not sent.")
            if len(earlier) >= MOST_REQUESTS:
                problem = f"You have asked about {question} {MOST_REQUESTS} times."
                raise InputError(question, problem, "Please speak to the course staff.")
            row = assignment, student, question, reason, time.time()
            self._db.execute("INSERT INTO regrades VALUES (NULL, ?, ?, ?, ?, ?, '', '')", *row)

    def answer(self, regrade: Regrade, text: str, by: str) -> None:
        query = "UPDATE regrades SET answer = ?, by = ? WHERE number = ?"
        self._db.execute(query, text, by, regrade.number)

    def find(self, number: int, assignment: str) -> Regrade | None:
        return next(iter(self._where("number = ? AND assignment = ?", number, assignment)), None)

    def of_student(self, student: str, assignment: str) -> list[Regrade]:
        return self._where("student = ? AND assignment = ?", student, assignment)

    def waiting(self, assignment: str) -> list[Regrade]:
        return self._where("answer = '' AND assignment = ?", assignment)

    def _where(self, condition: str, *values: object) -> list[Regrade]:
        query = f"SELECT * FROM regrades WHERE {condition} ORDER BY number"
        return [
            Regrade(number, assignment, student, question, reason, moment(at), answer, by)
            for number, assignment, student, question, reason, at, answer, by in self._db.execute(
                query, *values
            )
        ]
