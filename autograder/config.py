"""`grading_config.yaml`: a course's settings, read so that a slip names its line and its fix."""

import re
from dataclasses import asdict, dataclass, field, fields, is_dataclass
from datetime import UTC, datetime, tzinfo
from difflib import get_close_matches
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args, get_type_hints
from zoneinfo import ZoneInfo, available_timezones

import yaml
from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
    PlainValidator,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    with_config,
)
from pydantic_core import ErrorDetails

from autograder.errors import CourseError
from autograder.model.course import Limits

CONFIG_FILE = "grading_config.yaml"
MAX_YAML_BYTES = 500_000
MAX_YAML_DEPTH = 8
MAX_YAML_VALUES = 100_000  # aliases can make far more values than the file has bytes

T = TypeVar("T")
Place = tuple[str | int, ...]
strict = with_config(ConfigDict(extra="forbid", allow_inf_nan=False, str_strip_whitespace=True))


def suggestion(word: str, known: list[str]) -> str:
    """A sentence that offers the nearest of `known`, or else all of them."""
    near = get_close_matches(word.lower().replace("-", "_"), known, n=1)
    return f"Did you mean `{near[0]}`?" if near else f"Use one of: {', '.join(known)}."


def parse_moment(text: str, zone: tzinfo | None) -> datetime:
    """A deadline as people write it. A day alone means its end. Raises ValueError."""
    moment = _read_date(text, zone)
    if moment.tzinfo is not None and moment.tzinfo is not zone:
        return moment
    if zone is None:
        raise ValueError(
            f"`{text}` has no time zone. Add one under `late`, such as `timezone: Europe/Paris`."
        )
    moment = moment.replace(tzinfo=zone)
    if moment.utcoffset() != moment.replace(fold=1).utcoffset():
        raise ValueError(
            f"The clocks change at `{text}`, so it happens twice or never. "
            "Add its offset, such as -05:00, or choose another time."
        )
    return moment


def _read_date(text: str, zone: tzinfo | None) -> datetime:
    from dateutil.parser import parse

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
    except (ValueError, OverflowError):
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
    return moment if moment == other else moment.replace(hour=23, minute=59, second=59)


def _moment(value: object, info: ValidationInfo) -> datetime:
    return parse_moment(str(value), (info.data or {}).get("timezone"))


def _zone(value: object) -> ZoneInfo:
    name = str(value).replace(" ", "_")
    # EST and its like are fixed offsets, an hour out for half of the year.
    if "/" not in name and name.upper() not in ("UTC", "GMT"):
        near = sorted(z for z in available_timezones() if z.lower().endswith(f"/{name.lower()}"))
        example = near[0] if near else "America/New_York"
        raise ValueError(f"`{value}` is not a region and a city. Write it as {example}.")
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        known = {zone.lower(): zone for zone in available_timezones()}
    if name.lower() in known:
        return ZoneInfo(known[name.lower()])
    near = get_close_matches(name.lower(), known, n=1, cutoff=0)
    raise ValueError(f"There is no time zone `{value}`. Did you mean `{known[near[0]]}`?")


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


def _path(value: object, info: ValidationInfo) -> Path:
    if not isinstance(value, str):
        raise ValueError("This is not a path. Give one file or folder.")
    folder: Path = info.context or Path()
    return folder / value.replace("\\", "/")


def _existing(path: Path) -> Path:
    if not path.exists():
        beside = sorted(other.name for other in path.parent.glob(f"*{path.suffix}"))
        advice = suggestion(path.name, beside) if beside else "Paths start at the course folder."
        raise ValueError(f"There is no {path}. {advice}")
    return path


def _positive(limits: Limits) -> Limits:
    for name, value in asdict(limits).items():
        if value <= 0:
            raise ValueError(f"`{name}` is {value:g}, so nothing could run. Make it more than 0.")
    return limits


Moment = Annotated[datetime, PlainValidator(_moment)]
Share = Annotated[Fraction, PlainValidator(_share)]
NewPath = Annotated[Path, PlainValidator(_path)]
ExistingPath = Annotated[NewPath, AfterValidator(_existing)]


