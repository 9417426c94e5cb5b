"""A student's attempts, and which of them counts. Pure functions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from hashlib import sha256

from autograder.model.storage import dump
from autograder.model.submission import Receipt, Submission


@dataclass(frozen=True, slots=True)
class Attempt:
    receipt: Receipt
    files: dict[str, str]  # each upload's path, and the digest that its content is stored under
    stored: datetime
    place: str = ""  # the download and the spot in it where it was last seen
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
    that reached the gradebook last is taken to be the newest.
    """

    def moment(attempt: Attempt) -> datetime | None:
        time = None if attempt.by else attempt.receipt.time
        return time.replace(tzinfo=time.tzinfo or zone or UTC).astimezone(UTC) if time else None

    newest = max(filter(None, map(moment, attempts)), default=None)
    running = [attempt for attempt in attempts if moment(attempt) in (None, newest)]
    turn = max(attempt.turn for attempt in running)
    return [attempt for attempt in running if attempt.turn == turn]


def on_arrival(arrived: Attempt, known: Sequence[Attempt], turn: int) -> Attempt:
    """What to store for an attempt in a download: a new one, or news of one that is known."""
    same = [attempt for attempt in known if _is_same(attempt, arrived)]
    if not same:
        return replace(arrived, turn=turn)
    old = same[-1]
    put_back = any(old.turn < other.turn < turn and _replaces(arrived, other) for other in known)
    return replace(
        old,
        receipt=old.receipt if old.receipt.time and not arrived.receipt.time else arrived.receipt,
        place=arrived.place,
        turn=turn if put_back else old.turn,
    )


def _is_same(known: Attempt, arrived: Attempt) -> bool:
    times = known.receipt.time, arrived.receipt.time
    return (
        not known.by
        and (known.files, known.refusal) == (arrived.files, arrived.refusal)
        and (None in times or times[0] == times[1])
    )


def _replaces(arrived: Attempt, other: Attempt) -> bool:
    """Whether it lies where the other lay, or is a sound copy of what could not be opened."""
    if other.refusal and other.receipt.origin == arrived.receipt.origin:
        return True
    return other.place == arrived.place
