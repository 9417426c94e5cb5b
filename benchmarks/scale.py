"""All but the judging of one assignment, for classes of several sizes: `make benchmark-scale`.

Every notebook is distinct, and is read and stored as usual. Only the first few are judged. The
others are given those results in turn, since nothing that is timed here runs a notebook.
"""

import argparse
import os
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.authoring.build import ensure_built
from autograder.commands import batch
from autograder.commands.grade import grade
from autograder.commands.opening import open_gradebook
from autograder.commands.simulate import simulate
from autograder.config import load_config
from autograder.gradebook import Gradebook
from autograder.intake.download import open_download
from autograder.model.result import Result
from autograder.model.task import Task
from autograder.publish import publish
from benchmarks import courses, cpu
from benchmarks.harness import TRIAGE, table

JUDGED = 50


class Replayed(nullcontext):
    """An executor that gives out results from an earlier run."""

    def __init__(self, results: list[Result]) -> None:
        super().__init__()
        self._results = results

    def map(self, tasks: Iterable[tuple[str, Task]]) -> Iterator[tuple[str, Result]]:
        return zip((work for work, _ in tasks), cycle(self._results))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[50, 5000])
    sizes = parser.parse_args().sizes
    with TemporaryDirectory(prefix="benchmark-") as name:
        course = courses.triage(Path(name, "course"), os.environ.get("TRIAGE_CORPUS"))
        judged = judge_a_few(course, Path(name, "judged"))
        columns = [measure(course, Path(name, str(size)), size, judged) for size in sizes]
    table(["students", *sizes], *([row, *(each[row] for each in columns)] for row in columns[0]))


def judge_a_few(course: Path, folder: Path) -> Replayed:
    simulate(load_config(course), folder, JUDGED)
    grade(folder, course, hints=False)
    with open_gradebook(course, None) as book:
        return Replayed([each.result for each in book.student_grades() if each.result])


def measure(course: Path, folder: Path, size: int, judged: Replayed) -> dict[str, str]:
    config, out, handed_in = load_config(course), folder / "results", folder / "class"
    built = ensure_built(config).course
    keys = [student.key for student in simulate(config, handed_in, size)]
    sheet, where = folder / "sheet.csv", ["--course", course, "--out", out]
    rows = "".join(f"{key},{number},{key},A,\n" for number, key in enumerate(keys, 1000))
    header = "Student,ID,SIS Login ID,Section,triage (1)\nPoints Possible,,,,85\n"
    sheet.write_text(header + rows, encoding="utf-8")

    def take_in() -> None:
        with open_download(handed_in) as download:
            batch.take_in(book, download, handed_in.as_uri())

    with Gradebook.open(out, built, config.late, create=True) as book:
        seconds = {
            "reading the download": cpu.of_call(take_in),
            "storing the results": cpu.of_call(lambda: batch.grade(book, judged)),
            "writing the feedback, grades and report": cpu.of_call(
                lambda: publish(book, built, out)
            ),
        }
    export = ["export", "--to", "canvas", "--template", sheet, "--file", folder / "upload.csv"]
    for name, command in {
        "`grade` again, with nothing new": ["grade", handed_in, "--no-hints"],
        "`override`": ["override", keys[0], "penalty", "10", "--reason", "Late"],
        "`export`": [*export, "--autograded"],
    }.items():
        seconds[name] = cpu.of_command(TRIAGE, *command, *where)
    figures = {f"{name}, s": f"{each:.2f}" for name, each in seconds.items()}
    with cpu.serving("review", *where) as server:
        return figures | _pages(cpu.Browser(server), keys[0], built.written[0].name)


def _pages(browser: cpu.Browser, student: str, question: str) -> dict[str, str]:
    browser.visit("marker")
    browser.visit("marker", name="benchmark")
    paths = {
        "first page": "",
        "needs a person": "needs",
        "wrong answers": "wrong",
        "students": "students",
        "one student": f"student?key={student}",
        "all answers": f"answers?question={question}",
        "next answer": f"next?question={question}",
    }
    pages = {name: browser.milliseconds(path) for name, path in paths.items()}
    pages["save and next"] = browser.milliseconds(points="3")
    return {f"review: {name}, ms": each for name, each in pages.items()}


if __name__ == "__main__":
    main()