@strict
@dataclass(frozen=True, kw_only=True)
class LatePolicy:
    timezone: Annotated[ZoneInfo, PlainValidator(_zone)] | None = None  # before the dates use it
    due: Moment | None = None
    grace_minutes: Annotated[int, Field(ge=0, le=525_600)] = 0
    penalty_per_day: Share = Fraction(0)
    max_penalty: Share = Fraction(1)
    lms_penalises: bool = False
    extensions: dict[str, Moment] = field(default_factory=dict)


@strict
@dataclass(frozen=True, kw_only=True)
class DataFolders:
    bundled: ExistingPath | None = None
    prepared: NewPath | None = None
    script: ExistingPath | None = None

    @property
    def available(self) -> tuple[Path, ...]:
        """The data sets that exist. A build uses the first."""
        return tuple(path for path in (self.prepared, self.bundled) if path and path.is_dir())


@strict
@dataclass(frozen=True, kw_only=True)
class Gradescope:
    """What the assignment is given on Gradescope, so that the bundle stays within it."""

    minutes: Annotated[int, Field(ge=1)] = 10
    memory_mb: Annotated[int, Field(ge=384)] = 768


@strict
@dataclass(frozen=True, kw_only=True)
class Handout:
    """In place of a master: what otter generated from one."""

    tests: ExistingPath
    notebook: ExistingPath | None = None
    solved: ExistingPath | None = None
    files: ExistingPath | None = None  # handed out
    grading_files: ExistingPath | None = None  # in the sandbox, but not handed out
    staff_files: ExistingPath | None = None  # for the tests alone
    student_files: tuple[str, ...] = ()  # those among `files` that students edit and hand in
    cell_seed: Annotated[int, Field(ge=0, lt=2**32)] | None = None
    seed_variable: str = ""
    written: dict[str, Annotated[float, Field(ge=0)]] = field(default_factory=dict)  # points


@strict
@dataclass(frozen=True, kw_only=True)
class Settings:
    name: Annotated[str, Field(min_length=1)]
    master: ExistingPath | None = None
    handout: Handout | None = None
    seed: Annotated[int, Field(ge=0)]
    title: str = ""
    requirements: tuple[str, ...] = ()
    blank_passes: tuple[str, ...] = ()  # questions whose tests are known to pass a blank notebook
    adopted: bool = False  # slips that otter accepts are reported, and do not stop a build
    not_secret: tuple[str, ...] = ()  # in an adopted course, questions whose leaks are meant
    data: DataFolders = DataFolders()
    limits: Annotated[Limits, AfterValidator(_positive)] = field(default_factory=Limits)
    late: LatePolicy = field(default_factory=LatePolicy)
    gradescope: Gradescope = Gradescope()


@dataclass(frozen=True, kw_only=True)
class Config(Settings):
    """Every path is absolute."""

    root: Path

    @property
    def results(self) -> Path:
        return self.root / "results"

    @property
    def assignment(self) -> Path:
        return self.root / "assignment"

    @property
    def dist(self) -> Path:
        return self.root / "dist"


def load_config(folder: Path) -> Config:
    root = folder.resolve()
    if not (root / CONFIG_FILE).is_file():
        raise CourseError(
            str(root),
            f"There is no {CONFIG_FILE} here.",
            "Give the course folder with --course, or make one with `triage init`.",
        )
    settings = read_yaml(root / CONFIG_FILE, Settings)
    if settings.master and settings.handout:
        raise CourseError(CONFIG_FILE, "It has both `master` and `handout`.", "Keep one.")
    if not (settings.master or settings.handout):
        raise CourseError(CONFIG_FILE, "`master` is missing.", "Add a line `master: ...`.")
    return Config(root=root, **vars(settings))


def read_yaml(path: Path, kind: type[T]) -> T:
    """A YAML file as `kind`. Values stay text until their field says what they are."""
    document = _Document(path)
    try:
        return TypeAdapter(kind).validate_python(document.read(), context=path.parent)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the spelling is the thing to fix.
        first = min(error.errors(), key=lambda details: details["type"] == "missing")
        raise CourseError(document.where(first["loc"]), *_explain(first, kind)) from None


