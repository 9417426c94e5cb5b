"""Staff's decisions on doubts: making them, undoing them, and noticing an award that has lapsed.

A settlement is stored for one student, one cause and one version of their work. It changes no
stored score: `scoring` applies an award each time it works out a grade, so an undo is exact.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from autograder.errors import InputError
from autograder.gradebook.book import AUTOMATIC, Gradebook
from autograder.gradebook.causes import Affected, Cause, cause_id, find_cause
from autograder.gradebook.scoring import status_of
from autograder.model.finding import Credit
from autograder.model.grade import Decision, Settlement
from autograder.model.storage import dump, load
from autograder.model.submission import Status

AWARD_REASON = "The points were lost to a problem on our side."  # when staff give no reason
_UNCHANGED = "Nothing was changed."
_ROW = "(student, cause, basis) = (?, ?, ?)"


@dataclass(frozen=True, slots=True)
class Changed:
    cause: Cause  # as it was before
    students: list[Affected]


def settle(
    book: Gradebook,
    wanted: str,
    decision: Decision,
    *,
    by: str,
    reason: str = "",
    keys: Collection[str] = (),
) -> Changed:
    """Settle a cause for everyone who still waits on it, or else for the students in `keys`.

    Only naming a student replaces an earlier decision, so exceptions can be made first.
    """
    reason = reason.strip() or (AWARD_REASON if decision is Decision.AWARD else "")
    settlement = dump(Settlement(decision, reason, by, datetime.now(UTC)))
    verb = "Awarded full points on" if decision is Decision.AWARD else "Kept the score on"
    with book.transaction():
        cause = find_cause(book.causes(), wanted)
        students = _named(cause, keys) if keys else cause.open
        if not students:
            remedy = "To change the decision, undo it first."
            raise InputError(cause.id, "This cause is already settled for everyone.", remedy)
        for each in students:
            book.db.execute(
                "INSERT OR REPLACE INTO settlements VALUES (?, ?, ?, ?, 0)",
                (each.student.key, cause.text, each.doubt.basis, settlement),
            )
            text = f"{verb} {', '.join(each.doubt.questions)} for {_mention(cause.text)}"
            book.note(each.student.key, f"{text}: {reason}" if reason else text, by)
    return Changed(cause, students)


def undo(book: Gradebook, wanted: str, *, by: str, keys: Collection[str] = ()) -> Changed:
    """Open a cause again for everyone, or else for the students in `keys`."""
    with book.transaction():
        cause = find_cause(book.causes(), wanted)
        candidates = _named(cause, keys) if keys else cause.settled
        students = [each for each in candidates if not each.doubt.is_open]
        if not students:
            raise InputError(cause.id, "There is no settlement to undo.", _UNCHANGED)
        for each in students:
            row = (each.student.key, cause.text, each.doubt.basis)
            book.db.execute(f"DELETE FROM settlements WHERE {_ROW}", row)
            book.note(each.student.key, f"Undid the settlement of {_mention(cause.text)}", by)
    return Changed(cause, students)


def take_lapsed_awards(book: Gradebook) -> list[str]:
    """Log the awards that stopped applying since the last call, and return their students' keys.

    An award lapses when the student hands in other work, or a regrade no longer finds its cause.
    Their grade can fall then even though the score from the tests has not moved.
    """
    keys = []
    with book.transaction():
        query = "SELECT student, cause, basis, settlement, lapsed FROM settlements ORDER BY student"
        for key, cause, basis, stored, was_lapsed in book.db.execute(query).fetchall():
            if load(stored, Settlement).decision is not Decision.AWARD:
                continue
            facts = book.facts(key)
            if status_of(facts)[0] is not Status.GRADED:
                continue
            found = any(doubt.cause == cause for doubt in facts.doubts)
            lapsed = basis != facts.basis or not found
            if lapsed != bool(was_lapsed):
                update = f"UPDATE settlements SET lapsed = ? WHERE {_ROW}"
                book.db.execute(update, (lapsed, key, cause, basis))
                settled_again = found and cause in facts.settlements
                if lapsed and not settled_again:
                    book.note(key, f"The award for {_mention(cause)} no longer applies", AUTOMATIC)
                    keys.append(key)
        keys += _lapsed_credits(book)
    return list(dict.fromkeys(keys))


def _lapsed_credits(book: Gradebook) -> Iterator[str]:
    """Partial credit also ends with new work. The log shows which have been reported."""
    rows = book.db.execute(
        "SELECT c.student, question, credit FROM credits c JOIN students s ON s.key = c.student"
        " JOIN attempts a ON a.id = s.attempt WHERE a.work IS NOT basis ORDER BY c.student"
    )
    for key, question, stored in rows.fetchall():
        credit = load(stored, Credit)
        text = f"The credit on {question} from {credit.at:%Y-%m-%d} no longer applies"
        told = any(entry.text == text for entry in book.log(key))
        if credit.points and not told and question not in book.facts(key).credits:
            book.note(key, text, AUTOMATIC)
            yield key


def _named(cause: Cause, keys: Collection[str]) -> list[Affected]:
    by_key = {each.student.key: each for each in cause.affected}
    for key in keys:
        if key not in by_key:
            raise InputError(key, f"This student is not listed under cause {cause.id}.", _UNCHANGED)
    return [by_key[key] for key in dict.fromkeys(keys)]


def _mention(cause: str) -> str:
    return f"cause {cause_id(cause)} ({cause.removesuffix('.')})"
