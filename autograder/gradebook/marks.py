"""Written answers and their marks.

A mark belongs to the text that the marker saw, through its digest. So it survives regrading, and
stops counting when the answer changes. Marks are only ever added: the latest one counts.
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from fractions import Fraction

from autograder.intake.answers import Answer, Place, find_answers
from autograder.model.course import Course, RubricItem, WrittenQuestion
from autograder.model.grade import Mark
from autograder.model.submission import Work

SCHEMA = """
CREATE TABLE answers (
    id INTEGER PRIMARY KEY,  -- random: it names the answer without its author, and shuffles
    student TEXT NOT NULL REFERENCES students (key) ON UPDATE CASCADE ON DELETE CASCADE,
    question TEXT NOT NULL,
    place TEXT NOT NULL,
    digest TEXT NOT NULL,
    notebook TEXT NOT NULL,  -- a digest of all the cells
    text TEXT NOT NULL,
    elsewhere TEXT NOT NULL,
    UNIQUE (student, question)
);
CREATE INDEX answers_by_question ON answers (question, id, student, place, digest, notebook);

CREATE TABLE marks (
    id INTEGER PRIMARY KEY,
    student TEXT NOT NULL REFERENCES students (key) ON UPDATE CASCADE,
    question TEXT NOT NULL,
    digest TEXT NOT NULL,
    items TEXT NOT NULL,  -- a JSON list of the ticked rubric keys
    points TEXT,  -- typed in; NULL means the sum of the items
    comment TEXT NOT NULL,
    marker TEXT NOT NULL,
    at TEXT NOT NULL,
    action INTEGER NOT NULL,  -- shared by marks that were saved, and are undone, together
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX marks_by_answer ON marks (student, question, digest, undone);

CREATE VIEW marked_answers AS
SELECT answers.*, marks.id AS mark, items, points, comment, marker, at
FROM answers LEFT JOIN marks ON marks.id = (
    SELECT max(id) FROM marks
    WHERE (student, question, digest, undone)
        = (answers.student, answers.question, answers.digest, 0)
);

CREATE TABLE rubric_changes (
    question TEXT NOT NULL,
    key TEXT NOT NULL,
    course_points TEXT NOT NULL,  -- the change lapses when the course no longer says this
    points TEXT NOT NULL,
    marker TEXT NOT NULL,
    at TEXT NOT NULL,
    PRIMARY KEY (question, key)
);

CREATE TABLE claims (
    seat TEXT PRIMARY KEY,  -- one browser: two markers may share a login
    marker TEXT NOT NULL,
    question TEXT NOT NULL,
    notebook TEXT NOT NULL,
    until REAL NOT NULL
);
"""


def record_answers(
    db: sqlite3.Connection, student_key: str, work: Work | None, course: Course
) -> None:
    """Store the answers of the attempt that counts, inside the caller's transaction."""
    if work is None or not course.written:
        db.execute("DELETE FROM answers WHERE student = ?", (student_key,))
        return
    notebook = _digest(cell.source for cell in work.cells)
    for question, answer in find_answers(work.cells, course).items():
        row = {
            "student": student_key,
            "question": question,
            "place": answer.place.value,
            "digest": _answer_digest(answer, notebook),
            "notebook": notebook,
            "text": answer.text,
            "elsewhere": answer.elsewhere,
        }
        # An edit to the handout can change what we extract, but not what the student wrote.
        db.execute(
            """INSERT INTO answers VALUES (
                random() & 0xFFFFFFFFFFFFF,
                :student, :question, :place, :digest, :notebook, :text, :elsewhere)
            ON CONFLICT (student, question) DO UPDATE SET
                digest = CASE WHEN place = :place AND (notebook = :notebook
                    OR (place = 'found' AND text = :text)) THEN digest ELSE :digest END,
                place = :place, notebook = :notebook, text = :text, elsewhere = :elsewhere""",
            row,
        )


def marks_of(db: sqlite3.Connection, student_key: str, course: Course) -> dict[str, Mark]:
    """The marks that count, by question."""
    rows = db.execute(
        """SELECT question, items, points, comment, marker, at FROM marked_answers
        WHERE student = ? AND mark IS NOT NULL""",
        (student_key,),
    ).fetchall()
    questions = {question.name: question for question in course.written}
    marks = {}
    for name, items, typed, comment, marker, at in rows:
        if name not in questions:
            continue
        question, keys = with_changes(db, questions[name]), json.loads(items)
        points = worth(question, keys, None if typed is None else Fraction(typed))
        if points is not None:
            ticked = tuple(item for item in question.rubric if item.key in keys)
            marks[name] = Mark(points, marker, datetime.fromisoformat(at), ticked, comment)
    return marks


def with_changes(db: sqlite3.Connection, question: WrittenQuestion) -> WrittenQuestion:
    """The question with the rubric points that markers have changed on the rubric page."""
    rows = db.execute(
        "SELECT key, course_points, points FROM rubric_changes WHERE question = ?", (question.name,)
    )
    changes = {(key, before): after for key, before, after in rows}
    if not changes:
        return question

    def changed(item: RubricItem) -> RubricItem:
        points = changes.get((item.key, str(item.points)), item.points)
        return replace(item, points=Fraction(points))

    return replace(question, rubric=tuple(map(changed, question.rubric)))


def worth(
    question: WrittenQuestion, keys: Sequence[str], typed: Fraction | None
) -> Fraction | None:
    """A mark's points; None when it is out of range or rests on an item that is gone."""
    points = typed
    if points is None:
        items = {item.key: item.points for item in question.rubric}
        if not items.keys() >= set(keys):
            return None
        points = sum((items[key] for key in set(keys)), Fraction(0))
    return points if 0 <= points <= question.points else None


def _answer_digest(answer: Answer, notebook: str) -> str:
    if answer.place in (Place.EMPTY, Place.LOST):
        return notebook  # the marker had to judge from the whole notebook
    return _digest(answer.text.split())


def _digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]
