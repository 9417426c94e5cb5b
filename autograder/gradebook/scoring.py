"""From stored facts to a student's grade. Pure functions.

`Rules.student_grade` alone decides a grade and whether it is settled.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction

from autograder.config import LatePolicy
from autograder.config.late import TermPolicy
from autograder.errors import InputError
from autograder.gradebook.facts import Facts
from autograder.gradebook.policy import (
    Lateness,
    by_staff,
    by_worksheet,
    has_slip_days,
    inherited,
    lateness,
    show_penalty,
)
from autograder.intake.layouts.moodle import zip_date
from autograder.intake.order import is_later, untimed_lms
from autograder.intake.table import read_number
from autograder.model.course import Course
from autograder.model.finding import Findings
from autograder.model.grade import (
    Decision,
    Mark,
    Need,
    NeedKind,
    Override,
    StudentDoubt,
    StudentGrade,
)
from autograder.model.result import Doubt, Result
from autograder.model.storage import show_points
from autograder.model.storage import total as sum_of
from autograder.model.submission import Receipt, Status, Submission

# What can be overridden besides a question. The penalty is in percent.
TOTAL = "total"
PENALTY = "penalty"
DAYS_LATE = "days-late"  # in a term, for work that has no time but should spend slip days


def maxima(course: Course) -> dict[str, Fraction]:
    """Everything that can be overridden, with the most that it can be given."""
    return {
        **{question.name: question.points for question in course.questions},
        **{question.name: question.points for question in course.written},
        TOTAL: course.points,
        PENALTY: Fraction(100),
    }


def read_override(target: str, text: str) -> Fraction:
    number = read_number(text.strip().removesuffix("%") if target == PENALTY else text)
    if target == DAYS_LATE and (number is None or number.denominator != 1):
        raise InputError(text, "This is not a whole number.", "Count each day begun, such as 2.")
    if number is None:
        raise InputError(text, "This is not a number.", "Give points, such as 7.5.")
    return number


class Rules:
    def __init__(
        self,
        course: Course,
        policy: LatePolicy,
        spend_slip_days: Callable[[Lateness, str], Lateness],
    ) -> None:
        """`spend_slip_days` is given a lateness and the student's key."""
        self._spend_slip_days = spend_slip_days
        self.course = course
        self.policy = policy
        self.maxima = maxima(course)
        if isinstance(policy, TermPolicy):
            self.maxima[DAYS_LATE] = Fraction(365)

    def student_grade(
        self,
        facts: Facts,
        tested: dict[str, Fraction],
        marks: dict[str, Mark],
        result: Result | None,
        findings: dict[str, Findings],
    ) -> StudentGrade:
        """`tested` is what the tests gave. The result and findings are only there to be shown."""
        status, reason = status_of(facts)
        if status not in (Status.GRADED, Status.GRADER_FAILED):
            tested, result = {}, None
        overrides = self._in_force(facts)
        doubts = self.doubts(facts)
        awards = _awards(doubts, facts)
        scores = self._scores(facts, tested, {} if facts.tied else marks, awards)
        late = self.lateness(facts)
        total = _sum(scores.values())
        if TOTAL in overrides:
            total = overrides[TOTAL].points
        elif total is not None and late.share:
            total *= 1 - late.share
        submission = facts.submission or Submission(None)
        return StudentGrade(
            student=facts.student,
            status=status,
            scores=scores,
            autograded=_sum(scores[question.name] for question in self.course.questions),
            total=total,
            late_share=late.share,
            lateness=late.sentence,
            slip_days=late.slip_days,
            reason=reason,
            receipt=facts.attempt.receipt if facts.attempt else None,
            chosen=submission.chosen,
            notes=submission.notes,
            result=result,
            marks=marks,
            overrides={k: each for k, each in overrides.items() if k not in (PENALTY, DAYS_LATE)},
            extension=facts.extension,
            waits_on=tuple(self.needs(facts)),
            staff_doubts=doubts,
            provisional=_unique(
                q
                for doubt in doubts
                if doubt.is_open and not doubt.forbidden
                for q in doubt.questions
            ),
            awards=awards,
            findings=findings if result else {},
            credits=facts.credits if tested else {},
        )

    def doubts(self, facts: Facts) -> tuple[StudentDoubt, ...]:
        """The student's doubts by cause, whether open or settled.

        An override of a question answers the doubts about that question, and an override of the
        total answers them all. A settled doubt stays listed, so that it can be undone.
        """
        if not facts.doubts or status_of(facts)[0] is not Status.GRADED:
            return ()
        overrides = self._in_force(facts)
        by_cause: dict[str, list[Doubt]] = {}
        for doubt in facts.doubts:
            overridden = TOTAL in overrides or doubt.question in overrides
            if doubt.cause in facts.settlements or not overridden:
                by_cause.setdefault(doubt.cause, []).append(doubt)
        return tuple(
            StudentDoubt(
                cause,
                _unique(doubt.question for doubt in doubts),
                _unique(doubt.where for doubt in doubts if doubt.where),
                facts.basis,
                facts.settlements.get(cause),
                doubts[0].forbidden,
            )
            for cause, doubts in by_cause.items()
        )

    def needs(self, facts: Facts) -> Iterator[Need]:
        """Why a person must look at this student. Each need goes only when its own cause does."""
        status, reason = status_of(facts)
        if status is Status.SET_ASIDE:
            if facts.enrolment.entries:
                text = "Their work was set aside, but they are on the roster. See `triage undo`."
                yield Need(NeedKind.UNREADABLE, text)
            return
        overrides = self._in_force(facts)
        by_hand = TOTAL in overrides or all(q.name in overrides for q in self.course.questions)
        # Overrides of the code leave it open which of two hand-ins is marked, and how late it is.
        by_hand &= TOTAL in overrides or not facts.tied
        if status not in (Status.GRADED, Status.MISSING) and not by_hand:
            ours = status in (Status.PENDING, Status.GRADER_FAILED)
            kind = NeedKind.NOT_GRADED if ours else NeedKind.UNREADABLE
            yield Need(kind, f"{status.capitalize()}: {facts.failure or reason}")
        if facts.enrolment.unlisted and facts.attempt:
            text = f"Unmatched file {facts.attempt.receipt.origin}: {facts.enrolment.unlisted}"
            yield Need(NeedKind.UNMATCHED, text)
        if is_draft(facts) and facts.enrolment.worksheet and TOTAL not in overrides:
            text = (
                f"Moodle says “{facts.enrolment.worksheet.status}”. To grade it all the same, "
                "choose that attempt. Otherwise override the total."
            )
            yield Need(NeedKind.DRAFT, text)
        if undecided := lateness_of(facts, self.policy).undecided:
            target = DAYS_LATE if has_slip_days(self.policy) else ""
            text = f"{undecided} Override {target or 'the penalty'}, or give an extension."
            yield Need(NeedKind.LATE, text, target)
        for name, override in facts.overrides.items():
            if name not in overrides:
                text = (
                    f"The override of {name} ({show_points(override.points)}) no longer fits the"
                    " assignment. Change or remove it."
                )
                yield Need(NeedKind.OVERRIDE, text, name)
            elif facts.decided_on[name] != facts.basis:
                text = f"The work changed after {name} was overridden. Set it again or remove it."
                yield Need(NeedKind.OVERRIDE, text, name)

    def _in_force(self, facts: Facts) -> dict[str, Override]:
        return {
            name: override
            for name, override in facts.overrides.items()
            if name in self.maxima and override.points <= self.maxima[name]
        }

    def _scores(
        self,
        facts: Facts,
        tested: dict[str, Fraction],
        marks: dict[str, Mark],
        awards: Iterable[str],
    ) -> dict[str, Fraction | None]:
        earned: dict[str, Fraction | None] = {name: mark.points for name, mark in marks.items()}
        earned |= tested
        for name, credit in facts.credits.items():
            if credit.points is not None and name in tested:
                earned[name] = max(tested[name], min(credit.points, self.maxima[name]))
        earned |= {name: self.maxima[name] for name in awards}
        earned |= dict.fromkeys(facts.overrides)  # an override that no longer fits gives None
        earned |= {name: override.points for name, override in self._in_force(facts).items()}
        return {q: earned.get(q) for q in self.maxima if q not in (TOTAL, PENALTY, DAYS_LATE)}

    def lateness(self, facts: Facts) -> Lateness:
        late = lateness_of(facts, self.policy)
        return self._spend_slip_days(late, facts.student.key) if late.days else late