class _Document:
    """YAML as plain values, with the line of each."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.lines: dict[Place, int] = {}

    def where(self, place: Place) -> str:
        while place and place not in self.lines:
            place = place[:-1]
        if not place:
            return self.path.name
        keys = ".".join(part for part in place if isinstance(part, str))
        return f"{self.path.name}, line {self.lines[place]} ({keys})"

    def read(self) -> object:
        try:
            if self.path.stat().st_size > MAX_YAML_BYTES:
                raise self._too_large()
            node = yaml.compose(self.path.read_bytes(), yaml.SafeLoader)
        except yaml.MarkedYAMLError as error:
            mark = error.context_mark or error.problem_mark
            raise CourseError(
                f"{self.path.name}, line {mark.line + 1 if mark else 1}",
                f"This is not YAML: {error.problem}.",
                "Indent with spaces, and put quotes around text that holds a colon.",
            ) from None
        except yaml.YAMLError:
            raise CourseError(self.path.name, "This is not text.", "Save it as UTF-8.") from None
        except RecursionError:
            raise self._too_large() from None
        return self._plain(node, ()) if node else {}

    def _plain(self, node: yaml.Node, place: Place) -> object:
        if len(place) > MAX_YAML_DEPTH or len(self.lines) > MAX_YAML_VALUES:
            raise self._too_large()
        if isinstance(node, yaml.ScalarNode):
            return node.value
        if isinstance(node, yaml.SequenceNode):
            return [self._child(item, item, (*place, i)) for i, item in enumerate(node.value)]
        pairs = {}
        for key, value in node.value:
            name = key.value if isinstance(key, yaml.ScalarNode) else "?"
            child = self._child(key, value, (*place, name))
            if not value.tag.endswith(":null"):  # a key with nothing after it keeps its default
                pairs[name] = child
        return pairs

    def _child(self, key: yaml.Node, value: yaml.Node, place: Place) -> object:
        earlier = self.lines.get(place)
        self.lines[place] = key.start_mark.line + 1
        if earlier:
            raise CourseError(
                self.where(place), f"`{place[-1]}` is already set on line {earlier}.", "Keep one."
            )
        return self._plain(value, place)

    def _too_large(self) -> CourseError:
        return CourseError(
            self.path.name,
            f"This is over {MAX_YAML_BYTES:,} bytes, {MAX_YAML_VALUES:,} values "
            f"or {MAX_YAML_DEPTH} levels deep.",
            "Check that it is the right file.",
        )


_WANTED = {
    "int": "a whole number with no unit, such as 30",
    "float": "a number with no unit, such as 2.5",
    "bool": "true or false",
    "string": "some text",
    "tuple": "a list, such as [one, two]",
    "dict": "`name: value` lines, indented under it",
    "dataclass": "`key: value` lines, indented under it",
}


def _explain(details: ErrorDetails, kind: Any) -> tuple[str, str]:
    """The problem and the remedy."""
    place, error = details["loc"], details["type"]
    if error == "missing":
        return f"`{place[-1]}` is missing.", f"Add a line `{place[-1]}: ...`."
    if error == "unexpected_keyword_argument":
        return f"There is no setting `{place[-1]}` here.", _fix_key(kind, place)
    if error == "value_error":
        problem, _, remedy = str(details["ctx"]["error"]).rpartition(". ")
        return f"{problem}.", remedy
    wanted = _WANTED.get(error.partition("_")[0])
    remedy = f"Write {wanted}." if wanted else f"{details['msg'].replace('Input', 'It')}."
    return f"`{str(details['input'])[:60]}` does not fit here.", remedy


def _fix_key(kind: Any, place: Place) -> str:
    *parents, key = map(str, place)
    for part in parents:
        if is_dataclass(kind):
            kind = get_type_hints(kind)[part]
            kind = Handout if Handout in get_args(kind) else kind
        else:
            kind = next(item for item in reversed(get_args(kind)) if item is not ...)
    for name, section in get_type_hints(kind).items():
        if is_dataclass(section) and key in {setting.name for setting in fields(section)}:
            return f"Indent it under `{name}:`."
    return suggestion(key, [setting.name for setting in fields(kind)])
