"""A student's attempts, and which of them counts. Pure functions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from hashlib import sha256

from autograder.intake.order import is_later, serial, untimed_lms
from autograder.model.storage import dump
from autograder.model.submission import Receipt, Submission

SUPERSEDED = 0  # the turn given to an attempt that arrives after a newer one


@dataclass(frozen=True, slots=True)
class Attempt:
    receipt: Receipt
    files: dict[str, str]  # each upload's path, and the digest that its content is stored under
    stored: datetime
    source: str = ""  # the download that it was last seen in
    refusal: Submission | None = None  # why there are no files
    by: str = ""  # the member of staff who chose or attached it; empty for a student's own
    prefer: str = ""  # the file that they chose
    turn: int = 0  # the order of arrival; attempts that came in one download share a turn
    id: int = 0  # 0 until it is stored
    based_on: str = ""  # the digest of the attempt that staff made this one from
    draft_accepted: bool = False  # staff chose it although the LMS calls it a draft
    named: int = 0  # the turn at which the LMS last switched to it as the active attempt
    contested: bool = False  # the LMS went back to it, so its time does not say whether it counts

    @property
    def digest(self) -> str:
        return digest_of(dump((sorted(self.files.items()), self.refusal)))


@dataclass(frozen=True, slots=True)
class Arrival:
    """What one download, or one decision by staff, brought for one student."""

    turn: int
    action: int | None
    attempts: tuple[Attempt, ...]
    migrated: bool = False  # from an older format, where each attempt already had its turn


class BaseMissing(Exception):
    """A choice by staff rests on an attempt that is no longer there."""

    def __init__(self, action: int | None) -> None:
        self.action = action


def digest_of(data: bytes) -> str:
    return sha256(data).hexdigest()


def latest(attempts: Sequence[Attempt], zone: tzinfo | None) -> list[Attempt]:
    """The attempt that counts, or several when nothing says which of them came last.

    Attempts that have hand-in times are ordered by them. Attempts without times, and those that
    staff chose, are ordered by their `turn`, which `on_arrival` assigns.
    """

    def moment(attempt: Attempt) -> datetime | None:
        return None if attempt.by or attempt.contested else _time(attempt, zone)

    newest = max(filter(None, map(moment, attempts)), default=None)
    running = [attempt for attempt in attempts if moment(attempt) in (None, newest)]
    turn = max(attempt.turn for attempt in running)
    last = [attempt for attempt in running if attempt.turn == turn]
    differ = any(
        each.files != last[-1].files or each.contested != last[-1].contested for each in last
    )
    return last if differ else last[-1:]


def replay(arrivals: Iterable[Arrival], zone: tzinfo | None) -> list[Attempt]:
    """The attempts that these arrivals leave. Their ids are only their places in the list."""
    known: dict[int, Attempt] = {}
    seen: set[int | None] = set()
    for arrival in arrivals:
        so_far = list(known.values())
        bases = {attempt.based_on for attempt in arrival.attempts}
        if not bases <= {"", *(attempt.digest for attempt in so_far)}:
            raise BaseMissing(arrival.action)
        if arrival.migrated:
            changed = [replace(attempt, id=0) for attempt in arrival.attempts]
        else:
            changed = on_arrival(arrival, so_far, zone, again=arrival.action in seen - {None})
        seen.add(arrival.action)
        for attempt in changed:
            number = attempt.id or len(known) + 1
            known[number] = replace(attempt, id=number)
    return list(known.values())


def on_arrival(
    arrival: Arrival, known: Sequence[Attempt], zone: tzinfo | None, *, again: bool
) -> list[Attempt]:
    """The attempts to store for one student in one download: new ones, and updated known ones.

    A known attempt keeps its turn, so grading an old download again does not displace newer work.
    `again` says that this very download has been graded before.
    """
    attempts = _merged(arrival.attempts, known, arrival.turn, zone)
    if len(attempts) == 1 and attempts[0].receipt.active and not (again or attempts[0].by):
        return [_activated(attempts[0], known, arrival.turn, zone)]
    return attempts


def _activated(
    active: Attempt, known: Sequence[Attempt], turn: int, zone: tzinfo | None
) -> Attempt:
    """Take note of the attempt that the LMS calls active.

    When it is not the newest, either the student went back to it or this download is an old one.
    Nothing in the download says which, so it ties with the attempt that counts.
    """
    time = _time(active, zone)
    timed = [(k.named, moment) for k in known if not k.by and (moment := _time(k, zone))]
    if time is None or (timed and max(timed)[1] == time):
        return active
    active = replace(active, named=turn)
    if all(time > moment for _, moment in timed):
        return active
    counting = latest(known, zone)[-1]
    if counting.files == active.files and _time(counting, zone) == time:
        return active
    return replace(active, contested=True, turn=counting.turn)


def _time(attempt: Attempt, zone: tzinfo | None) -> datetime | None:
    time = attempt.receipt.time
    return time.replace(tzinfo=time.tzinfo or zone or UTC).astimezone(UTC) if time else None


def _merged(
    arrivals: Sequence[Attempt], known: Sequence[Attempt], turn: int, zone: tzinfo | None
) -> list[Attempt]:
    found = [next((k for k in reversed(known) if _is_same(k, a)), None) for a in arrivals]
    gone = [attempt for attempt in known if attempt not in found and not attempt.by]
    # A file that comes by email still gets its feedback back through the LMS.
    returns = next(filter(None, (k.receipt.feedback_name for k in reversed(known))), "")
    attempts = []
    for arrived, old in zip(arrivals, found, strict=True):
        superseded = not arrived.by and any(is_later(k.receipt, arrived.receipt) for k in known)
        if old is None:
            receipt = replace(
                arrived.receipt, feedback_name=arrived.receipt.feedback_name or returns
            )
            its_turn = SUPERSEDED if superseded else _turn_of(arrived, known, turn, zone)
            attempts.append(replace(arrived, receipt=receipt, turn=its_turn))
            continue
        put_back = any(other.turn > old.turn and _replaces(arrived, other) for other in gone)
        if not superseded and (put_back or _overtakes(arrived, old, known, zone)):
            old = replace(old, turn=turn)
        receipt = max(arrived.receipt, old.receipt, key=_detail)
        attempts.append(replace(old, receipt=receipt, source=arrived.source))
    return attempts


def _turn_of(new: Attempt, known: Sequence[Attempt], turn: int, zone: tzinfo | None) -> int:
    """The turn for an attempt that has not been seen before.

    A download may be older than the work that counts. When their order is unknown, the two get the
    same turn, and a person chooses. A loose file always gets the new turn, because staff picked it
    out to be graded.
    """
    if known and not new.by and untimed_lms(new.receipt):
        for other in latest(known, zone):
            if not (is_later(new.receipt, other.receipt) or _loses_nothing(new, other)):
                return other.turn
    return turn


def _loses_nothing(new: Attempt, other: Attempt) -> bool:
    """Whether `new` can safely replace `other`: it has all of its files, or is a repair of it."""
    in_place = (other.source, other.receipt.origin) == (new.source, new.receipt.origin)
    return {*other.files.values()} <= {*new.files.values()} or (
        in_place and bool(serial(new.receipt))
    )


def _overtakes(
    arrived: Attempt, old: Attempt, known: Sequence[Attempt], zone: tzinfo | None
) -> bool:
    """Whether a known attempt is now the newest, as when a student hands in old work again."""
    counting = latest(known, zone)
    if any(each.by for each in counting) and not is_later(arrived.receipt, old.receipt):
        return False  # staff already knew of this attempt when they chose
    rivals = [each for each in latest([k for k in known if not k.by], zone) if each is not old]
    return bool(rivals) and all(is_later(arrived.receipt, each.receipt) for each in rivals)


def _detail(receipt: Receipt) -> tuple[bool, int, bool]:
    """How much a receipt tells us. One from a loose file or an older download tells less."""
    return bool(receipt.time), serial(receipt), bool(receipt.feedback_name)


def _is_same(known: Attempt, arrived: Attempt) -> bool:
    times = known.receipt.time, arrived.receipt.time
    return (
        not (known.by or arrived.by)
        and (known.files, known.refusal) == (arrived.files, arrived.refusal)
        and (None in times or times[0] == times[1])
    )


def _replaces(arrived: Attempt, other: Attempt) -> bool:
    """Whether `arrived` is from the same download as `other`, or mends that unreadable file."""
    if other.refusal and other.receipt.origin == arrived.receipt.origin:
        return True
    return other.source == arrived.source
