"""`triage init --term`: a term folder around the courses that are there, or around a new one."""

import json
from pathlib import Path

from autograder.commands.examples import TRIAGE
from autograder.commands.init import GITIGNORE, init_example
from autograder.config.names import CONFIG_FILE, TERM_FILE
from autograder.errors import InputError
from autograder.model.files import write_files

ROSTER = "roster.csv"

_SETTINGS = """\
title: {title}
timezone:  # where you teach, such as America/New_York; for every date that names no zone
roster: {roster}  # the class list, such as the LMS's gradebook export

staff:
  # - {{name: Your name, email: you@example.edu, role: instructor}}
  # - {{name: Their name, email: them@example.edu, role: ta}}

slip_days: 0  # late days that each student may take in the term with no penalty

# Each is a course folder inside this one. Its due date is under `late` in its {config}.
assignments:
{assignments}\
    # opens: 2030-03-01 09:00  # until then, the site does not show it to students
    # attempts: 10  # hand-ins that the site takes from each student
    # slip_days: 2  # the most that a student may spend on it
"""


def init_term(folder: Path, example: str | None) -> list[str]:
    """Returns the folders that the new term lists."""
    if (folder / TERM_FILE).exists():
        problem = f"It already has {TERM_FILE}, and `init` never overwrites."
        raise InputError(str(folder), problem, "Add assignments by editing that file.")
    if (folder / CONFIG_FILE).exists():
        problem = "This is a course folder, and a term goes around its courses."
        raise InputError(str(folder), problem, "Name the folder above it, or a new one.")
    if example or not _courses_in(folder):
        init_example(folder / (example or TRIAGE), example or TRIAGE)
    courses = _courses_in(folder)
    settings = _SETTINGS.format(
        title=_quoted(folder.resolve().name or "My term"),
        roster=ROSTER,
        config=CONFIG_FILE,
        assignments="".join(f"  - folder: {_quoted(name)}\n" for name in courses),
    )
    files = {TERM_FILE: settings.encode(), ROSTER: b"id,name,email\n", ".gitignore": GITIGNORE}
    write_files(folder, {k: data for k, data in files.items() if not (folder / k).exists()})
    return courses


def _courses_in(folder: Path) -> list[str]:
    found = (path.parent for path in folder.glob(f"*/{CONFIG_FILE}"))
    return sorted(each.name for each in found if not each.is_symlink())


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # a JSON string is also one in YAML
