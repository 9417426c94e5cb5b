"""The numbered list of what staff did and can undo. `undo.py` takes an action back."""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum

from autograder.intake.roster import Roster
from autograder.model.storage import load
from autograder.model.submission import Student


class Kind(StrEnum):
    """Each comment says what the action's `subject` holds."""

    DOWNLOAD = "download"  # a digest of all that it holds
    ROSTER = "roster"  # its students, as JSON
    CHOICE = "choice"
    ATTACHMENT = "attachment"
    ASSIGNMENT = "assignment"  # the stray's id
    DISMISSAL = "dismissal"  # the stray's id
    MARKS = "marks"  # the `action` that the imported marks share


@dataclass(frozen=True, slots=True)
class Action:
    id: int
    kind: Kind
    text: str
    by: str  # empty for a download or a roster
    at: datetime
    undone_by: str | None


class History:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def actions(self, key: str | None = None) -> list[Action]:
        """Newest first. With `key`, those that gave this student work and are not undone."""
        rows = self._db.execute(
            "SELECT id, kind, text, by, at, undone_by FROM actions WHERE ?1 IS NULL"
            " OR id IN (SELECT action FROM arrivals WHERE student = ?1) ORDER BY id DESC",
            (key,),
        )
        return [
            Action(number, Kind(kind), text, by, datetime.fromisoformat(at), undone_by)
            for number, kind, text, by, at, undone_by in rows
        ]

    def record(self, kind: Kind, text: str, by: str, subject: str = "", source: str = "") -> int:
        row = (kind, subject, source, text, by, datetime.now(UTC).isoformat())
        query = "INSERT INTO actions VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL)"
        return self._db.execute(query, row).lastrowid or 0

    def record_download(self, text: str, digest: str, source: str) -> int:
        """A download that is graded again keeps its number, so that one undo takes it all back."""
        query = "SELECT id FROM actions WHERE subject = ? AND source = ? AND undone_by IS NULL"
        if row := self._db.execute(query, (digest, source)).fetchone():
            now = datetime.now(UTC).isoformat()
            self._db.execute("UPDATE actions SET at = ? WHERE id = ?", (now, row[0]))
            return int(row[0])
        return self.record(Kind.DOWNLOAD, text, "", digest, source)

    def record_roster(self, students: Sequence[Student], source: str = "") -> None:
        roster = Roster(students)
        if source or not self.is_in_force(roster):
            text = f"A roster of {len(roster):,}{source and f', from {source}'}"
            self.record(Kind.ROSTER, text, "", roster.stored, source)

    def is_in_force(self, roster: Roster) -> bool:
        return self._is_latest(roster, "undone_by IS NULL")

    def is_latest_from_term(self, roster: Roster) -> bool:
        """Whether the term last gave this roster, even if staff have since set another."""
        return self._is_latest(roster, "source != ''")

    def _is_latest(self, roster: Roster, condition: str) -> bool:
        query = f"SELECT subject FROM actions WHERE kind = ? AND {condition} ORDER BY id DESC"
        row = self._db.execute(f"{query} LIMIT 1", (Kind.ROSTER,)).fetchone()
        return bool((row[0] if row else "[]") == roster.stored)

    def rosters(self) -> Iterator[tuple[Student, ...]]:
        """The roster in force, then those that it replaced."""
        query = "SELECT subject FROM actions WHERE kind = ? AND undone_by IS NULL ORDER BY id DESC"
        for (stored,) in self._db.execute(query, (Kind.ROSTER,)).fetchall():
            yield load(stored, tuple[Student, ...])
