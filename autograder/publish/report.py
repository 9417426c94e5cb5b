"""The class report, for staff: it shows hidden cases and reads the `staff_` fields."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from urllib.parse import quote

from markupsafe import Markup

from autograder.gradebook import Gradebook
from autograder.model.course import Course
from autograder.model.result import CaseResult
from autograder.model.submission import Status, Student
from autograder.publish.doubts import DECIDED, OTHER_REMEDY
from autograder.publish.html import template
from autograder.publish.tally import Group, Person, Tally
from autograder.publish.view import label

MOST_GROUPS = 25  # groups shown in full; the rest are only counted


@dataclass(frozen=True, slots=True)
class Alike:
    group: Group
    failures: tuple[CaseResult, ...]  # of the group's first student, as an example

    @property
    def sample(self) -> str:
        """The first wrong output or error, to tell this group from the next at a glance."""
        for case in self.failures:
            if detail := case.staff_detail or case.detail:
                if detail.error:
                    return detail.error.message
                return f"got {detail.got}" if detail.got else detail.message
        return ""


def report_page(tally: Tally, book: Gradebook, course: Course) -> Iterator[str]:
    groups, causes = tally.alike(), tally.causes()
    finished = tally.totals.known >= tally.autograded.known
    return template("report.html").generate(
        course=course,
        tally=tally,
        needs=[(status, tally.needs[status]) for status in _URGENCY if status in tally.needs],
        open_causes=[cause for cause in causes if cause.open],
        settled_causes=[cause for cause in causes if not cause.open],
        other_remedy=OTHER_REMEDY,
        decided_words=DECIDED,
        strays=[stray for stray in book.strays() if not stray.key],
        notices=book.notices(),
        losses=tally.losses(),
        who=cache(_link),
        scores=tally.totals if finished else tally.autograded,
        scores_label="Total" if finished else "Autograded",
        alike=[_with_failures(group, book) for group in groups[:MOST_GROUPS]],
        more_alike=len(groups[MOST_GROUPS:]),
    )


_URGENCY = sorted(
    Status, key=lambda status: (status is not Status.GRADER_FAILED, status is Status.MISSING)
)


def _link(person: Person) -> Markup:
    name = label(Student(person.key, person.name))
    return Markup('<a href="feedback/{}">{}</a>').format(quote(person.page), name)


def _with_failures(group: Group, book: Gradebook) -> Alike:
    result = book.student_grade(group.people[0].key).result
    cases = result.question(group.question).cases if result else ()
    return Alike(group, tuple(case for case in cases if not case.passed))
