"""The stored uploads, attempts and results."""

import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, tzinfo
from fractions import Fraction

from autograder import __version__
from autograder.gradebook.answers import Origin, record_answers
from autograder.gradebook.attempts import Arrival, Attempt, digest_of, latest, on_arrival, replay
from autograder.gradebook.database import transaction
from autograder.gradebook.points import points_in
from autograder.intake.several import choose_work
from autograder.model.course import Course
from autograder.model.finding import Findings
from autograder.model.result import Result
from autograder.model.storage import dump, load, total
from autograder.model.submission import Receipt, Submission, Upload, Work


class Store:
    def __init__(self, db: sqlite3.Connection, course: Course, zone: tzinfo | None) -> None:
        self._db = db
        self._course = course
        self._zone = zone
        # An edition names a version of the course and the grader. A result is current only under
        # the judge edition that made it. The reader edition also covers the handout, which decides
        # which file is the work and where its written answers are.
        self.judge_edition = f"{__version__}:{course.fingerprint}"
        written = [(q.name, q.first_cell, q.end_cell) for q in course.written]
        self.reader_edition = digest_of(dump((self.judge_edition, course.handout, written)))

    def attempts(self, key: str) -> list[Attempt]:
        rows = self._db.execute(
            "SELECT id, attempt FROM attempts WHERE student = ? ORDER BY id", (key,)
        )
        return [replace(load(attempt, Attempt), id=number) for number, attempt in rows]

    def counting(self, key: str) -> Attempt | None:
        attempts = self.attempts(key)
        return latest(attempts, self._zone)[-1] if attempts else None

    def uploads(self, attempt: Attempt) -> tuple[Upload, ...]:
        return tuple(Upload(path, self._content(digest)) for path, digest in attempt.files.items())

    def submission(self, attempt: Attempt) -> Submission:
        return attempt.refusal or choose_work(self.uploads(attempt), self._course, attempt.prefer)

    def work(self, digest: str) -> Work:
        return load(self._content(digest), Work)

    def keep(self, receipt: Receipt, uploads: Iterable[Upload], source: str = "") -> Attempt:
        """Store the files, once each, and describe them as an attempt for `hand_in`."""
        files = {upload.path: self._keep(upload.data) for upload in uploads}
        return Attempt(receipt, files, datetime.now(UTC), source)

    def hand_in(self, key: str, attempts: Sequence[Attempt], action: int | None = None) -> bool:
        """Record all of a student's attempts in one download, or the one that staff chose.

        False when the gradebook holds newer work of theirs, which still counts.
        """
        with transaction(self._db):
            known = self.attempts(key)
            (turn,) = self._db.execute("SELECT ifnull(max(turn), 0) + 1 FROM arrivals").fetchone()
            query = "SELECT 1 FROM arrivals WHERE student = ? AND action = ?"
            again = self._db.execute(query, (key, action)).fetchone() is not None
            arrival = Arrival(turn, action, tuple(attempts))
            merged = on_arrival(arrival, known, self._zone, again=again)
            if not again or any(attempt not in known for attempt in merged):
                row = (turn, action, key, dump(attempts))
                self._db.execute("INSERT INTO arrivals VALUES (?, ?, ?, ?, 0)", row)
            arrived = [each.id if each in known else self._save(key, each) for each in merged]
            self.read_latest(key)
            counting = latest(self.attempts(key), self._zone) if known or merged[1:] else []
        return not counting or any(each.id in arrived or each.by for each in counting)

    def take_back(self, key: str, action: int) -> None:
        """Leave the student's attempts as they would be without this action. See `replay`."""
        self._db.execute("DELETE FROM arrivals WHERE student = ? AND action = ?", (key, action))
        query = "SELECT turn, action, attempts, migrated FROM arrivals WHERE student = ?"
        arrivals = [
            Arrival(turn, other, load(attempts, tuple[Attempt, ...]), migrated)
            for turn, other, attempts, migrated in self._db.execute(
                f"{query} ORDER BY turn", (key,)
            )
        ]
        # An attempt keeps its row, which holds what it was read as when staff decided on it.
        rows = {(each.stored, each.digest): each.id for each in self.attempts(key)}
        kept = {
            self._save(key, replace(each, id=rows.pop((each.stored, each.digest), 0)))
            for each in replay(arrivals, self._zone)
        }
        gone = [(each.id,) for each in self.attempts(key) if each.id not in kept]
        self._db.executemany("DELETE FROM attempts WHERE id = ?", gone)
        self._db.execute("UPDATE students SET attempt = NULL, tied = 0 WHERE key = ?", (key,))
        if kept:
            self.read_latest(key)
        else:
            record_answers(self._db, key, None, self._course)

    def read_latest(self, key: str) -> Attempt:
        """Decide which attempt counts, and read its files unless this edition already has."""
        *rivals, attempt = latest(self.attempts(key), self._zone)
        state = self._db.execute(
            "SELECT s.attempt, s.tied, a.edition FROM students s"
            " LEFT JOIN attempts a ON a.id = s.attempt WHERE s.key = ?",
            (key,),
        ).fetchone()
        if tuple(state) == (attempt.id, bool(rivals), self.reader_edition):
            return attempt
        submission = self._read(key, attempt)
        for earlier in self._decided_on_in_another_edition(key):
            self._read(key, earlier)
        self._db.execute(
            "UPDATE students SET attempt = ?, tied = ? WHERE key = ?",
            (attempt.id, bool(rivals), key),
        )
        is_read = submission.work and not rivals
        origin = Origin(submission.chosen, attempt.files, submission.parts) if is_read else None
        record_answers(self._db, key, origin, self._course)
        return attempt

    def unread(self) -> list[str]:
        """Students whose attempt was last read for another edition of the course."""
        rows = self._db.execute(
            "SELECT s.key FROM students s JOIN attempts a ON a.id = s.attempt WHERE a.edition != ?",
            (self.reader_edition,),
        )
        return [key for (key,) in rows]

    def ungraded(self, key: str | None = None) -> dict[str, list[str]]:
        """The students' keys for each piece of work that counts and still needs to be judged."""
        whose = "?1 IS NULL" if key is None else "s.key = ?1"
        rows = self._db.execute(
            "SELECT a.work, s.key FROM students s JOIN attempts a ON a.id = s.attempt"
            f" WHERE a.work NOT NULL AND NOT s.tied AND {whose} AND NOT EXISTS"
            " (SELECT 1 FROM results WHERE work = a.work AND edition = ?2 AND failure = '')",
            (key, self.judge_edition),
        ).fetchall()
        owners: dict[str, list[str]] = {}
        for work, owner in rows:
            owners.setdefault(work, []).append(owner)
        return owners

    def is_graded(self, work: str) -> bool:
        row = self._db.execute(
            "SELECT 1 FROM results WHERE work = ? AND edition = ? AND failure = ''",
            (work, self.judge_edition),
        )
        return row.fetchone() is not None

    def result(self, work: str | None) -> Result | None:
        return load(stored, Result) if (stored := self._result(work)) else None

    def points(self, work: str | None) -> dict[str, Fraction]:
        """What the tests gave each question. This is several times as fast as `result`."""
        return points_in(stored) if (stored := self._result(work)) else {}

    def findings(self, work: str | None) -> dict[str, Findings]:
        query = "SELECT question, findings FROM findings WHERE work = ? AND edition = ?"
        rows = self._db.execute(query, (work, self.judge_edition))
        return {question: load(findings, Findings) for question, findings in rows}

    def record(self, work: str, result: Result) -> None:
        """Store a result. It replaces a grader failure, but never a result from another run."""
        stored = dump(result)
        earned = None if result.staff_failure else str(total(points_in(stored).values()))
        doubts = dump(result.staff_doubts).decode() if result.staff_doubts else ""
        self._db.execute(
            "INSERT INTO results VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (work, edition)"
            " DO UPDATE SET failure = ?3, doubts = ?4, earned = ?5, result = ?6"
            " WHERE failure != ''",
            (work, self.judge_edition, result.staff_failure, doubts, earned, stored),
        )

    def _result(self, work: str | None) -> bytes:
        query = "SELECT result FROM results WHERE work = ? AND edition = ?"
        row = self._db.execute(query, (work, self.judge_edition)).fetchone()
        return row[0] if row else b""

    def _read(self, key: str, attempt: Attempt) -> Submission:
        """Find the work among an attempt's files, and store it under this edition.

        A new edition may read the same file into a `Work` with another digest. The student changed
        nothing, so the decisions that staff made on the old digest move to the new one.
        """
        query = "SELECT submission, work FROM attempts WHERE id = ?"
        stored, old_work = self._db.execute(query, (attempt.id,)).fetchone()
        submission = self.submission(attempt)
        work = self._keep(dump(submission.work)) if submission.work else None
        self._db.execute(
            "UPDATE attempts SET edition = ?, submission = ?, work = ? WHERE id = ?",
            (self.reader_edition, dump(replace(submission, work=None)), work, attempt.id),
        )
        moved = work and old_work and work != old_work
        if moved and load(stored, Submission).chosen == submission.chosen:
            for table in ("overrides", "settlements", "credits"):
                self._db.execute(
                    f"UPDATE OR REPLACE {table} SET basis = ? WHERE student = ? AND basis = ?",
                    (work, key, old_work),
                )
        return submission

    def _decided_on_in_another_edition(self, key: str) -> list[Attempt]:
        """Earlier attempts that a decision rests on. The same work may be handed in again."""
        rows = self._db.execute(
            "SELECT id, attempt FROM attempts WHERE student = ?1 AND edition != ?2 AND work IN ("
            " SELECT basis FROM overrides WHERE student = ?1"
            " UNION SELECT basis FROM credits WHERE student = ?1"
            " UNION SELECT basis FROM settlements WHERE student = ?1) ORDER BY id DESC",
            (key, self.reader_edition),
        )
        return [replace(load(attempt, Attempt), id=number) for number, attempt in rows]

    def _save(self, key: str, attempt: Attempt) -> int | None:
        saved = self._db.execute(
            "INSERT INTO attempts (id, student, turn, attempt) VALUES (?1, ?2, ?3, ?4)"
            " ON CONFLICT (id) DO UPDATE SET turn = ?3, attempt = ?4",
            (attempt.id or None, key, attempt.turn, dump(attempt)),
        )
        return attempt.id or saved.lastrowid

    def _keep(self, data: bytes) -> str:
        digest = digest_of(data)
        self._db.execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", (digest, data))
        return digest

    def _content(self, digest: str) -> bytes:
        query = "SELECT data FROM contents WHERE digest = ?"
        data: bytes = self._db.execute(query, (digest,)).fetchone()[0]
        return data
