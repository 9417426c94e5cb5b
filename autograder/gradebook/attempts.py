"""A student's attempts, and which of them counts. Pure functions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from hashlib import sha256

from autograder.intake.order import is_later, serial, untimed_lms
from autograder.model.storage import dump
from autograder.model.submission import Receipt, Submission

SUPERSEDED = 0  # the turn of an attempt that arrived after a newer one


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

    @property
    def digest(self) -> str:
        return digest_of(dump((sorted(self.files.items()), self.refusal)))


def digest_of(data: bytes) -> str:
    return sha256(data).hexdigest()


def latest(attempts: Sequence[Attempt], zone: tzinfo | None) -> list[Attempt]:
    """The attempt that counts, or several when nothing says which of them came last.

    Times decide between attempts that have them. Otherwise, and for a choice by staff, the one
    with the last turn counts: `on_arrival` gives those out.
    """

    def moment(attempt: Attempt) -> datetime | None:
        time = None if attempt.by else attempt.receipt.time
        return time.replace(tzinfo=time.tzinfo or zone or UTC).astimezone(UTC) if time else None

    newest = max(filter(None, map(moment, attempts)), default=None)
    running = [attempt for attempt in attempts if moment(attempt) in (None, newest)]
    turn = max(attempt.turn for attempt in running)
    last = [attempt for attempt in running if attempt.turn == turn]
    return last if any(attempt.files != last[-1].files for attempt in last) else last[-1:]


def on_arrival(
    arrivals: Sequence[Attempt], known: Sequence[Attempt], turn: int, zone: tzinfo | None
) -> list[Attempt]:
    """What to store for a student's attempts in one download: new ones, and news of known ones.

    A known attempt keeps its turn, so that grading an old download again displaces nothing.
    """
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
    """A download may be older than the work that counts. In doubt they tie, and a person chooses.

    A loose file is different: staff picked it out, so it is meant to count.
    """
    if known and not new.by and untimed_lms(new.receipt):
        for other in latest(known, zone):
            if not (is_later(new.receipt, other.receipt) or _loses_nothing(new, other)):
                return other.turn
    return turn


def _loses_nothing(new: Attempt, other: Attempt) -> bool:
    """Whether the other has no file that the new one lacks, or is this hand-in before a repair."""
    in_place = (other.source, other.receipt.origin) == (new.source, new.receipt.origin)
    return {*other.files.values()} <= {*new.files.values()} or (
        in_place and bool(serial(new.receipt))
    )


def _overtakes(
    arrived: Attempt, old: Attempt, known: Sequence[Attempt], zone: tzinfo | None
) -> bool:
    """Whether known work proves newer than what counts, as when a student goes back to it."""
    if latest(known, zone)[-1].by and not is_later(arrived.receipt, old.receipt):
        return False  # staff chose with this in view
    rivals = [each for each in latest([k for k in known if not k.by], zone) if each is not old]
    return bool(rivals) and all(is_later(arrived.receipt, each.receipt) for each in rivals)


def _detail(receipt: Receipt) -> tuple[bool, int, bool]:
    """A loose copy of a file, or an older download, says less about it."""
    return bool(receipt.time), serial(receipt), bool(receipt.feedback_name)


def _is_same(known: Attempt, arrived: Attempt) -> bool:
    times = known.receipt.time, arrived.receipt.time
    return (
        not (known.by or arrived.by)
        and (known.files, known.refusal) == (arrived.files, arrived.refusal)
        and (None in times or times[0] == times[1])
    )


def _replaces(arrived: Attempt, other: Attempt) -> bool:
    """Whether it lies where the other lay, or is a sound copy of what could not be opened."""
    if other.refusal and other.receipt.origin == arrived.receipt.origin:
        return True
    return other.source == arrived.source
