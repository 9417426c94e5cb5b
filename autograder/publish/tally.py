"""The class in numbers, gathered one student at a time. It keeps counts and names, not results."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from statistics import median

from autograder.gradebook.causes import Affected, Cause, group_by_cause
from autograder.gradebook.findings import may_be_ours
from autograder.gradebook.scoring import maxima
from autograder.model.course import Case, Course
from autograder.model.finding import Findings
from autograder.model.grade import StudentGrade
from autograder.model.result import CaseResult, CodeError, Detail, QuestionResult, Verdict
from autograder.model.storage import total
from autograder.model.submission import Status
from autograder.publish.findings import with_findings
from autograder.publish.losses import SYNTAX, Reason, case_reason, losses

MOST_BINS = 10


@dataclass(frozen=True, slots=True)
class Person:
    key: str
    name: str
    page: str  # in the feedback folder


@dataclass(slots=True)
class Scores:
    points: Fraction
    counts: Counter[Fraction] = field(default_factory=Counter)

    def add(self, score: Fraction | None) -> None:
        if score is not None:
            self.counts[score] += 1

    @property
    def known(self) -> int:
        return self.counts.total()

    @property
    def full(self) -> int:
        return sum(times for score, times in self.counts.items() if score >= self.points)

    @property
    def mean(self) -> Fraction:
        return Fraction(sum(score * times for score, times in self.counts.items()), self.known)

    @property
    def median(self) -> Fraction:
        return median(self.counts.elements())

    def histogram(self) -> list[tuple[Fraction, int]]:
        """Each bin's lower edge and count. The last bin is full marks alone."""
        widths = (Fraction(step * 10**power) for power in range(12) for step in (1, 2, 5))
        width = next(width for width in widths if width * MOST_BINS >= self.points)
        edges = [width * n for n in range(MOST_BINS) if width * n < self.points] + [self.points]
        bins = dict.fromkeys(edges, 0)
        for score, times in self.counts.items():
            bins[max((edge for edge in edges if edge <= score), default=edges[0])] += times
        return list(bins.items())


@dataclass(slots=True)
class Loss:
    """Everyone who lost points in one place for one reason."""

    place: str
    reason: Reason
    people: list[Person] = field(default_factory=list)
    amounts: list[Fraction] = field(default_factory=list)
    example: Detail | None = None  # the first person's
    errors: dict[str, CodeError | None] = field(default_factory=dict)  # syntax errors, by student

    @property
    def points(self) -> Fraction:
        return total(self.amounts)


@dataclass(slots=True)
class CaseTally:
    case: Case
    tried: int = 0
    passed: int = 0
    failures: dict[Reason, Loss] = field(default_factory=dict)

    def fail(self, result: CaseResult, reason: Reason, person: Person) -> None:
        if reason not in self.failures:
            detail = result.staff_detail or result.detail
            self.failures[reason] = Loss(self.case.title, reason, example=detail)
        self.failures[reason].people.append(person)

    def largest_first(self) -> list[Loss]:
        return sorted(self.failures.values(), key=lambda loss: -len(loss.people))


@dataclass(frozen=True, slots=True)
class Group:
    """Students with the same wrong outputs, which match no named mistake."""

    question: str
    signature: str
    people: list[Person]


class Tally:
    def __init__(self, course: Course) -> None:
        self.students = 0
        self.graded = 0
        self.late = 0
        self.needing = 0
        self.autograded = Scores(course.autograded_points)
        self.totals = Scores(course.points)
        self.scores = {q.name: Scores(q.points) for q in course.questions}
        self.scores |= {q.name: Scores(q.points) for q in course.written}
        self.cases = {q.name: [CaseTally(case) for case in q.cases] for q in course.questions}
        self.unmarked: Counter[str] = Counter()
        self.needs: dict[Status, dict[tuple[str, ...], list[Person]]] = {}
        self.in_doubt: dict[str, Person] = {}  # by key, for the students under each cause
        self._affected: list[Affected] = []
        self.hints = {(q.name, m.name): m.hint for q in course.questions for m in q.mistakes}
        self._maxima = maxima(course)
        self._losses: dict[tuple[str, Reason], Loss] = {}
        self._unnamed: dict[tuple[str, str], list[Person]] = defaultdict(list)

    def add(self, grade: StudentGrade, page: str) -> None:
        person = Person(grade.student.key, grade.student.name, page)
        graded = grade.status is Status.GRADED
        self.students += 1
        self.graded += graded
        self.needing += bool(grade.needs)
        self.late += bool(grade.lateness)
        self.autograded.add(grade.autograded)
        self.totals.add(grade.total)
        for name, score in grade.scores.items():
            self.scores[name].add(score)
            if graded and score is None:
                self.unmarked[name] += 1
        if grade.needs or (grade.status is Status.MISSING and grade.total is None):
            reasons = self.needs.setdefault(grade.status, {})
            reasons.setdefault(grade.needs, []).append(person)
        for doubt in grade.staff_doubts:
            self.in_doubt[person.key] = person
            self._affected.append(Affected(grade.student, doubt))
        for question in grade.result.questions if grade.result else ():
            self._add_cases(question, grade, person)
            is_named = with_findings(
                question, grade.findings.get(question.name, Findings())
            ).mistake
            is_unknown = not (is_named or may_be_ours(question.name, grade))
            if is_unknown and question.staff_signature and _gave_outputs(question):
                self._unnamed[question.name, question.staff_signature].append(person)
        for place, reason, amount in losses(grade, self._maxima):
            loss = self._losses.setdefault((place, reason), Loss(place, reason))
            loss.people.append(person)
            loss.amounts.append(amount)
            if reason == SYNTAX and grade.result:
                loss.errors[person.key] = grade.result.question(place).error

    def causes(self) -> list[Cause]:
        return group_by_cause(self._affected)

    def losses(self) -> list[Loss]:
        """The costliest first."""
        return sorted(self._losses.values(), key=lambda loss: -loss.points)

    def alike(self) -> list[Group]:
        found = (Group(*key, people) for key, people in self._unnamed.items() if len(people) > 1)
        return sorted(
            found, key=lambda group: (-len(group.people), group.question, group.signature)
        )

    def _add_cases(self, question: QuestionResult, grade: StudentGrade, person: Person) -> None:
        for tally, case in zip(self.cases.get(question.name, ()), question.cases, strict=False):
            tally.tried += 1
            tally.passed += case.passed
            if not case.passed:
                tally.fail(case, case_reason(case, question, grade), person)


def _gave_outputs(question: QuestionResult) -> bool:
    """Whether the code ran at all. Students who never defined it do not share a mistake."""
    return any(case.verdict is not Verdict.UNDEFINED for case in question.cases)