def lateness_of(facts: Facts, policy: LatePolicy) -> Lateness:
    """Before slip days."""
    if override := facts.overrides.get(PENALTY):
        share = override.points / 100
        return Lateness(share, f"{show_penalty(share)} Set by staff: {override.reason}")
    if facts.attempt is None or TOTAL in facts.overrides:
        return Lateness()
    if override := facts.overrides.get(DAYS_LATE):
        return by_staff(int(override.points), override.reason, policy)
    late = _lateness(facts.attempt.receipt, facts, policy)
    if facts.submission and facts.submission.problem and not facts.overrides:
        late = replace(late, days=0)  # a file that earns nothing must not use up slip days
    if late.share and facts.stray_extensions:
        name = facts.stray_extensions[0]
        return replace(late, undecided=f"The extension for {name} may be meant for them.")
    return late


def status_of(facts: Facts) -> tuple[Status, str]:
    if facts.attempt is None and facts.enrolment.own is None:
        return Status.MISSING, "No work was found."
    if facts.tied:
        return Status.AMBIGUOUS, "There are several hand-ins, and nothing says which is the latest."
    if facts.submission and facts.submission.problem:
        return facts.submission.problem, facts.submission.reason
    if facts.failure is None:
        return Status.PENDING, "It has not been graded with the current tests."
    if facts.failure:
        return Status.GRADER_FAILED, "The grader failed. This is not your fault."
    return Status.GRADED, ""


