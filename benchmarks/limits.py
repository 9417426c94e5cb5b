"""Each documented limit, from just under and just over, through the real command.

Words on the command line pick limits by name. The slow ones run only when picked.
The three time limits are tried at low settings. Every other limit has its default.
"""

import csv
import html
import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import batched
from pathlib import Path

from openpyxl import Workbook

from autograder.model.course import Build
from benchmarks import limits_site
from benchmarks.harness import TRIAGE, environment, run, table
from benchmarks.limits_site import SITE_LIMITS, SiteLimit
from tests.intake.samples import folder_of, zipped
from tests.support import case, code, markdown, notebook, question, raw, write_course

MB = 2**20
CAP_MB, CAP_SECONDS, SLOW_CAP_SECONDS = 3800, 90, 300  # for each command
# A small process in between: a child's peak memory starts from its parent's.
CAPPED = f"""
import resource, subprocess, sys
resource.setrlimit(resource.RLIMIT_AS, ({CAP_MB * MB},) * 2)
status = subprocess.run(sys.argv[2:], timeout=int(sys.argv[1])).returncode
print(status, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)
"""
COURSES = {
    "course": "",
    "term/served": "",
    "hasty": "limits: {statement_seconds: 2, notebook_seconds: 3, case_seconds: 2}\n",
}
TEST = """
def test_answer(answer):
    import contextlib, io

    with contextlib.redirect_stdout(io.StringIO()) as printed:
        value = answer()
    assert value is not None
    assert printed.getvalue()[-1:] in ("", "\\n"), "The printed text is cut short."
    for _ in range(int(value) if isinstance(value, float) else 0):  # work for the judge
        sum(range(10**6))
"""
ANSWER = "def answer():\n    return 1"
PROMPT = "Say in a sentence why this is the answer."
MASTER = [
    raw("# ASSIGNMENT CONFIG\nexport_cell: false\ntests:\n  ok_format: false"),
    *question("answer", "Write `answer`.", code(ANSWER + " # SOLUTION"), case(TEST, points=1)),
    *question("why", PROMPT, markdown("Nothing else is so plainly right."), manual=True, points=1),
]

Command = list[object]
Setup = Callable[[Path, int], Command]  # writes the input for a size into a folder


def saved(*cells: dict, answer: str = ANSWER) -> bytes:
    return json.dumps(notebook([code(answer), markdown(PROMPT), *cells])).encode()


WORK = saved()


def hand_in(files: Callable[[int], dict], course: str = "course") -> Setup:
    """Ada's files, and after them a classmate's plain right answer."""

    def setup(folder: Path, size: int) -> Command:
        folder_of(folder / "class", files(size) | {"bo.ipynb": saved(code("bo = 1"))})
        return ["grade", "class", "--course", folder.parent / course, "--out", "out", "--no-hints"]

    return setup


def archive(files: Callable[[int], dict]) -> Setup:
    return hand_in(lambda n: {"ada.zip": zipped({"hw.ipynb": WORK} | files(n))})


def cells(make: Callable[[int], list[dict]]) -> Setup:
    return hand_in(lambda n: {"ada.ipynb": saved(*make(n))})


def body(source: str, course: str = "course") -> Setup:
    """The body of Ada's function, in which `n` is the size."""
    start = "import os, threading, time, numpy\ndef answer(n={}):\n    "
    return hand_in(lambda n: {"ada.ipynb": saved(answer=start.format(n) + source)}, course)


def statements(source: Callable[[int], str]) -> Setup:
    """Top-level code that Ada's answer needs to have finished."""
    answer = "import time\ndef answer():\n    return done"
    return hand_in(lambda n: {"ada.ipynb": saved(code(source(n)), answer=answer)}, "hasty")


def roster(content: Callable[[int], str | bytes], name: str = "roster.csv") -> Setup:
    def setup(folder: Path, size: int) -> Command:
        folder_of(folder, {name: content(size)})
        return [*archive(lambda _: {})(folder, 0), "--roster", name]

    return setup


def sheet(rows: int, columns: int, cell: str = "9") -> str:
    ids = ["id", "ada", "bo", *(f"s{n}" for n in range(rows - 2))]
    return "".join(f"{key}{f',{cell}' * (columns - 1)}\n" for key in ids)


