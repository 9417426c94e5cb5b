"""Deadlines and time zones as people write them. What could mean two things is refused."""

import re
from datetime import UTC, datetime, time, tzinfo
from difflib import get_close_matches
from zoneinfo import ZoneInfo, available_timezones

lazy from dateutil.parser import parse


def parse_moment(text: str, zone: tzinfo | None, day_at: time = time(23, 59, 59)) -> datetime:
    """A deadline as people write it. A day alone means `day_at`. Raises ValueError."""
    moment = _read_date(text, zone, day_at)
    if moment.tzinfo is not None and moment.tzinfo is not zone:
        return moment
    if zone is None:
        raise ValueError(
            f"`{text}` has no time zone. Add one under `late` or to the term, such as "
            "`timezone: Europe/Paris`."
        )
    moment = moment.replace(tzinfo=zone)
    if moment.utcoffset() != moment.replace(fold=1).utcoffset():
        raise ValueError(
            f"The clocks change at `{text}`, so it happens twice or never. "
            "Add its offset, such as -05:00, or choose another time."
        )
    return moment


def _read_date(text: str, zone: tzinfo | None, day_at: time) -> datetime:
    advice = "Write it as 2027-03-14 23:59."
    if "midnight" in text.lower():
        raise ValueError(f"Midnight could start the day or end it. {advice}")
    plain = re.sub(r"(?i)\bnoon\b", "12:00", text)
    plain = re.sub(r"(?i)\b(UTC|GMT) ?(?=[+-])", "", plain)  # dateutil reads UTC+2 as -02:00
    ours = {datetime(2030, month, 1, tzinfo=zone).tzname() for month in (1, 7)}
    foreign = []

    def find_zone(name: str | None, offset: int | None) -> tzinfo | int | None:
        if offset is not None:
            return offset or UTC
        if name and name not in ours:
            foreign.append(name)
        return zone

    def read(default: datetime, dayfirst: bool = False) -> datetime:
        return parse(plain, default=default, dayfirst=dayfirst, tzinfos=find_zone)

    # Two defaults that share no field show which fields the text leaves out.
    try:
        moment, other = read(datetime(2000, 1, 1)), read(datetime(2004, 3, 3, 1))
        swapped = read(datetime(2000, 1, 1), dayfirst=not re.match(r"\d{4}", plain))
    except ValueError, OverflowError:
        raise ValueError(f"`{text}` is not a date. {advice}") from None
    if foreign:
        raise ValueError(
            f"`{foreign[0]}` is not this course's time zone. Leave it out, and set `timezone` "
            "to a place such as America/New_York."
        )
    if moment.date() != other.date() or str(moment.year) not in text:
        raise ValueError(f"`{text}` needs a day, a month and a four-digit year. {advice}")
    if swapped != moment:
        raise ValueError(f"`{text}` could be in {moment:%B} or in {swapped:%B}. {advice}")
    return moment if moment == other else datetime.combine(moment, day_at, moment.tzinfo)


def parse_zone(value: object) -> ZoneInfo:
    name = str(value).replace(" ", "_")
    # EST and its like are fixed offsets, an hour out for half of the year.
    if "/" not in name and name.upper() not in ("UTC", "GMT"):
        near = sorted(z for z in available_timezones() if z.lower().endswith(f"/{name.lower()}"))
        example = near[0] if near else "America/New_York"
        raise ValueError(f"`{value}` is not a region and a city. Write it as {example}.")
    try:
        return ZoneInfo(name)
    except KeyError, ValueError, OSError:
        known = {zone.lower(): zone for zone in available_timezones()}
    if name.lower() in known:
        return ZoneInfo(known[name.lower()])
    near = get_close_matches(name.lower(), known, n=1, cutoff=0)
    raise ValueError(f"There is no time zone `{value}`. Did you mean `{known[near[0]]}`?")
