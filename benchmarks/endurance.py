"""A very large class, a tenth of it hostile, graded while parts of the grader are killed.

As root it also mounts a small scratch disk and fills it. The last students then hand in on the
site, which is killed too. It fails on any wrong grade, on memory that grows, and on anything left
behind.
"""

import argparse
import csv
import json
import os
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import yaml
from openpyxl import Workbook

from autograder.authoring.build import ensure_built
from autograder.commands.links import make_links
from autograder.commands.opening import open_gradebook
from autograder.commands.simulate import Simulated, simulate
from autograder.config import load_config
from autograder.model.submission import Status
from benchmarks import courses, cpu
from benchmarks.harness import TRIAGE, environment, table
from tests.support import code

LIMITS = {"statement_seconds": 1, "case_seconds": 0.2, "memory_mb": 384, "disk_mb": 16}
HOSTILE = [
    "while True: pass",
    "import time; time.sleep(99)",
    "import os; os._exit(1)",
    "import ctypes; ctypes.string_at(0)",
    "while True: print('x' * 10**6)",
    "for n in range(10**6): open(str(n), 'wb').write(bytes(10**6))",
    "kept = [b'x' * 10**7 for _ in range(10**6)]",
    "import os; [os.fork() for _ in range(64)]",
    "import os; os.write(3, os.urandom(99))",
    "import tempfile; [tempfile.mkdtemp() for _ in range(10**6)]",
    "import subprocess; subprocess.Popen(['sleep', '999']); raise SystemExit",
    "import _thread, time; [_thread.start_new_thread(time.sleep, (99,)) for _ in range(10**4)]",
]
# Wrong answers for the judge to rebuild: a library's import, then a value of one of its types.
RETURNED = [
    ("import pandas", "pandas.DataFrame({'a': range(10**5), 'b': 'text'})"),
    ("import pandas", "pandas.Series(['a', 'b'] * 10**4, dtype='category')"),
    ("import pandas", "pandas.date_range('2031', periods=10**4, freq='h', tz='UTC')"),
    ("import scipy.sparse", "scipy.sparse.eye_array(10**4, format='csr')"),
    ("import scipy.sparse", "scipy.sparse.coo_array((2**40, 2**40))"),
    ("import collections", "collections.defaultdict(list, {n: [n] for n in range(10**4)})"),
]
IN_A_FUNCTION = "evaluate"
ON_SITE = 20  # one student in so many
SITE_SECONDS = 1800  # the most that their grading may take


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=10_000)
    size = parser.parse_args().size
    with TemporaryDirectory(prefix="endurance-") as name, _small_disk(Path(name, "tmp")) as disk:
        course = courses.triage(Path(name, "course"), os.environ.get("TRIAGE_CORPUS"))
        settings = course / "grading_config.yaml"
        settings.write_text(
            yaml.safe_dump(yaml.safe_load(settings.read_bytes()) | {"limits": LIMITS})
        )
        students = _class(course, Path(name, "class"), size)
        on_site = {each.key: _take(each.path) for each in students[-size // ON_SITE :]}
        roster = _roster(Path(name, "roster.xlsx"), students)
        command = [TRIAGE, "grade", Path(name, "class"), "--course", course, "--no-hints"]
        command += ["--roster", roster]
        started = time.monotonic()
        _disturbed_run(command, disk, course / "results/feedback")
        samples = _watched_run(command, disk)
        _hand_in_on_site(course, disk, on_site)
        seconds = time.monotonic() - started
        wrong = [*_wrong_grades(course, students)]
        left = [*disk.iterdir(), *_users_of(disk)]
        early, late = (_least(samples, tenth) for tenth in (2, 8))
        table(
            ["measure", "value"],
            ["submissions, and those of them on the site", f"{size}, {len(on_site)}"],
            ["seconds", round(seconds)],
            ["wrong grades", len(wrong)],
            ["files and processes left", len(left)],
            ["MB in the main process and the judges, early and late", f"{early[0]}, {late[0]}"],
            ["their descriptors, early and late", f"{early[1]}, {late[1]}"],
        )
        if wrong or left or late[0] > 1.2 * early[0] or late[1] > early[1] + 10:
            raise SystemExit(f"Failed: {wrong[:10]} {left[:10]}")


@contextmanager
def _small_disk(folder: Path) -> Iterator[Path]:
    folder.mkdir()
    if os.geteuid():
        yield folder
        return
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=300m", "tmpfs", folder], check=True)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def _class(course: Path, folder: Path, size: int) -> list[Simulated]:
    students = simulate(load_config(course), folder, size)
    readable = [student for student in students if student.status is Status.GRADED]
    for number, (student, attack) in enumerate(zip(readable[::10], cycle(HOSTILE))):
        if number % 5:
            notebook = json.loads(student.path.read_bytes())
            notebook["cells"].insert(1, code(attack))
            student.path.write_text(json.dumps(notebook), encoding="utf-8")
        else:
            _replace_answer(student, "", attack)
    for student, (imports, value) in zip(readable[5::40], cycle(RETURNED)):
        _replace_answer(student, imports, f"return {value}")
    return students


def _replace_answer(student: Simulated, imports: str, body: str) -> None:
    """With no check cell, so that the earlier and better definition does not count."""
    notebook, check = json.loads(student.path.read_bytes()), f'grader.check("{IN_A_FUNCTION}")'
    notebook["cells"] = [c for c in notebook["cells"] if "".join(c["source"]) != check]
    notebook["cells"].append(code(f"{imports}\ndef {IN_A_FUNCTION}(*a, **k):\n    {body}"))
    student.path.write_text(json.dumps(notebook), encoding="utf-8")
    student.faults[IN_A_FUNCTION] = body


def _take(path: Path) -> bytes:
    data = path.read_bytes()
    path.unlink()
    return data


def _roster(path: Path, students: list[Simulated]) -> Path:
    book = Workbook()
    for key in ("id", *(student.key for student in students)):
        book.active.append([key])
    book.save(path)
    return path


def _start(command: list, disk: Path, stdout: int = subprocess.DEVNULL) -> psutil.Popen:
    variables = environment(TRIAGE) | {"TMPDIR": str(disk)}
    return psutil.Popen(command, env=variables, stdout=stdout)


def _disturbed_run(command: list, disk: Path, feedback: Path) -> None:
    main = _start(command, disk)
    _kill_a_parent_and_a_judge(main)  # while the class is read
    while main.poll() is None and not any(feedback.glob("*.html")):
        time.sleep(1)
    _kill_a_parent_and_a_judge(main)  # while it is graded
    time.sleep(3)
    if disk.is_mount():
        with suppress(OSError), (disk / "filler").open("wb", buffering=0) as filler:
            while True:
                filler.write(bytes(2**20))
        time.sleep(5)
        (disk / "filler").unlink()
        time.sleep(2)
    if main.poll() is not None:
        raise SystemExit("Failed: the run ended before it was killed.")
    main.kill()
    main.wait()


def _kill_a_parent_and_a_judge(main: psutil.Popen) -> None:
    for victims in (lambda: main.children()[0].children(), main.children):
        while main.poll() is None:
            time.sleep(2)
            with suppress(IndexError, psutil.NoSuchProcess):
                victims()[0].kill()
                break


def _watched_run(command: list, disk: Path) -> list[tuple[int, int]]:
    main, samples = _start(command, disk), []
    while main.poll() is None:
        with suppress(psutil.Error):
            if judges := main.children():
                ours = [main, *judges]
                memory = sum(process.memory_info().rss for process in ours)
                samples.append((memory >> 20, sum(process.num_fds() for process in ours)))
        time.sleep(1)
    return samples


def _hand_in_on_site(course: Path, disk: Path, files: dict[str, bytes]) -> None:
    """The server is killed just after the last receipt, and another must grade what it took."""
    command = [TRIAGE, "serve", "--course", course, "--port", "0"]
    with _start(command, disk, subprocess.PIPE) as main:
        try:
            server = cpu.Server(main.pid, main.stdout.readline().decode().split()[1])
            for link in make_links(course, server.url, only=[*files]):
                browser = cpu.Browser(server)
                browser.visit(link.address)
                browser.visit("assignment/triage")
                browser.visit(
                    browser.address, [("files", ("triage.ipynb", files[link.person.key]))]
                )
        finally:
            main.kill()
    with _start(command, disk) as main, open_gradebook(course, None) as book:
        deadline = time.monotonic() + SITE_SECONDS
        while time.monotonic() < deadline and main.poll() is None:
            time.sleep(2)
            if all(map(book.store.attempts, files)) and not book.store.ungraded():
                break
        main.terminate()


def _least(samples: list[tuple[int, int]], tenth: int) -> list[int]:
    """Over that tenth of the run. Open sandboxes raise single samples; a leak raises them all."""
    part = samples[len(samples) * tenth // 10 : len(samples) * (tenth + 1) // 10]
    return [min(column) for column in zip(*part, strict=True)]


def _users_of(disk: Path) -> list[psutil.Process]:
    return [p for p in psutil.process_iter(["cwd"]) if (p.info["cwd"] or "").startswith(str(disk))]


def _wrong_grades(course: Path, students: list[Simulated]) -> Iterator[str]:
    """Each student loses exactly the faulty questions, and one fault always costs the same."""
    with (course / "results/grades.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    points = {q.name: float(q.points) for q in ensure_built(load_config(course)).course.questions}
    scores = defaultdict(set)
    for student in students:
        row = rows[student.key]
        if row["status"] != student.status or (row["autograded"] == "") == (
            row["status"] == "graded"
        ):
            yield f"{student.key} is {row['status']}"
        elif student.status is Status.GRADED:
            if {name for name in points if float(row[name]) < points[name]} != student.loses:
                yield f"{student.key} has {dict(student.faults)} and scored {row}"
            if len(student.faults) == 1:
                scores[*student.faults.items()].add(row["autograded"])
    yield from (f"{fault} scored {seen}" for fault, seen in scores.items() if len(seen) > 1)


if __name__ == "__main__":
    main()
