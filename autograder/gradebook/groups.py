"""Wrong answers grouped by cause, and a comment or partial credit for a whole group at once.

A credit is stored for one student, one question and one version of their work. Like an award, it
changes no stored score, so taking it back is exact.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from fractions import Fraction

from autograder.errors import InputError
from autograder.feedback import symptoms
from autograder.gradebook.book import Gradebook
from autograder.gradebook.findings import may_be_ours
from autograder.model.course import Question
from autograder.model.files import digest
from autograder.model.finding import Credit, Findings
from autograder.model.grade import StudentGrade
from autograder.model.result import QuestionResult, Verdict
from autograder.model.storage import dump, show_points, total

LONGEST_COMMENT = 2000

_UNCHANGED = "Nothing was changed."
_NO_ANSWER = (symptoms.STUB, symptoms.BY_VERDICT[Verdict.UNDEFINED])


@dataclass(frozen=True, slots=True)
class Member:
    key: str
    work: str  # its digest
    result: QuestionResult
    findings: Findings
    credit: Credit | None
    score: Fraction | None  # with any credit or override

    @property
    def mistake(self) -> str:
        return self.result.mistake or self.findings.mistake


@dataclass(frozen=True, slots=True)
class Group:
    id: str
    question: Question
    members: tuple[Member, ...]

    @property
    def title(self) -> str:
        first = self.members[0]
        changes = Counter(filter(None, (each.findings.staff_summary for each in self.members)))
        if first.mistake:
            return f"Known mistake: {first.mistake.replace('_', ' ')}"
        if changes:
            return f"Mended by: {changes.most_common(1)[0][0]}"
        error = first.result.error.message if first.result.error else ""
        return first.findings.pattern or error or first.result.hint or "The same wrong outputs"

    @property
    def example(self) -> Member:
        return next((each for each in self.members if each.findings.place), self.members[0])

    @property
    def lost(self) -> Fraction:
        return total(self.question.points - (each.score or 0) for each in self.members)

    @property
    def version(self) -> str:
        """Changes when a student joins, leaves, hands in other work or gets another credit."""
        return digest((each.key, dump((each.work, each.credit))) for each in self.members)[:16]


def groups(book: Gradebook) -> list[Group]:
    """The largest comes first."""
    found: dict[tuple[str, ...], list[Member]] = defaultdict(list)
    questions = {question.name: question for question in book.course.questions}
    for grade in book.student_grades():
        for member in _members(book, grade):
            question = questions[member.result.name]
            found[question.name, *_cause(member, question)].append(member)
    every = (
        Group(digest([("", dump(cause))])[:12], questions[cause[0]], tuple(members))
        for cause, members in found.items()
    )
    return sorted(every, key=lambda group: (-len(group.members), -group.question.points, group.id))


def find_group(book: Gradebook, wanted: str) -> Group:
    for group in groups(book):
        if group.id == wanted:
            return group
    raise InputError(wanted, "No current answer is in this group.", "Open the list again.")


def give_credit(
    book: Gradebook,
    group: Group,
    keys: Collection[str],
    points: Fraction | None,
    comment: str,
    *,
    by: str,
) -> int:
    """It replaces an earlier credit, and never lowers a score. Returns how many students got it."""
    name, most = group.question.name, group.question.points
    if points is None and not comment:
        raise InputError(name, "Give points, a comment or both.", _UNCHANGED)
    if points is not None and not 0 <= points <= most:
        raise InputError(name, f"Give a number from 0 to {show_points(most)}.", _UNCHANGED)
    if len(comment) > LONGEST_COMMENT:
        raise InputError(name, f"A comment holds up to {LONGEST_COMMENT:,} characters.", _UNCHANGED)
    credit = dump(Credit(points, comment, by, datetime.now(UTC)))
    what = "a comment" if points is None else f"at least {show_points(points)}"
    text = f"Gave {what} on {name}, with a group{comment and f': {comment}'}"
    chosen = _chosen(group, keys)
    with book.transaction():
        for each in chosen:
            row = (each.key, name, each.work, credit)
            book.db.execute("INSERT OR REPLACE INTO credits VALUES (?, ?, ?, ?)", row)
            book.note(each.key, text, by)
    return len(chosen)


def take_back(book: Gradebook, group: Group, keys: Collection[str], *, by: str) -> int:
    name = group.question.name
    if not (chosen := [each for each in _chosen(group, keys) if each.credit]):
        raise InputError(name, "None of these students has a comment or credit.", _UNCHANGED)
    with book.transaction():
        for each in chosen:
            query = "DELETE FROM credits WHERE (student, question, basis) = (?, ?, ?)"
            book.db.execute(query, (each.key, name, each.work))
            book.note(each.key, f"Took back the group's comment and credit on {name}", by)
    return len(chosen)


def _chosen(group: Group, keys: Collection[str]) -> list[Member]:
    if not (chosen := [each for each in group.members if each.key in keys]):
        raise InputError(group.question.name, "No student is ticked.", _UNCHANGED)
    return chosen


def _members(book: Gradebook, grade: StudentGrade) -> Iterator[Member]:
    for result in grade.result.questions if grade.result else ():
        name = result.name
        if result.earned < result.points and not may_be_ours(name, grade):
            key, findings = grade.student.key, grade.findings.get(name, Findings())
            work = book.facts(key).basis
            yield Member(key, work, result, findings, grade.credits.get(name), grade.scores[name])


def _cause(member: Member, question: Question) -> tuple[str, ...]:
    """The same wrong outputs show one cause. The same errors or unseen outputs do not."""
    result = member.result
    if member.mistake or result.hint in _NO_ANSWER:
        return (member.mistake or result.hint,)
    if question.sealed and all(c.passed or c.verdict is Verdict.WRONG for c in result.cases):
        return (result.staff_signature,)
    error = result.error.message if result.error else ""
    return result.staff_signature, member.findings.staff_summary or error, member.findings.pattern
