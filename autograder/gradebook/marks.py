"""The tables for marking, and the marks that count.

A mark belongs to the answer that the marker saw, through the digest that `answers.py` gives it.
Marks are only ever added: the latest one counts.
"""

import json
import sqlite3
from datetime import datetime
from fractions import Fraction
from functools import lru_cache

from autograder.gradebook.rubric import Rubric
from autograder.model.grade import Mark

SCHEMA = """
CREATE TABLE answers (
    id INTEGER PRIMARY KEY,  -- random: it names the answer without its author, and shuffles
    student TEXT NOT NULL REFERENCES students (key) ON UPDATE CASCADE ON DELETE CASCADE,
    question TEXT NOT NULL,
    place TEXT NOT NULL,
    digest TEXT NOT NULL,
    notebook TEXT NOT NULL,  -- a digest of all the cells, and of this answer's displays
    text TEXT NOT NULL,
    elsewhere TEXT NOT NULL,
    origin BLOB,
    displays INTEGER NOT NULL DEFAULT 0,  -- how many pictures and outputs go with the text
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

CREATE TABLE rubric_edits (
    question TEXT NOT NULL,
    key TEXT NOT NULL,
    field TEXT NOT NULL,
    was TEXT NOT NULL,  -- the edit lapses when the course no longer says this
    value TEXT NOT NULL,
    marker TEXT NOT NULL,
    at TEXT NOT NULL,
    PRIMARY KEY (question, key, field)
);

CREATE TABLE claims (
    seat TEXT PRIMARY KEY,  -- one browser: two markers may share a login
    marker TEXT NOT NULL,
    question TEXT NOT NULL,
    notebook TEXT NOT NULL,
    until REAL NOT NULL
);
"""

_points = lru_cache(maxsize=1024)(Fraction)  # parsing one is slow, and a class has few


def marks_of(
    db: sqlite3.Connection, student_key: str, rubrics: dict[str, Rubric]
) -> dict[str, Mark]:
    """The marks that count, by question."""
    rows = db.execute(
        """SELECT question, items, points, comment, marker, at FROM marked_answers
        WHERE student = ? AND mark IS NOT NULL""",
        (student_key,),
    ).fetchall()
    marks = {}
    for name, items, typed, comment, marker, at in rows:
        if name in rubrics and (points := worth(rubrics[name], items, typed)) is not None:
            # Typed points replace the items.
            ticked = rubrics[name].ticked(json.loads(items)) if typed is None else ()
            marks[name] = Mark(points, marker, datetime.fromisoformat(at), ticked, comment)
    return marks


def worth(rubric: Rubric, items: str | None, typed: str | None) -> Fraction | None:
    """The points of a row of `marked_answers`. None if it has no mark that counts."""
    if typed is not None:
        return rubric.worth((), _points(typed))
    return None if items is None else rubric.worth(json.loads(items), None)
