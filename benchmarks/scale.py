"""Everything after grading, on classes of several sizes: `make benchmark-scale`."""

import argparse
import os
import re
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import psutil

from autograder.authoring.build import ensure_built
from autograder.commands.batch import take_in
from autograder.commands.simulate import simulate
from autograder.config import load_config
from autograder.gradebook import Gradebook
from autograder.intake.download import open_download
from autograder.publish import publish
from benchmarks import courses
from benchmarks.harness import TRIAGE, environment, median, run, table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[50, 5000])
    sizes = parser.parse_args().sizes
    with TemporaryDirectory(prefix="benchmark-") as name:
        course = courses.triage(Path(name, "course"), os.environ.get("TRIAGE_CORPUS"))
        columns = [_measure(course, Path(name, str(size)), size) for size in sizes]
    table(["students", *sizes], *([row, *(each[row] for each in columns)] for row in columns[0]))


def _measure(course: Path, folder: Path, size: int) -> dict[str, str]:
    config, out = load_config(course), folder / "results"
    keys = [student.key for student in simulate(config, folder / "class", size)]
    where = ["--course", course, "--out", out]
    grade = [TRIAGE, "grade", folder / "class", "--no-hints", *where]
    seconds, megabytes = _with_peak_memory(grade)
    sheet = folder / "sheet.csv"
    rows = "".join(f"{key},{number},{key},A,\n" for number, key in enumerate(keys, 1000))
    header = "Student,ID,SIS Login ID,Section,triage (1)\nPoints Possible,,,,85\n"
    sheet.write_text(header + rows, encoding="utf-8")
    export = [TRIAGE, "export", "--to", "canvas", "--template", sheet, "--autograded", *where]
    figures = {
        "`grade`, s": f"{seconds:.1f}",
        "its peak memory, without sandboxes, MB": f"{megabytes}",
        "`grade` again with nothing changed, s": f"{run(*grade)[0]:.1f}",
        "`export`, s": f"{run(*export, '--file', folder / 'upload.csv')[0]:.1f}",
    }
    course_model = ensure_built(config).course
    with Gradebook.open(out, course_model, config.late) as book:
        started = time.perf_counter()
        publish(book, course_model, folder / "published")
        figures["writing the report, feedback and grades, s"] = (
            f"{time.perf_counter() - started:.1f}"
        )
    started = time.perf_counter()
    with (
        Gradebook.open(folder / "intake", course_model, config.late, create=True) as book,
        open_download(folder / "class") as download,
    ):
        take_in(book, download, "class")
    figures["intake alone, s"] = f"{time.perf_counter() - started:.1f}"
    return figures | _pages(where, keys[0], course_model.written[0].name)


def _with_peak_memory(command: list) -> tuple[float, int]:
    started, peak = time.perf_counter(), 0
    main = psutil.Popen(command, env=environment(TRIAGE), stdout=subprocess.DEVNULL)
    while main.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [main, *main.children()]))
        time.sleep(0.2)
    return time.perf_counter() - started, peak >> 20


def _pages(where: list, student: str, question: str) -> dict[str, str]:
    command = [TRIAGE, "review", *where]
    with subprocess.Popen(command, env=environment(TRIAGE), stdout=subprocess.PIPE) as server:
        try:
            return _browse(server.stdout.readline().decode().split()[1], student, question)
        finally:
            server.terminate()


def _browse(root: str, student: str, question: str) -> dict[str, str]:
    browser = build_opener(HTTPCookieProcessor(), ProxyHandler({}))
    page = {}

    def visit(path: str, **form: str) -> float:
        hidden = dict(re.findall(r'name="(csrf|version)" value="([^"]*)"', page.get("text", "")))
        body = urlencode(hidden | form).encode() if form else None
        started = time.perf_counter()
        with browser.open(urljoin(root, path), body) as response:
            page.update(text=response.read().decode(), address=response.url)
        return time.perf_counter() - started

    visit("marker")
    visit("marker", name="benchmark")
    visits = {
        "overview": lambda: visit(""),
        "needs a person": lambda: visit("needs"),
        "student list": lambda: visit("students"),
        "one student": lambda: visit(f"student?key={student}"),
        "all answers": lambda: visit(f"answers?question={question}"),
        "next answer": lambda: visit(f"next?question={question}"),
        "save and next": lambda: visit(page["address"], points="3"),
    }
    return {f"review: {name}, ms": f"{1000 * median(each, 9):.0f}" for name, each in visits.items()}


if __name__ == "__main__":
    main()
