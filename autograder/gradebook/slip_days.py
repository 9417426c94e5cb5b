"""Slip days, counted across a term's gradebooks.

No count is stored. Each is worked out from the hand-ins, assignment by assignment in order of due
date, so an extension or an undone download gives days back, and the order of grading is irrelevant.
"""

from contextlib import closing
from dataclasses import dataclass

from autograder.config.term import Assignment, Term, load_term
from autograder.gradebook import database
from autograder.gradebook.extensions import Extensions
from autograder.gradebook.facts import FactReader
from autograder.gradebook.members import Members
from autograder.gradebook.policy import Lateness, with_slip_days
from autograder.gradebook.scoring import lateness_of
from autograder.gradebook.students import Students


@dataclass(frozen=True, slots=True)
class Balance:
    total: int
    spent: dict[str, int]  # by assignment, for those that took any

    @property
    def left(self) -> int:
        return self.total - sum(self.spent.values())


def balance(term: Term, member: str) -> Balance:
    """What the person with this key on the roster has spent, in the whole term."""
    with closing(Ledger(term)) as ledger:
        return ledger.balance(member)


class _HandIns:
    """Reads how late one assignment's work is. That needs no build of its course."""

    def __init__(self, assignment: Assignment) -> None:
        self._policy = assignment.late
        self.db = database.connect(assignment.results, assignment.name, create=False)
        self._members = Members(self.db, self._policy)
        extensions = Extensions(self.db, Students(self.db), self._policy)
        self._reader = FactReader(self.db, "", extensions)

    def lateness(self, member: str) -> tuple[Lateness, tuple[str, ...]]:
        """Before slip days, with everyone who shares the hand-in if it is late."""
        with database.transaction(self.db, write=False):
            key = self._members.row_of(member)
            late = lateness_of(self._reader.read(key), self._policy) if key else Lateness()
            return late, self._members.on_roster(key) if key and late.days else ()


class Ledger:
    """Close it after use, and make one for each thread."""

    def __init__(self, term: Term) -> None:
        self._total = term.slip_days
        # A term that was loaded from one course folder holds only that assignment.
        whole = load_term(term.root).assignments if term.slip_days else ()
        dated = [(each.late.due.timestamp(), each) for each in whole if each.late.due]
        self.order = [each for _, each in sorted(dated, key=lambda pair: pair[0])]
        self._books: dict[str, _HandIns] = {}

    def close(self) -> None:
        for book in self._books.values():
            book.db.close()

    def balance(self, member: str) -> Balance:
        return self._balance(member, len(self.order), {})

    def apply(self, late: Lateness, name: str, members: tuple[str, ...]) -> Lateness:
        """Spend what these people have left on their hand-in for the assignment of this name."""
        place = next((n for n, each in enumerate(self.order) if each.name == name), None)
        return late if place is None else self._apply(late, place, members, {})

    def _apply(
        self, late: Lateness, place: int, members: tuple[str, ...], known: dict[str, list[int]]
    ) -> Lateness:
        # A group can spend only what each of its members has.
        left = min(self._balance(member, place, known).left for member in members)
        return with_slip_days(late, self.order[place].late, left, self.order[place].slip_days)

    def _balance(self, member: str, before: int, known: dict[str, list[int]]) -> Balance:
        """`known` holds what each person has spent on the first assignments, as far as read."""
        spent = known.setdefault(member, [])
        while len(spent) < before and sum(spent) < self._total:
            book = self._book(self.order[len(spent)])
            late, group = book.lateness(member) if book else (Lateness(), ())
            spent.append(self._apply(late, len(spent), group, known).slip_days if group else 0)
        pairs = zip(self.order[:before], spent, strict=False)
        return Balance(self._total, {each.name: days for each, days in pairs if days})

    def _book(self, assignment: Assignment) -> _HandIns | None:
        name = assignment.name
        if name not in self._books and (assignment.results / database.FILE_NAME).exists():
            self._books[name] = _HandIns(assignment)
        return self._books.get(name)
