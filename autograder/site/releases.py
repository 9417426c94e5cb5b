"""Whether students may see an assignment's grades, and who decided so."""

import time
from dataclasses import dataclass
from datetime import datetime

from autograder.site.database import Database, moment


@dataclass(frozen=True, slots=True)
class Release:
    released: bool  # False when one was taken back
    by: str
    at: datetime


class Releases:
    def __init__(self, db: Database) -> None:
        self._db = db

    def history(self, assignment: str) -> list[Release]:
        query = "SELECT released, by, at FROM releases WHERE assignment = ? ORDER BY number"
        rows = self._db.execute(query, assignment)
        return [Release(bool(released), by, moment(at)) for released, by, at in rows]

    def is_released(self, assignment: str) -> bool:
        return any(last.released for last in self.history(assignment)[-1:])

    def set(self, assignment: str, released: bool, by: str) -> None:
        with self._db.transaction():
            if self.is_released(assignment) != released:
                query = "INSERT INTO releases VALUES (NULL, ?, ?, ?, ?)"
                self._db.execute(query, assignment, released, by, time.time())
