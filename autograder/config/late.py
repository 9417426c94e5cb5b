"""The `late` section of a course's settings."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import Field, PlainValidator, ValidationInfo

from autograder.config.dates import parse_moment, parse_zone
from autograder.config.names import RESULTS
from autograder.config.reading import strict


def _moment(value: object, info: ValidationInfo) -> datetime:
    return parse_moment(str(value), (info.data or {}).get("timezone"))


def _share(value: object) -> Fraction:
    match = re.fullmatch(r"(\d*[.,]?\d+)\s*(%|percent)?", str(value).strip(), re.IGNORECASE)
    percent = Fraction(match[1].replace(",", ".")) if match else None
    if match is None or percent is None or percent > 100:
        raise ValueError(f"`{value}` is not a percentage from 0 to 100. Write it as 10%.")
    if not match[2] and 0 < percent <= 1:
        raise ValueError(
            f"`{value}` could mean {float(percent):g}% or {float(percent * 100):g}%. "
            "Write it with a % sign."
        )
    return percent / 100


Zone = Annotated[ZoneInfo, PlainValidator(parse_zone)]
Moment = Annotated[datetime, PlainValidator(_moment)]
Share = Annotated[Fraction, PlainValidator(_share)]


@strict
@dataclass(frozen=True, kw_only=True)
class LatePolicy:
    timezone: Zone | None = None  # before the dates use it
    due: Moment | None = None
    grace_minutes: Annotated[int, Field(ge=0, le=525_600)] = 0
    penalty_per_day: Share = Fraction(0)
    max_penalty: Share = Fraction(1)
    lms_penalises: bool = False
    extensions: dict[str, Moment] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class TermPolicy(LatePolicy):
    """The policy of a course that a term lists. It tells the gradebook where the others are."""

    term: Path  # the term's folder
    course: Path
    roster: Path | None
    slip_days: int

    def counts(self, results: Path) -> bool:
        """Whether the gradebook in this folder is the one that the rest of the term reads."""
        return results.resolve() == (self.course / RESULTS).resolve()
