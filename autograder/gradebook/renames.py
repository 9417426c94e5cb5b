"""Make marks and overrides follow a written question that was renamed.

The evidence is the students' own notebooks: what was stored as their answer to one question is now
found as their answer to another. That also holds when questions are renumbered or swap names.
"""

from collections import Counter
from collections.abc import Collection
from functools import cache

from autograder.gradebook.book import AUTOMATIC, Gradebook
from autograder.intake.answers import Answer, Place, find_answers

SAMPLE = 9  # answers to each question

_COLUMNS = {
    "answers": "question",
    "marks": "question",
    "rubric_edits": "question",
    "overrides": "target",
}


def follow_questions(book: Gradebook) -> list[str]:
    """Call it before the notebooks are read for a changed course. Returns what to tell staff."""
    if not book.store.unread():
        return []
    with book.transaction():
        query = "SELECT DISTINCT question FROM answers ORDER BY question"
        stored = [name for (name,) in book.db.execute(query)]
        renamed = _renamed(book, stored)
        news = [_announce(book, old, new) for old, new in renamed.items()]
        gone = {*stored} - {*renamed} - {question.name for question in book.course.written}
        news += [_drop(book, name) for name in sorted(gone)]
        # By way of a name that no question has, since two questions may have swapped theirs.
        steps = [(old, f"\n{new}") for old, new in renamed.items()]
        for old, new in (*steps, *((f"\n{new}", new) for new in renamed.values())):
            for table, column in _COLUMNS.items():
                update = f"UPDATE OR REPLACE {table} SET {column} = ? WHERE {column} = ?"
                book.db.execute(update, (new, old))
    return news


def _renamed(book: Gradebook, stored: Collection[str]) -> dict[str, str]:
    @cache
    def answers_in(work: str) -> dict[str, Answer]:
        return find_answers(book.store.work(work).cells, book.course)

    renamed: dict[str, str] = {}
    for old in stored:
        rows = book.db.execute(
            """SELECT a.work, place, text FROM answers
            JOIN students s ON s.key = answers.student JOIN attempts a ON a.id = s.attempt
            WHERE question = ? AND a.edition != ? AND a.work NOT NULL AND place != ?
            ORDER BY text = '', answers.id LIMIT ?""",
            (old, book.store.reader_edition, Place.LOST.value, SAMPLE),
        ).fetchall()
        rows = [row for row in rows if row[2]] or rows  # all blank answers look alike
        votes = Counter[str]()
        for work, place, text in rows:
            same = [
                name
                for name, answer in answers_in(work).items()
                if (answer.place, answer.text.split()) == (place, text.split())
            ]
            unclaimed = same if len(same) == 1 and text else [n for n in same if n not in stored]
            if old not in same and len(unclaimed) == 1:
                votes[unclaimed[0]] += 1
        for new, count in votes.most_common(1):
            if 2 * count > len(rows):
                renamed[old] = new
    claims = Counter(renamed.values())
    return {old: new for old, new in renamed.items() if claims[new] == 1}


def _announce(book: Gradebook, old: str, new: str) -> str:
    text = f"The written question {old} is now {new}, and its marks and overrides follow"
    for key in _marked(book, old):
        book.note(key, text, AUTOMATIC)
    return f"{text}."


def _drop(book: Gradebook, name: str) -> str:
    marked = len(_marked(book, name))
    book.db.execute("DELETE FROM answers WHERE question = ?", (name,))
    return (
        f"The written question {name} has left the course. Its marks ({marked:,}) are kept, "
        "and count again if it returns."
    )


def _marked(book: Gradebook, name: str) -> list[str]:
    query = "SELECT student FROM marked_answers WHERE question = ? AND mark NOT NULL"
    return [key for (key,) in book.db.execute(query, (name,))]
