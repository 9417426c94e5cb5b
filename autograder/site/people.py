"""Who may sign in: the roster and the staff."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass

from autograder.config.term import Role, Term
from autograder.gradebook import database
from autograder.gradebook.history import History
from autograder.intake.roster import current_roster
from autograder.model.submission import Student


@dataclass(frozen=True, slots=True)
class Person:
    key: str
    name: str
    email: str = ""
    role: Role | None = None  # None for a student
    ids: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        """A member of staff may have the same key as a student."""
        return f"{'staff' if self.role else 'student'}:{self.key}"

    @property
    def is_instructor(self) -> bool:
        return self.role is Role.INSTRUCTOR


# A course folder on its own lists no staff, and someone must be able to mark it.
_SOLE_INSTRUCTOR = Person("instructor", "Instructor", role=Role.INSTRUCTOR)


class People:
    def __init__(self, term: Term) -> None:
        self.roster = {student.key: student for student in _roster(term)}
        self.students = [
            Person(each.key, each.name or each.key, each.email, ids=each.ids)
            for each in self.roster.values()
        ]
        listed = [Person(s.key, s.name or s.key, s.email, s.role) for s in term.staff]
        self.staff = listed or [_SOLE_INSTRUCTOR]
        self._by_id = {person.id: person for person in (*self.students, *self.staff)}
        self._known_students, self._known_staff = _by_label(self.students), _by_label(listed)

    def get(self, person_id: str) -> Person | None:
        return self._by_id.get(person_id)

    def known_as(self, label: str) -> Sequence[Person]:
        """By key, email address or id, but never by name. Staff on the roster count as staff."""
        label = label.strip().lower()
        return self._known_staff.get(label) or self._known_students.get(label, ())

    def student_name(self, key: str) -> str:
        return self.roster.get(key, Student(key)).name or key

    def signature(self, person: Person) -> str:
        """How a member of staff is named in the log."""
        is_shared = any(other.name == person.name for other in self.staff if other != person)
        return f"{person.name} ({person.key})" if is_shared else person.name


def _by_label(people: Iterable[Person]) -> dict[str, list[Person]]:
    found = defaultdict(list)
    for person in people:
        for label in {each.lower() for each in (person.key, person.email, *person.ids) if each}:
            found[label].append(person)
    return found


def _roster(term: Term) -> tuple[Student, ...]:
    """The term's, or else the last one that a gradebook was given."""
    if term.roster:
        return current_roster(term.roster)
    for each in term.assignments:
        if (each.results / database.FILE_NAME).exists():
            with closing(database.connect(each.results, each.name, create=False)) as db:
                if roster := next(History(db).rosters(), ()):
                    return roster
    return ()
