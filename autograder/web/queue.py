"""Which answers are left to mark, and who is looking at which."""

import time
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import chain
from typing import NamedTuple

from autograder.gradebook import Gradebook
from autograder.gradebook.marks_entry import Judgement, Written
from autograder.gradebook.rubric import Rubric
from autograder.gradebook.scoring import TOTAL
from autograder.intake.answers import Place

CLAIM_SECONDS = 15 * 60  # then a closed tab no longer keeps an answer from others

_NAMES = "SELECT key, json_extract(CAST(student AS TEXT), '$.name') FROM students"


class Slot(NamedTuple):
    id: int
    student: str
    notebook: str
    untouched: bool
    items: tuple[str, ...]
    points: Fraction | None  # None while it has no mark that counts


@dataclass(frozen=True, slots=True)
class Queue:
    question: Rubric
    slots: list[Slot]

    @classmethod
    def of(cls, book: Gradebook, question: Rubric, *, by_name: bool = False) -> Queue:
        @cache  # a class has few different marks
        def mark(items: str | None, typed: str | None) -> tuple[tuple[str, ...], Fraction | None]:
            if items is None:
                return (), None
            judgement = Judgement.stored(items, typed)
            return judgement.items if typed is None else (), judgement.worth(question)

        rows = book.db.execute(
            """SELECT id, student, notebook, place = ?1, items, points FROM marked_answers
            WHERE question = ?2 AND (mark NOT NULL  -- an override leaves nothing to mark
                OR student NOT IN (SELECT student FROM overrides WHERE target IN (?2, ?3)))
            ORDER BY id""",
            (Place.UNTOUCHED.value, question.name, TOTAL),
        ).fetchall()
        slots = [Slot._make(row[:4] + mark(*row[4:])) for row in rows]
        if by_name:
            names = dict(book.db.execute(_NAMES))
            slots.sort(key=lambda slot: (names[slot.student] or slot.student).casefold())
        return cls(question, slots)

    @property
    def marked(self) -> list[Slot]:
        return [slot for slot in self.slots if slot.points is not None]

    @property
    def to_read(self) -> list[Slot]:
        return [slot for slot in self.slots if slot.points is None and not slot.untouched]

    @property
    def untouched(self) -> list[Slot]:
        return [slot for slot in self.slots if slot.points is None and slot.untouched]

    @property
    def mean(self) -> float | None:
        points = [float(slot.points) for slot in self.slots if slot.points is not None]
        return sum(points) / len(points) if points else None

    def following(self, after: int | None) -> list[Slot]:
        """The answers left to read, starting after `after` and wrapping round to the first."""
        start = next((at + 1 for at, slot in enumerate(self.slots) if slot.id == after), 0)
        return Queue(self.question, self.slots[start:] + self.slots[:start]).to_read


class Claims:
    """Records which answer each browser has open. Use it inside a transaction.

    A `seat` is one browser's random id, since two markers may share a name. It holds one answer.
    """

    def __init__(self, book: Gradebook, seat: str, marker: str) -> None:
        self._db = book.db
        self._seat = seat
        self._marker = marker

    def others(self, question: str) -> dict[str, str]:
        """The other markers, by the notebook that each has open."""
        query = "SELECT notebook, marker FROM claims WHERE question = ? AND seat != ? AND until > ?"
        return dict(self._db.execute(query, (question, self._seat, time.time())))

    def next(self, queue: Queue, after: int | None) -> int | None:
        """What is held under the marker's own name comes last: it may be from before a restart."""
        name = queue.question.name
        taken, waiting = self.others(name), queue.following(after)
        free = (slot for slot in waiting if slot.notebook not in taken)
        own = (slot for slot in waiting if taken.get(slot.notebook) == self._marker)
        if slot := next(chain(free, own), None):
            self._take(name, slot.notebook)
            return slot.id
        self.release()
        return None

    def open(self, written: Written) -> str:
        """Claim this answer. If another marker has it open, return their name instead."""
        holder = self.others(written.question).get(written.notebook, self._marker)
        if holder != self._marker:
            return holder
        self._take(written.question, written.notebook)
        return ""

    def release(self) -> None:
        self._db.execute("DELETE FROM claims WHERE seat = ?", (self._seat,))

    def _take(self, question: str, notebook: str) -> None:
        self._db.execute(  # no write, and so no wait for the disk, for a claim that was just made
            """INSERT INTO claims VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE
            SET marker = ?2, question = ?3, notebook = ?4, until = ?5
            WHERE (question, notebook) != (?3, ?4) OR until < ?5 - 10""",
            (self._seat, self._marker, question, notebook, time.time() + CLAIM_SECONDS),
        )
