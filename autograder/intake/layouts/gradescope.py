"""`submission_<id>/` folders, and one YAML file that says whose each is."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import partial

lazy import yaml

from autograder.errors import InputError
from autograder.intake.attempt import Claim
from autograder.intake.entries import READ_ERRORS, FileEntry
from autograder.model.submission import Receipt, Student

METADATA = "submission_metadata.yml"
_MAX_LINE = 2**16
_MAX_BLOCK_LINES = 1_000
_MAX_NESTING = 500  # libyaml's loader recurses in C, with no limit of its own

_FOLDER = re.compile(rb"(?:\xef\xbb\xbf)?['\"]?(submission_\d+)['\"]?:")
_FIELD = re.compile(rb"  ['\"]?:?(\w+)['\"]?:")
_TIME = re.compile(rb"(\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d)(?:\.\d+)? ?([+-]\d\d:?\d\d)?")


def claims(entries: Sequence[FileEntry]) -> dict[str, Claim]:
    metadata = next((entry for entry in entries if entry.path == METADATA), None)
    if metadata is None or metadata.refusal:
        return {}
    try:
        with metadata.open() as file:
            fields = _fields(iter(partial(file.readline, _MAX_LINE), b""))
    except READ_ERRORS as error:
        raise InputError(METADATA, "It cannot be read.", "Export it again.") from error
    claimed = {}
    for folder in fields.keys() & {entry.top for entry in entries}:
        students = _students(b"".join(fields[folder][b"submitters"]), folder)
        time = _time(b"".join(fields[folder][b"created_at"]))
        claimed[folder] = Claim(Receipt(students, folder, time, active=True), "")
    return claimed


def _fields(lines: Iterable[bytes]) -> dict[str, dict[bytes, list[bytes]]]:
    """The lines of the two fields that we need.

    Nearly all of the file is the test output of every attempt. Parsing it would take longer than
    grading, and a stray `...` in it stops YAML loaders.
    """
    fields: dict[str, dict[bytes, list[bytes]]] = {}
    current: dict[bytes, list[bytes]] = defaultdict(list)
    block, whole = None, True
    for line in lines:
        if whole and not line.startswith((b"   ", b"  - ")) and line.strip():
            block = None
            if folder := _FOLDER.match(line):
                current = fields[folder[1].decode("ascii")] = defaultdict(list)
            elif (field := _FIELD.match(line)) and field[1] in (b"submitters", b"created_at"):
                block = current[field[1]]
        if block is not None and len(block) < _MAX_BLOCK_LINES:
            block.append(line)
        whole = line.endswith(b"\n")
    return fields


def _students(block: bytes, folder: str) -> tuple[Student, ...]:

    if sum(map(block.count, (b"[", b"{", b"- ", b"? ", b": "))) > _MAX_NESTING:
        return (Student(folder),)
    try:
        # This loader keeps every value as text, and with it the zeros before a student number.
        (people,) = yaml.load(block, getattr(yaml, "CBaseLoader", yaml.BaseLoader)).values()
        details = [{key.lstrip(":"): _text(value) for key, value in p.items()} for p in people]
    except yaml.YAMLError, AttributeError, ValueError, RecursionError:
        details = []
    students = {}
    for number, person in enumerate(details, 1):
        name, email, sid = (person.get(field, "") for field in ("name", "email", "sid"))
        key = email.lower() or sid or f"{folder}-{number}"
        students[key] = Student(key, name, email, (sid,) if sid else ())
    return tuple(students.values()) or (Student(folder),)


def _text(value: object) -> str:
    return value.strip() if isinstance(value, str) and value not in ("~", "null") else ""


def _time(block: bytes) -> datetime | None:
    found = _TIME.search(block)
    try:
        return found and datetime.fromisoformat((found[1] + (found[2] or b"Z")).decode("ascii"))
    except ValueError:
        return None
