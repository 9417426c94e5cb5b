"""The class's doubts grouped by cause, so that one cause is one entry. Pure functions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256

from autograder.errors import InputError
from autograder.model.grade import StudentDoubt
from autograder.model.submission import Student

ID_LENGTH = 8


@dataclass(frozen=True, slots=True)
class Affected:
    student: Student
    doubt: StudentDoubt


@dataclass(frozen=True, slots=True)
class Cause:
    id: str
    text: str  # it may quote a student's notebook, so it is never treated as markup
    affected: tuple[Affected, ...]

    @property
    def open(self) -> list[Affected]:
        return [each for each in self.affected if each.doubt.is_open]

    @property
    def settled(self) -> list[Affected]:
        return [each for each in self.affected if not each.doubt.is_open]

    @property
    def version(self) -> str:
        """Changes when a student joins, leaves, is settled or hands in other work."""
        state = [(each.student.key, each.doubt.version) for each in self.affected]
        return sha256(repr(state).encode()).hexdigest()[:16]


def cause_id(text: str) -> str:
    """It depends on the sentence alone, so it is the same in every run and every gradebook."""
    return cause_digest(text)[:ID_LENGTH]


def group_by_cause(affected: Iterable[Affected]) -> list[Cause]:
    """The cause with the most students waiting comes first, and settled causes come last."""
    groups = defaultdict(list)
    for each in affected:
        groups[each.doubt.cause].append(each)
    uses = Counter(map(cause_id, groups))
    causes = [
        Cause(
            cause_id(text) if uses[cause_id(text)] == 1 else cause_digest(text),
            text,
            tuple(members),
        )
        for text, members in groups.items()
    ]
    return sorted(causes, key=lambda cause: (-len(cause.open), -len(cause.affected), cause.text))


def find_cause(causes: Sequence[Cause], wanted: str) -> Cause:
    """The cause with this id. An id that two sentences share is refused, never guessed at."""
    start = wanted.strip().lower()
    found = [
        c for c in causes if len(start) >= ID_LENGTH and cause_digest(c.text).startswith(start)
    ]
    if len(found) == 1:
        return found[0]
    problem = "Several causes share this id." if found else "No current result has this cause."
    remedy = "`triage settle` lists the ids. If the course has changed, run `triage grade` first."
    raise InputError(wanted, problem, remedy)


def cause_digest(text: str) -> str:
    """The id at its full length, which no two causes share."""
    return sha256(text.encode()).hexdigest()
