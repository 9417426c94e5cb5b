"""The late policy, as a pure function of what the download said."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, tzinfo
from fractions import Fraction
from typing import TypeGuard

from autograder.config import LatePolicy
from autograder.config.late import TermPolicy
from autograder.model.storage import show_points
from autograder.model.submission import Receipt, Student, WorksheetRow

DAY = timedelta(days=1)


@dataclass(frozen=True, slots=True)
class Lateness:
    share: Fraction = Fraction(0)
    sentence: str = ""  # for the student
    undecided: str = ""  # for staff: why a person must decide on the penalty
    days: int = 0  # late days that carry a penalty, before slip days
    slip_days: int = 0  # spent on it


def lateness(receipt: Receipt, policy: LatePolicy, extension: datetime | None = None) -> Lateness:
    if receipt.time is None or policy.due is None:
        if not receipt.flagged_late or extension:
            return Lateness()
        return _flagged(policy)
    if receipt.time.tzinfo and receipt.time.timestamp() <= policy.due.timestamp():
        return Lateness()  # as most are, and counting days is slow
    deadline = max(policy.due, extension or policy.due, key=datetime.timestamp)
    deadline, time = local(deadline, policy), local(receipt.time, policy)
    days = days_late(time, deadline, timedelta(minutes=policy.grace_minutes))
    if not days:
        return Lateness()
    fact = (
        f"Handed in {show_time(time)}, {days} day{'s' * (days > 1)} late"
        f" (due {show_time(deadline)})."
    )
    return _penalised(fact, days, policy)


def by_staff(days: int, reason: str, policy: LatePolicy) -> Lateness:
    fact = f"Staff count this as {days} day{'s' * (days != 1)} late ({reason})."
    return _penalised(fact, days, policy)


def _penalised(fact: str, days: int, policy: LatePolicy) -> Lateness:
    if policy.lms_penalises:
        return Lateness(sentence=f"{fact} Any penalty is applied by the course site, not here.")
    share = _share(days, policy)
    return Lateness(share, f"{fact} {show_penalty(share)}", days=days if share else 0)


def with_slip_days(late: Lateness, policy: LatePolicy, left: int, most: int | None) -> Lateness:
    """Each slip day cancels a late day. None is spent unless that lowers the penalty."""
    spent = min(late.days, left, left if most is None else most)
    share = _share(late.days - spent, policy)
    if not spent or share == late.share:
        return late
    fact = late.sentence.removesuffix(show_penalty(late.share))
    used = f"This takes {spent} slip day{'s' * (spent > 1)}, and leaves {left - spent or 'none'}."
    sentence = f"{fact}{used} {show_penalty(share)}"
    return replace(late, share=share, sentence=sentence, slip_days=spent)


def has_slip_days(policy: LatePolicy) -> TypeGuard[TermPolicy]:
    return isinstance(policy, TermPolicy) and policy.slip_days > 0


def by_worksheet(row: WorksheetRow, policy: LatePolicy, extension: datetime | None) -> Lateness:
    """Moodle gives both a time and how late that is. Where they differ in cost, a person decides.

    They differ when Moodle has another deadline for the student, or shows another time zone.
    """
    receipt = Receipt((), "", flagged_late=row.late)
    if policy.due is None or (row.late and not (row.late_seconds or row.time)):
        return lateness(receipt, policy, extension)
    deadline = local(row.extension or policy.due, policy)
    until = max(deadline, extension or deadline, key=datetime.timestamp)
    times = []
    if row.time:  # both are rounded down, so a late hand-in came a little after them
        times.append(row.time + timedelta(seconds=row.late))
    if row.late_seconds:
        times.append(deadline.astimezone(UTC) + timedelta(seconds=row.late_seconds + 1))
    readings = [lateness(replace(receipt, time=time), policy, until) for time in times]
    if not row.late:
        readings.append(Lateness())
    if len({each.days if has_slip_days(policy) else each.share for each in readings}) == 1:
        return readings[0]
    undecided = f"Moodle says “{row.status}”, which does not fit its time and our deadline."
    return replace(readings[0], undecided=undecided)


def kindest(entries: Iterable[Student]) -> WorksheetRow | None:
    """A group's members have one submission, but each has their own extension."""
    rows = (entry.worksheet for entry in entries if entry.worksheet)
    return min(rows, key=lambda row: (row.late, row.late_seconds, not row.extension), default=None)


def inherited(others: Iterable[Lateness]) -> Lateness:
    """The lateness of work that has no time, from that of the student's other hand-ins.

    A file that replaces a late hand-in is hardly on time, so the penalty stays until staff decide.
    """
    late = [each for each in others if each.share or each.undecided]
    if not late:
        return Lateness()
    share = max(each.share for each in late)
    sentence = f"Another hand-in of yours was late. {show_penalty(share) if share else ''}"
    return Lateness(share, sentence.strip(), "This work has no time, and another hand-in was late.")


def days_late(time: datetime, deadline: datetime, grace: timedelta) -> int:
    """Days begun since the deadline, each with its grace period.

    A day ends at the deadline's time on the clock, so the one with a change to or from daylight
    saving is 23 or 25 hours long.
    """
    moment = time.astimezone(UTC) - grace
    days = max(0, (moment - deadline) // DAY - 1)
    while moment > (deadline + days * DAY if days else deadline):  # adding 0 days resets `fold`
        days += 1
    return days


def zone_of(policy: LatePolicy) -> tzinfo | None:
    return policy.timezone or (policy.due.tzinfo if policy.due else None)


def local(time: datetime, policy: LatePolicy) -> datetime:
    """The time in the course's zone. A time with no zone is taken to be in that zone."""
    zone = zone_of(policy)
    return time.astimezone(zone) if time.tzinfo else time.replace(tzinfo=zone)


def show_time(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M}{f':{time:%S}' if time.second else ''} {time:%Z}".strip()


def show_penalty(share: Fraction) -> str:
    return f"The late penalty is {show_points(share * 100)}%." if share else "No penalty applies."


def _share(days: int, policy: LatePolicy) -> Fraction:
    return min(days * policy.penalty_per_day, policy.max_penalty)


def _flagged(policy: LatePolicy) -> Lateness:
    fact = "The course site marks this as late."
    if policy.lms_penalises:
        return Lateness(sentence=f"{fact} Any penalty is applied there, not here.")
    costs = policy.penalty_per_day and policy.max_penalty
    undecided = "Marked late, but with no time to work out the penalty from." if costs else ""
    return Lateness(sentence=f"{fact} No penalty has been applied here.", undecided=undecided)
