"""Moodle's grading worksheet. Its headings are translated, so its columns are also known by shape.

Its status cell is the submission's state, then remarks, all joined by " - ".
"""

import re
from datetime import datetime

lazy from dateutil.parser import parse

from autograder.intake.table import Row, Table, read_number
from autograder.model.submission import WorksheetRow

_PARTICIPANT = re.compile(r"([^\W\d]\D*)(\d+)")  # "Participant 5231", in any language
_MAXIMUM = re.compile(r"\d+[.,]\d\d")
_STATUS = ("status", "statut", "estado", "stato", "stan", "stav", "tila", "durum", "статус", "状态")
_CLOCK = re.compile(r"\d:\d\d")
_YEAR = re.compile(r"20\d\d")
_DRAFT = re.compile(r"(?i)^draft|[(\uff08]")  # every translation adds "(not submitted)"
_UNSUBMITTED = ("no submission", "reopened")
_AMOUNT = re.compile(r"(?i)(\d{1,4}) (year|day|hour|min|sec)")
_SECONDS = {"year": 365 * 86_400, "day": 86_400, "hour": 3_600, "min": 60, "sec": 1}


def is_moodle(table: Table) -> bool:
    """It numbers its participants. In another language, it must also show the maximum grade."""
    column = table.column("identifier")
    found = list(filter(None, (_PARTICIPANT.fullmatch(r.get(column or 0)) for r in table.rows)))
    words, numbers = {each[1].strip() for each in found}, {each[2] for each in found}
    if len(words) != 1 or 2 * len(found) <= len(table.rows):
        return False
    if column is not None and words == {"Participant"}:
        return True
    most = maximum_column(table)
    return (
        len(numbers) == len(found)
        and most is not None
        and status_column(table) is not None
        and any(_MAXIMUM.fullmatch(row.get(most)) or modified_columns(table) for row in table.rows)
    )


def maximum_column(table: Table) -> int | None:
    """It follows the grade, and has the same number on every row."""
    if (named := table.column("maximum grade")) is not None:
        return named
    for index in range(len(table.header) - 1, 1, -1):
        maxima = {read_number(text) for row in table.rows if (text := row.get(index))}
        grades = (read_number(text) for row in table.rows if (text := row.get(index - 1)))
        if len(maxima) == 1 and None not in maxima and None not in grades:
            return index
    return None


def status_column(table: Table) -> int | None:
    """In a language that we do not know, it is the column after the email addresses."""
    if (named := table.column(*_STATUS)) is not None or table.column("identifier") is not None:
        return named
    width = len(table.header) - 1
    return next((n + 1 for n in range(width) if any("@" in r.get(n) for r in table.rows)), None)


def modified_columns(table: Table) -> list[int]:
    """When the submission and the grade were last changed. Each cell is a date or a dash."""

    def is_date(text: str) -> bool:
        return text == "-" or bool(len(text) < 80 and _CLOCK.search(text) and _YEAR.search(text))

    columns = range(len(table.header))
    return [n for n in columns if all(is_date(row.get(n)) for row in table.rows)]


def read_row(row: Row, status: int, modified: int | None) -> WorksheetRow:
    text = row.get(status)
    state, *remarks = text.split(" - ")
    late = bool(re.search(r"(?i)\blate\b", text))
    # In another language, lateness is the only remark with a number but no time of day.
    foreign = (r for r in remarks if not (_CLOCK.search(r) or "early" in r))
    foreign_late = any(re.search(r"\d", remark) for remark in foreign)
    extension = next(filter(_CLOCK.search, remarks), "")
    unsubmitted = state.lower().startswith(_UNSUBMITTED)
    amounts = _AMOUNT.findall(text) if late else []
    return WorksheetRow(
        status=text[:200],
        draft=bool(_DRAFT.search(state)),
        unsubmitted=unsubmitted,
        late=(late or foreign_late) and not unsubmitted,
        late_seconds=sum(int(number) * _SECONDS[unit.lower()] for number, unit in amounts),
        time=_date(row.get(modified)),
        extension=_date(extension.partition(": ")[2]),
    )


def _date(text: str) -> datetime | None:
    """Such as "Tuesday, 4 March 2031, 1:05 PM". None when the month is not named in English."""

    if not (re.search(r"[A-Za-z]{3}|^\d{4}-", text) and _CLOCK.search(text) and _YEAR.search(text)):
        return None
    try:
        return parse(text[:80], ignoretz=True)
    except ValueError, OverflowError:
        return None