def workbook(rows: int = 3, notes: int = 0, sheets: int = 1) -> bytes:
    """The class is on the last sheet. `notes` is how many rows hold 32 kB of text."""
    book, data = Workbook(write_only=True), io.BytesIO()
    for _ in range(sheets - 1):
        book.create_sheet().append(["Nothing here"])
    last = book.create_sheet()
    for row in (["id", "note"], ["bo"], *[["ada"]] * (rows - 2)):
        last.append(row)
    for number in range(notes):
        last.append(["ada", f"{number:x>32000}"])
    book.save(data)
    return data.getvalue()


def nested(depth: int) -> dict:
    return {"ada.zip": zipped(nested(depth - 1))} if depth else {"hw.ipynb": WORK}


def outputs(lines: int) -> list[dict]:
    return [code("1") | {"outputs": [{"output_type": "stream", "text": ["1\n"] * lines}]}]


def settings(folder: Path, size: int) -> Command:
    write_course(folder, MASTER, "#" * size)
    return ["build"]


def master(folder: Path, size: int) -> Command:
    write_course(folder, [*MASTER, code("1", output="1" * size)])
    return ["build"]


def adoption(files: Callable[[int], dict[str, int]]) -> Setup:
    def setup(folder: Path, size: int) -> Command:
        config = raw(MASTER[0]["source"] + "\nfiles: [data]")
        folder_of(folder, {"old/hw.ipynb": json.dumps(notebook([config, *MASTER[1:]]))})
        for name, length in files(size).items():
            os.truncate(folder_of(folder / "old", {name: b""}) / name, length)
        return ["init", "new", "--from-otter", "old/hw.ipynb"]

    return setup


@dataclass(frozen=True)
class Limit:
    name: str
    under: int
    over: int
    outcome: str  # when it is passed
    message: str  # in the summary or Ada's feedback, and only when it is passed
    setup: Setup
    slow: bool = False


