"""Take back any action in the history, leaving the gradebook as if it had never been taken.

Results, marks and overrides stay stored. Each belongs to the work that it was made on, so it stops
counting, or asks for a person, when that work goes.
"""

from autograder.errors import InputError
from autograder.gradebook.attempts import BaseMissing
from autograder.gradebook.book import Gradebook
from autograder.gradebook.enrol import enrol, forget_senders
from autograder.gradebook.history import Kind
from autograder.gradebook.marks_entry import Marks


def undo(book: Gradebook, number: int, *, by: str) -> list[str]:
    """Returns the keys of the students whose work or marks it touched."""
    with book.transaction():
        action = next((each for each in book.history.actions() if each.id == number), None)
        if action is None or action.undone_by is not None:
            problem = "This is already undone." if action else "There is no such action."
            raise InputError(str(number), problem, "`triage undo` lists them.")
        book.db.execute("UPDATE actions SET undone_by = ? WHERE id = ?", (by, number))
        keys = _marks(book, number) if action.kind is Kind.MARKS else _work(book, number)
        for key in keys:
            book.note(key, f"Undid {number}: {action.text}", by)
        if action.kind is Kind.DOWNLOAD:
            # A run that was stopped may have enrolled students whose work it never stored.
            workless = book.db.execute("SELECT key FROM students WHERE attempt IS NULL")
            forget_senders(book, {*keys, *(key for (key,) in workless)})
        if action.kind is not Kind.MARKS:
            enrol(book)
    return keys


def _marks(book: Gradebook, number: int) -> list[str]:
    (saved,) = book.db.execute("SELECT subject FROM actions WHERE id = ?", (number,)).fetchone()
    Marks(book).undo(int(saved))
    query = "SELECT DISTINCT student FROM marks WHERE action = ? ORDER BY student"
    return [key for (key,) in book.db.execute(query, (int(saved),))]


def _work(book: Gradebook, number: int) -> list[str]:
    query = "SELECT DISTINCT student FROM arrivals WHERE action = ? ORDER BY student"
    keys = [key for (key,) in book.db.execute(query, (number,))]
    for key in keys:
        try:
            book.store.take_back(key, number)
        except BaseMissing as missing:
            problem = f"Staff have since decided on the work that it brought for {key}."
            raise InputError(str(number), problem, f"Undo {missing.action} first.") from missing
    return keys
