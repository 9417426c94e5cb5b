"""A term's sheet and export, from stored results: `python -m benchmarks.term`.

The lesson is graded once for a small class. Every student of every assignment then gets one of
those hand-ins, and one hand-in in ten is one or two days late. No written answer is marked.
"""

import argparse
import resource
import shutil
import sqlite3
import time
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from autograder.authoring.freshness import STAMP_FILE, Stamp, stamp
from autograder.commands.grade import grade
from autograder.commands.opening import open_gradebook
from autograder.commands.simulate import simulate
from autograder.config import CONFIG_FILE, Config, load_config
from autograder.config.term import load_term
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.database import FILE_NAME
from autograder.gradebook.slip_days import balance
from autograder.model.course import MANIFEST, Course
from autograder.model.storage import dump, load
from benchmarks import courses
from benchmarks.harness import TRIAGE, run, table

DISTINCT = 15
FIRST_DUE = datetime(2031, 1, 6, 17, tzinfo=UTC)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("students", type=int, nargs="?", default=5000)
    parser.add_argument("assignments", type=int, nargs="?", default=20)
    arguments = parser.parse_args()
    with TemporaryDirectory(prefix="benchmark-") as name:
        root = Path(name).resolve()
        make_term(root, arguments.students, arguments.assignments)
        measure(root)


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
            "Points Possible,,," + ",85" * assignments,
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
        graded = db.execute("SELECT attempt, submission, work FROM attempts").fetchall()
        for key in keys:
            stored, submission, work = draw.choice(graded)
            attempt = load(stored, Attempt)
            days = draw.choice((1, 2)) if draw.random() < 0.1 else 0
            receipt = replace(attempt.receipt, students=(), time=due + timedelta(days=days))
            row = key, dump(replace(attempt, receipt=receipt)), submission, work
            number = db.execute("INSERT INTO attempts VALUES (NULL, ?, 1, ?, '', ?, ?)", row)
            db.execute("UPDATE students SET attempt = ? WHERE key = ?", (number.lastrowid, key))


def _rename_build(config: Config) -> None:
    """The copies differ only in their names, so one build serves for all."""
    manifest, stamped = config.dist / "grader" / MANIFEST, config.dist / STAMP_FILE
    manifest.write_bytes(dump(replace(load(manifest.read_bytes(), Course), name=config.name)))
    last = load(stamped.read_bytes(), Stamp)
    fresh = stamp(config, (config.root / name for name in last.inputs))
    stamped.write_bytes(dump(replace(last, digest=fresh.digest)))


def measure(root: Path) -> None:
    export = ["export", "--to", "canvas", "--template", root / "canvas.csv", "--autograded"]
    rows = []
    for command in (["sheet"], export):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = run(TRIAGE, *command, "--course", root, "--file", root / f"{command[0]}.csv")[0]
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        cpu = sum(after[:2]) - sum(before[:2])
        rows.append([f"`{command[0]}`", f"{seconds:.1f}", f"{cpu:.1f}"])
    term = load_term(root)
    balance(term, "s00000")  # as in a server, the roster has been read
    started, cpu = time.perf_counter(), time.process_time()
    balance(term, "s00001")
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    rows.append(["one student's slip days", f"{seconds:.3f}", f"{cpu:.3f}"])
    table(["", "seconds", "CPU seconds"], *rows)


if __name__ == "__main__":
    main()
