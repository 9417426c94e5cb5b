"""A term's sheet, export and site, from stored results: `python -m benchmarks.term`.

The lesson is graded once for a small class. Every student of every assignment then gets a copy of
one of those hand-ins, with its result and its written answers marked. One in ten is late.
"""

import argparse
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from autograder.authoring.freshness import STAMP_FILE, Stamp, stamp
from autograder.commands.grade import grade
from autograder.commands.links import make_links
from autograder.commands.opening import open_gradebook
from autograder.commands.simulate import simulate
from autograder.config import CONFIG_FILE, Config, load_config
from autograder.gradebook.attempts import Attempt, digest_of
from autograder.gradebook.database import FILE_NAME
from autograder.model.course import MANIFEST, Course
from autograder.model.storage import dump, load
from benchmarks import courses, cpu
from benchmarks.harness import TRIAGE, table

DISTINCT = 15
IDLE_SECONDS = 30
FIRST_DUE = datetime(2031, 1, 6, 17, tzinfo=UTC)
_COPIES = (
    "INSERT INTO contents VALUES (:own, '')",
    "INSERT INTO results SELECT :own, edition, failure, doubts, earned, result"
    " FROM results WHERE work = :work",
    "INSERT INTO answers SELECT random() & 0xFFFFFFFFFFFFF, :key, question, place, digest, :own,"
    " text, elsewhere, origin, displays FROM answers WHERE student = :author",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("students", type=int, nargs="?", default=5000)
    parser.add_argument("assignments", type=int, nargs="?", default=20)
    arguments = parser.parse_args()
    with TemporaryDirectory(prefix="benchmark-") as name:
        root = Path(name).resolve()
        make_term(root, arguments.students, arguments.assignments)
        table(["", "CPU"], *commands(root), *site(root))


def make_term(root: Path, students: int, assignments: int) -> None:
    lesson = courses.triage(root / "lesson", None)
    simulate(load_config(lesson), root / "class", DISTINCT)
    grade(root / "class", lesson, own_code=True, hints=False)
    keys = [f"s{number:05}" for number in range(students)]
    names = [f"hw{number}" for number in range(assignments)]
    header = ",".join(f"{name} ({number})" for number, name in enumerate(names))
    files = {
        "roster.csv": ["id,name", *(f"{key},Student {key}" for key in keys)],
        "term.yaml": [
            "title: Benchmark\ntimezone: UTC\nroster: roster.csv\nslip_days: 3\nassignments:",
            *(f"  - {name}" for name in names),
        ],
        "canvas.csv": [
            f"Student,ID,SIS Login ID,Section,{header}",
            "Points Possible,,," + ",100" * assignments,
            *(f"Student {key},{number},{key},A" for number, key in enumerate(keys, 1000)),
        ],
    }
    for path, lines in files.items():
        (root / path).write_text("\n".join(lines), encoding="utf-8")
    settings = (lesson / CONFIG_FILE).read_text(encoding="utf-8")
    dues = {name: FIRST_DUE + timedelta(weeks=week) for week, name in enumerate(names)}
    for name, due in dues.items():
        shutil.copytree(lesson, root / name, ignore=shutil.ignore_patterns("grades.csv"))
        own = settings.replace("name: triage", f"name: {name}")
        late = f"\nlate: {{due: {due:%Y-%m-%d %H:%M}, penalty_per_day: 10%}}\n"
        (root / name / CONFIG_FILE).write_text(own + late, encoding="utf-8")
    for name, due in dues.items():
        _fill(root / name, keys, due)


def _fill(folder: Path, keys: list[str], due: datetime) -> None:
    """Copy rows, since taking in 100,000 notebooks is not what this measures."""
    config, draw = load_config(folder), Random(folder.name)
    _rename_build(config)
    with closing(sqlite3.connect(config.results / FILE_NAME)) as db, db:
        db.execute("UPDATE assignment SET name = ?", (config.name,))
    with open_gradebook(folder, None) as book, book.transaction():
        db = book.db
        db.execute("UPDATE results SET edition = ?", (book.store.judge_edition,))
        graded = db.execute("SELECT student, attempt, submission, work FROM attempts").fetchall()
        for key in keys:
            author, stored, submission, work = draw.choice(graded)
            attempt = load(stored, Attempt)
            days = draw.choice((1, 2)) if draw.random() < 0.1 else 0
            receipt = replace(attempt.receipt, students=(), time=due + timedelta(days=days))
            own = digest_of(key.encode())  # so that no two students share a stored result
            names = {"key": key, "author": author, "work": work, "own": own}
            for query in _COPIES:
                db.execute(query, names)
            row = key, dump(replace(attempt, receipt=receipt)), submission, own
            number = db.execute("INSERT INTO attempts VALUES (NULL, ?, 1, ?, '', ?, ?)", row)
            db.execute("UPDATE students SET attempt = ? WHERE key = ?", (number.lastrowid, key))
        db.execute("UPDATE attempts SET edition = ?", (book.store.reader_edition,))
        db.execute(
            "INSERT INTO marks SELECT NULL, student, question, digest, '[]', '3', '', 'ta', ?, 1, 0"
            " FROM answers",
            (due.isoformat(),),
        )


def _rename_build(config: Config) -> None:
    """The copies differ only in their names, so one build serves for all."""
    manifest, stamped = config.dist / "grader" / MANIFEST, config.dist / STAMP_FILE
    manifest.write_bytes(dump(replace(load(manifest.read_bytes(), Course), name=config.name)))
    last = load(stamped.read_bytes(), Stamp)
    fresh = stamp(config, (config.root / name for name in last.inputs))
    stamped.write_bytes(dump(replace(last, digest=fresh.digest)))


def commands(root: Path) -> Iterator[tuple[str, str]]:
    export = ["export", "--to", "canvas", "--template", root / "canvas.csv"]
    for command in (["sheet"], export):
        where = "--course", root, "--file", root / f"{command[0]}.csv"
        yield f"`{command[0]}`", f"{cpu.of_command(TRIAGE, *command, *where):.1f} s"


def site(root: Path) -> Iterator[tuple[str, str]]:
    with cpu.serving("serve", "--course", root, "--port", 0) as server:
        yield "starting the site", f"{server.seconds():.1f} s"
        started = server.seconds()
        time.sleep(IDLE_SECONDS)
        yield "the idle site", f"{(server.seconds() - started) / IDLE_SECONDS:.1%} of a core"
        student, staff = cpu.Browser(server), cpu.Browser(server)
        for browser, who in ((student, "s00001"), (staff, "instructor")):
            browser.visit(make_links(root, server.url, only=[who])[0].address)
        for name, browser, path in (
            ("a student's first page", student, ""),
            ("a student's assignment", student, "assignment/hw0"),
            ("the staff's first page", staff, ""),
            ("an assignment's marking page", staff, "staff/hw0/"),
            ("its release page", staff, "staff/hw0/release"),
            ("its grades.csv", staff, "staff/hw0/grades"),
        ):
            yield name, f"{browser.milliseconds(path)} ms"
        staff.visit("staff/hw0/release")
        staff.visit("staff/hw0/release", anyway="yes")
        yield "a student's released grade", f"{student.milliseconds('assignment/hw0')} ms"


if __name__ == "__main__":
    main()
