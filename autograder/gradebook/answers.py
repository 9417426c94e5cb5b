"""Each student's written answers, and the digest by which a mark belongs to one.

The digest covers all that a marker is shown: the words, the pictures, the outputs and what was
written elsewhere. So a mark survives regrading, and stops counting when any of that changes.
"""

import hashlib
import posixpath
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from autograder.intake.answers import Place, find_answers
from autograder.intake.displays import Form, ReadFile, SavedNotebook, Shown
from autograder.intake.notebook import Unreadable
from autograder.model.course import Course
from autograder.model.storage import dump, load
from autograder.model.submission import Upload

# Running a cell again changes these: an object's address, and the id of a styled table.
_INCIDENTAL = re.compile(r"\b0x[0-9a-fA-F]{6,}|\bT_[0-9a-f]{5}")


@dataclass(frozen=True, slots=True)
class Origin:
    """The file that answers are read from, among all the files of its attempt."""

    path: str
    files: dict[str, str]  # as in `Attempt`
    parts: tuple[str, ...] = ()  # as in `Submission`

    def open(
        self, db: sqlite3.Connection, course: Course, course_file: ReadFile = lambda _: None
    ) -> SavedNotebook:
        """A picture that was not handed in may be one of the course's. Raises `Unreadable`."""

        def upload(path: str) -> Upload:
            return Upload(path, self.content(db, path))

        def beside(name: str) -> bytes | None:
            path = posixpath.normpath(posixpath.join(posixpath.dirname(self.path), name))
            return self.content(db, path) or course_file(name)

        if self.parts and course.notebooks:
            return SavedNotebook.joined(
                [upload(p) if p else None for p in self.parts], course, beside
            )
        return SavedNotebook.read(upload(self.path), beside)

    def content(self, db: sqlite3.Connection, path: str) -> bytes:
        query = "SELECT data FROM contents WHERE digest = ?"
        rows = db.execute(query, (self.files.get(path),)).fetchall()
        return rows[0][0] if rows else b""


def origin_of(db: sqlite3.Connection, key: str) -> Origin | None:
    rows = db.execute("SELECT origin FROM answers WHERE student = ?", (key,)).fetchall()
    return load(rows[0][0], Origin) if rows and rows[0][0] else None


def record_answers(db: sqlite3.Connection, key: str, origin: Origin | None, course: Course) -> None:
    """Store the answers of the attempt that counts, inside the caller's transaction.

    A corrected handout, or a newer Triage, may read the same file differently, although the student
    changed nothing. So the earlier file is read again, and an answer keeps its stored digest for as
    long as the two files agree on it.
    """
    earlier = origin_of(db, key)
    now = _read(db, origin, course)
    before = now if earlier == origin else _read(db, earlier, course)
    stored = db.execute("SELECT question, digest FROM answers WHERE student = ?", (key,)).fetchall()
    for question, digest in stored:
        if question not in before:
            continue
        todays = before[question]["digest"]
        if question in now and now[question]["digest"] == todays:
            now[question]["digest"] = digest
        else:  # so that these marks count again if the earlier answer comes back
            db.execute(
                "UPDATE marks SET digest = ? WHERE (student, question, digest) = (?, ?, ?)",
                (todays, key, question, digest),
            )
    if not now:
        db.execute("DELETE FROM answers WHERE student = ?", (key,))
    db.execute("UPDATE answers SET origin = ? WHERE student = ?", (dump(origin), key))
    db.executemany(
        """INSERT INTO answers
            (id, student, question, place, digest, notebook, text, elsewhere, origin, displays)
        VALUES (random() & 0xFFFFFFFFFFFFF, :student, :question,
            :place, :digest, :notebook, :text, :elsewhere, :origin, :displays)
        ON CONFLICT (student, question) DO UPDATE SET place = :place, digest = :digest,
            notebook = :notebook, text = :text, elsewhere = :elsewhere, displays = :displays""",
        [
            row | {"student": key, "question": question, "origin": dump(origin)}
            for question, row in now.items()
        ],
    )


def _read(
    db: sqlite3.Connection, origin: Origin | None, course: Course
) -> dict[str, dict[str, Any]]:
    with suppress(Unreadable):
        if origin and course.written:
            return dict(_rows(origin.open(db, course), course))
    return {}


def _rows(notebook: SavedNotebook, course: Course) -> Iterator[tuple[str, dict[str, Any]]]:
    sources = [cell.source for cell in notebook.cells]
    for question, answer in find_answers(notebook.cells, course).items():
        if answer.place in (Place.EMPTY, Place.LOST):  # the marker reads the whole notebook
            words, shown = sources, notebook.whole()
        else:
            words = answer.text.split()
            if answer.elsewhere:
                words += ["", *answer.elsewhere.split()]
            shown = notebook.shown((*answer.parts, *answer.other_parts))
        displays = list(dict.fromkeys(_displays(shown)))
        yield (
            question,
            {
                "place": answer.place.value,
                "digest": _digest([*words, *displays]),
                "notebook": _digest([*sources, *displays]),
                "text": answer.text,
                "elsewhere": answer.elsewhere,
                "displays": len(displays),
            },
        )


def _displays(cells: Iterable[Shown]) -> Iterator[str]:
    for cell in cells:
        yield from (picture for _, picture in cell.pictures)
        for output in cell.outputs:
            is_picture = output.form is Form.PICTURE
            yield output.content if is_picture else _INCIDENTAL.sub("", output.content)


def _digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]