FULL, ZERO, LARGE, REFUSED = "works", "no points", "too large", "refused"
NEST = "v = 1\n    for _ in range(n): v = (v,)\n    return v"
SEEN = "\n    return time.sleep(0.5) or 1"  # time for the watch to look
FORK = (
    "ids = [os.fork() or (time.sleep(9), os._exit(0)) for _ in range(n)]\n"
    "    return time.sleep(0.5) or os.waitpid(ids[0], os.WNOHANG)[0] == 0 or None"
)
THREADS = (
    "threading.stack_size(2**16)\n    for _ in range(n):"
    " threading.Thread(target=time.sleep, args=[9], daemon=True).start()"
) + SEEN
FILES = "for i in range(n): os.mkdir(str(i))" + SEEN
FRAME = "import pandas\n    return pandas.DataFrame({'a': numpy.ones(n)})"
TEXTS = "import pandas\n    return pandas.Series(['a' * 1023] * n)"
SPARSE = "import scipy.sparse\n    return scipy.sparse.coo_array((n, 1))"
SPREAD = (  # over the three folders that can be written
    "import tempfile\n    for folder in '.', os.path.expanduser('~'), tempfile.gettempdir():"
    " open(folder + '/own', 'wb').write(bytes(n * 2**20 // 3))"
) + SEEN
DISK = "[open(f, 'wb').write(bytes(n * 2**19)) for f in 'ab']" + SEEN
# fmt: off
LIMITS = [
    Limit("hand-in: 256 MB", 255, 256, LARGE, "256 MB",
          archive(lambda n: {"report.pdf": b"%PDF" + bytes(n * MB)})),
    Limit("hand-in: 5,000 files", 5000, 5001, LARGE, "5,000 files",
          hand_in(lambda n: {f"ada/{i}.ipynb": WORK for i in range(n)})),
    Limit("hand-in: 4 nested zips", 4, 5, LARGE, "4 zips", hand_in(nested)),
    Limit("hand-in: 32 folders deep", 32, 33, LARGE, "32 folders",
          hand_in(lambda n: {"ada/" + "a/" * (n - 1) + "hw.ipynb": WORK})),
    Limit("hand-in: 32 folders deep in a zip", 32, 33, LARGE, "32 folders",
          archive(lambda n: {"a/" * n + "util.py": ""})),
    Limit("hand-in: path of 1,000", 1000, 1001, LARGE, "1,000 characters",
          archive(lambda n: {"a" * n: ""})),
    Limit("helpers: 200 files", 200, 201, FULL, "ran without",
          archive(lambda n: {f"{i}.csv": "1" for i in range(n)})),
    Limit("helpers: 20 MB", 20 * MB, 20 * MB + 1, FULL, "ran without",
          archive(lambda n: {"own.csv": b"1" * n})),
    Limit("notebook: 10,000 cells", 10_000, 10_001, LARGE, "10,000 cells",
          cells(lambda n: [code(f"x = {i}") for i in range(n - 2)])),
    Limit("notebook: 5 MB of text", 5 * MB - 99, 5 * MB, LARGE, "5 MB",
          cells(lambda n: [markdown("Why.\n" * (n // 5))])),
    Limit("notebook: 5 MB of code", 511, 513, LARGE, "5 MB",
          cells(lambda n: [code(f"x = '{'1' * 1017}'\n" * 10)] * n)),
    Limit("notebook: 5 MB in one statement", 5 * MB - 999, 5 * MB, LARGE, "5 MB",
          cells(lambda n: [code(f"x = '{'1' * n}'")])),
    Limit("notebook: 10 million values", 10**7 - 99, 10**7, LARGE, "10,000,000",
          cells(outputs)),
    Limit("roster: 64 MB", 64 * MB // 10_020, 64 * MB // 10_000, REFUSED, "64 MB",
          roster(lambda n: sheet(n, 1001, "98.765432"))),
    Limit("roster: 200,000 rows", 199_999, 200_000, REFUSED, "200,000 rows",
          roster(lambda n: "id\nbo\n" + "ada\n" * (n - 1))),
    Limit("roster: 16,384 columns", 16_384, 16_385, REFUSED, "16,384 columns",
          roster(lambda n: sheet(2, n))),
    Limit("roster: 10 million cells", 1999, 2000, REFUSED, "10,000,000 cells",
          roster(lambda n: sheet(n, 5000, "10"))),
    Limit("workbook: 64 MB unpacked", 2080, 2100, REFUSED, "64 MB",
          roster(lambda n: workbook(notes=n), "roster.xlsx")),
    Limit("workbook: 200,000 rows", 200_000, 200_001, REFUSED, "200,000 rows",
          roster(workbook, "roster.xlsx")),
    Limit("workbook: 50 sheets", 50, 51, REFUSED, "No column says",
          roster(lambda n: workbook(sheets=n), "roster.xlsx")),
    Limit("settings: 500 kB", 499_900, 500_000, REFUSED, "500,000 bytes", settings),
    Limit("master: 100 MB", 99 * MB, 100 * MB, REFUSED, "100 MB", master),
    Limit("adoption: 1,024 MB", 1023, 1025, REFUSED, "1024 MB",
          adoption(lambda n: {"data/all.bin": n * MB}), slow=True),
    Limit("adoption: 50,000 files", 49_999, 50_001, REFUSED, "50,000 files",
          adoption(lambda n: {f"data/{i}.txt": 1 for i in range(n)}), slow=True),
    Limit("statement_seconds: 2", 17, 30, ZERO, "2 seconds",
          statements(lambda n: f"done = time.sleep({n / 10}) or 1")),
    Limit("notebook_seconds: 3, doubled", 6, 10, ZERO, "ran out of time",
          statements(lambda n: "time.sleep(0.9)\n" * n + "done = time.sleep(0) or 1")),
    Limit("case_seconds: 2", 17, 30, ZERO, "2 seconds",
          body("return time.sleep(n / 10) or 1", "hasty")),
    Limit("memory_mb: 2048", 1950, 2050, ZERO, "memory", body("return len(bytes(n * 2**20))")),
    Limit("disk_mb: 256", 255, 257, ZERO, "256 MB", body(DISK)),
    Limit("disk_mb: 256, in all folders", 254, 258, ZERO, "256 MB", body(SPREAD)),
    Limit("processes: 64", 64, 65, ZERO, "64 processes", body(FORK)),
    Limit("threads: 512", 512, 513, ZERO, "thread", body(THREADS)),
    Limit("open files: 256", 245, 256, ZERO, "Too many open files",
          body("return len([open(os.devnull) for _ in range(n)])")),
    Limit("scratch: 20,000 files", 19_990, 20_010, ZERO, "20,000 files",
          body(FILES)),
    Limit("result: 4 MB", 4 * MB - 99, 4 * MB, ZERO, "too large", body("return [[]] * n")),
    Limit("result: 64 MB of arrays", 64 * MB, 64 * MB + 1, ZERO, "too large",
          body("return numpy.ones(n, 'u1')")),
    Limit("result: table of 64 MB", 8 * MB - 9, 8 * MB, ZERO, "too large", body(FRAME)),
    Limit("result: table of text", 4000, 70_000, ZERO, "too large", body(TEXTS)),
    Limit("result: sparse side of 2**23", 2**23, 2**23 + 1, ZERO, "too large", body(SPARSE)),
    Limit("result: nesting", 490, 1100, ZERO, "too large", body(NEST)),
    Limit("printed: 64 KB", 2**16, 2**16 + 1, ZERO, "cut short",
          body("return print('x' * (n - 1)) or 1")),
    Limit("judge: 60 s", 1000, 10**6, ZERO, "60 seconds", body("return float(n)"), slow=True),
]
# fmt: on


def outcome_of(folder: Path, status: int) -> str:
    grades = folder / "out/grades.csv"
    if not grades.exists():
        return {0: FULL, 2: REFUSED}.get(status, f"exit status {status}")
    with grades.open(encoding="utf-8-sig") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    if rows["bo"]["autograded"] != "1":
        return "harmed a classmate"
    return {"1": FULL, "0": ZERO}.get(rows["ada"]["autograded"], rows["ada"]["status"])


def measure(folder: Path, limit: Limit, size: int) -> tuple[str, str, float, str]:
    """The outcome, all that was said, the seconds and the largest process's peak MB."""
    folder.mkdir()
    cap = SLOW_CAP_SECONDS if limit.slow else CAP_SECONDS
    command = [sys.executable, "-c", CAPPED, cap, TRIAGE, *limit.setup(folder, size)]
    started = time.perf_counter()
    done = subprocess.run(
        [*map(str, command)], cwd=folder, env=environment(TRIAGE), capture_output=True, text=True
    )
    seconds = time.perf_counter() - started
    status, peak = ("", "-") if done.returncode else done.stdout.split()[-2:]
    if "Traceback" in done.stderr:
        outcome = "traceback" if status else "out of time"
    else:
        outcome = outcome_of(folder, int(status))
    pages = [page.read_text("utf-8") for page in folder.glob("out/feedback/ada*")]
    shutil.rmtree(folder)
    feedback = html.unescape("".join(pages).rpartition("</style>")[2])
    return outcome, done.stdout + done.stderr + feedback, seconds, peak


def tries(root: Path, limits: list[Limit | SiteLimit]) -> Iterator[tuple[str, str, float, str]]:
    """Under and then over each limit. The site's come last."""
    for limit in limits:
        if isinstance(limit, Limit):
            yield from (measure(root / "try", limit, size) for size in (limit.under, limit.over))
    if of_site := [limit for limit in limits if isinstance(limit, SiteLimit)]:
        yield from limits_site.tries(root / "term", WORK, of_site)


def main(limits: list[Limit | SiteLimit]) -> None:
    rows, wrong = [], []
    with tempfile.TemporaryDirectory(prefix="triage-limits-") as name:
        for course, text in COURSES.items():
            run(TRIAGE, "build", "--course", write_course(Path(name, course), MASTER, text))
        assert Build.open(Path(name, "course/dist/grader")).course.questions[0].sealed
        for limit, both in zip(
            limits, batched(tries(Path(name), limits), 2, strict=True), strict=True
        ):
            rows.append(row := [limit.name])
            for is_over, (outcome, said, seconds, peak) in enumerate(both):
                wanted, size = (limit.outcome, limit.over) if is_over else (FULL, limit.under)
                if outcome != wanted or (limit.message in said) != is_over:
                    wrong.append(f"{limit.name}, at {size:,}: {outcome}\n{said[-1500:]}")
                    outcome = f"WRONG ({outcome})"
                row += [outcome, f"{seconds:.1f}", peak]
            print(*row, file=sys.stderr)
    table(["limit", "under", "seconds", "peak MB", "over", "seconds", "peak MB"], *rows)
    if wrong:
        raise SystemExit("\n\n".join(wrong))


if __name__ == "__main__":
    words, every = sys.argv[1:], [*LIMITS, *SITE_LIMITS]
    main([x for x in every if (any(word in x.name for word in words) if words else not x.slow)])