def is_draft(facts: Facts) -> bool:
    """Whether Moodle says that the work was never submitted, and staff have not accepted it."""
    row, attempt = facts.enrolment.worksheet, facts.attempt
    if not (row and attempt) or attempt.draft_accepted or attempt.receipt.time:
        return False
    return row.draft or (row.unsubmitted and untimed_lms(attempt.receipt) == "moodle")


def _lateness(receipt: Receipt, facts: Facts, policy: LatePolicy) -> Lateness:
    until = facts.extension.until if facts.extension else None
    lms, row = untimed_lms(receipt), facts.enrolment.worksheet
    if receipt.time or receipt.flagged_late or lms == "canvas":  # Canvas flags all late work
        return lateness(receipt, policy, until)
    stated = [by_worksheet(row, policy, until)] if row else []
    if row and lms == "moodle" and not any(is_later(o, receipt) for o in facts.others):
        # After a resubmission, the worksheet may still be about the attempt before.
        dated = replace(row, late=True, late_seconds=0, time=zip_date(receipt.origin))
        if facts.others and by_worksheet(dated, policy, until).share > stated[0].share:
            text = "The work is newer than Moodle's worksheet says. Give a fresh one as --roster."
            return replace(stated[0], undecided=text)
        return stated[0]
    return inherited([*stated, *(lateness(other, policy, until) for other in facts.others)])


def _awards(doubts: Iterable[StudentDoubt], facts: Facts) -> dict[str, str]:
    """The reason for each question that gets full points. An override of the question wins."""
    return {
        question: doubt.settlement.reason
        for doubt in doubts
        if doubt.settlement and doubt.settlement.decision is Decision.AWARD
        for question in doubt.questions
        if question not in facts.overrides
    }


def _unique[T](values: Iterable[T]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(values))


def _sum(scores: Iterable[Fraction | None]) -> Fraction | None:
    every = [*scores]
    known = [score for score in every if score is not None]
    return sum_of(known) if len(known) == len(every) else None
