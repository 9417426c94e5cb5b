"""Compare each test cell's score with stock nbgrader's.

    python -m benchmarks.parity_nbgrader SOURCE...

Each SOURCE is a source notebook or an assignment's folder. It is adopted with `triage init
--from-nbgrader`, and nbgrader is installed with the versions that the course locked. The
submissions are made from nbgrader's own release: solved, blank, partly blank and partly wrong. Both
graders get the same submitted/ folder. nbgrader runs them with no sandbox, so give this only code
that you trust. Exits with 1 if a score differs with no evidence of a rule in docs/nbgrader.md.
"""

import argparse
import csv
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import nbformat

from autograder.authoring.nbgrader.cells import SOLUTION, SourceCell
from autograder.authoring.verify.mutations import mutants
from autograder.config import Config, load_config
from autograder.gradebook import Gradebook
from autograder.model.course import Build, Course
from autograder.model.files import digest
from autograder.model.result import QuestionResult
from benchmarks.harness import TRIAGE

SCORES = """
SELECT s.student_id, n.name, c.name, g.auto_score FROM grade g
JOIN base_cell c ON c.id = g.cell_id JOIN notebook n ON n.id = c.notebook_id
JOIN submitted_notebook sn ON sn.id = g.notebook_id
JOIN submitted_assignment s ON s.id = sn.assignment_id
"""
SETTINGS = {
    "code_stub": "ClearSolutions.code_stub['python']",
    "begin_solution": "ClearSolutions.begin_solution_delimeter",
    "end_solution": "ClearSolutions.end_solution_delimeter",
    "begin_hidden_tests": "ClearHiddenTests.begin_test_delimeter",
    "end_hidden_tests": "ClearHiddenTests.end_test_delimeter",
}


def run(*command: object, cwd: Path | None = None, path: Path | None = None) -> str:
    environment = os.environ | ({"PATH": f"{path}:{os.defpath}"} if path else {})
    done = subprocess.run(
        [*map(str, command)], cwd=cwd, env=environment, capture_output=True, text=True, input=""
    )
    return f"{done.stdout}{done.stderr}(status {done.returncode})"


def nbgrader_for(course: Course, work: Path) -> Path:
    folder = work / f"nbgrader-{digest([(' '.join(course.versions), b'')])[:12]}"
    if not folder.exists():
        run(sys.executable, "-m", "uv", "venv", "-p", sys.executable, folder)
        wanted = ("nbgrader", "ipykernel", "setuptools<80", *course.versions)
        run(
            sys.executable,
            "-m",
            "uv",
            "pip",
            "install",
            "--compile-bytecode",
            "-p",
            folder,
            *wanted,
        )
    return folder / "bin"


def release(config: Config, home: Path, tools: Path) -> None:
    """nbgrader's course, from the same notebooks and files."""
    given, source = config.nbgrader, home / "source" / config.submitted_as
    source.mkdir(parents=True)
    for folder in filter(None, (given.files, given.staff_files)):
        shutil.copytree(folder, source, dirs_exist_ok=True)
    if given.autotests:
        shutil.copy(given.autotests, home)
    for path in given.notebooks:
        notebook = nbformat.read(path, 4)
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "", "language": "python"}
        nbformat.write(notebook, source / path.name)
    lines = [
        f"c.{name} = {getattr(given, key)!r}".replace("['python'] = ", " = dict(python=")
        + ")" * (key == "code_stub")
        for key, name in SETTINGS.items()
    ]
    timeout = f"c.Execute.timeout = {config.limits.statement_seconds:.0f}"
    (home / "nbgrader_config.py").write_text("\n".join(["c = get_config()", *lines, timeout]))
    run(tools / "nbgrader", "update", "source", cwd=home)
    said = run(tools / "nbgrader", "generate_assignment", source.name, cwd=home, path=tools)
    if not said.endswith("(status 0)"):
        raise RuntimeError(f"nbgrader cannot release it: {said[-600:]}")


def versions_of(answer: str, stub: str, number: int) -> dict[str, str]:
    """One answer cell, as each made-up student has it."""
    changed = mutants(answer, stub)
    wrong = changed[len(changed) // 2].code if changed else stub
    return {
        "solved": answer,
        "blank": stub,
        "partly-blank": stub if number % 3 == 0 else answer,
        "partly-wrong": wrong if number % 2 == 0 else answer,
        "otherwise-wrong": wrong if number % 2 else answer,
    }


def submit(config: Config, home: Path) -> None:
    released, number = home / "release" / config.submitted_as, 0
    folders = {s: home / "submitted" / s / released.name for s in versions_of("", "", 0)}
    for folder in folders.values():
        shutil.copytree(released, folder)
        (folder / "timestamp.txt").write_text("2031-03-04 12:00:00.000000 UTC")
    for path in config.nbgrader.notebooks:
        cells = [SourceCell(node, "", config.nbgrader) for node in nbformat.read(path, 4).cells]
        notebooks = {student: nbformat.read(released / path.name, 4) for student in folders}
        for index, cell in enumerate(cells):
            if cell.is_answer and cell.is_code:
                stub = notebooks["blank"].cells[index].source
                for student, text in versions_of(cell.text("", SOLUTION), stub, number).items():
                    notebooks[student].cells[index].source = text
                number += 1
        for student, notebook in notebooks.items():
            nbformat.write(notebook, folders[student] / path.name)


def rule_for(ours: QuestionResult, graded: nbformat.NotebookNode, name: str) -> str:
    """Why Triage gives more, where that can be seen."""
    ids = [cell.metadata.get("nbgrader", {}).get("grade_id") for cell in graded.cells]
    outputs = graded.cells[ids.index(name)].outputs
    errors = [each for each in outputs if each.output_type == "error"]
    if not errors and any("Warning" in each.get("text", "") for each in outputs):
        return "a warning costs nothing"
    if ours.stood_in:
        return "an error is charged once"
    above = (each for cell in graded.cells[: ids.index(name)] for each in cell.get("outputs", ()))
    if errors and any(each.output_type == "error" for each in above):
        return "a cell goes on after an error"
    return ""


def compare(source: Path, work: Path) -> Iterator[str]:
    """What came of each score."""
    folder = Path(tempfile.mkdtemp(prefix=f"{source.stem}-", dir=work))
    course_folder, home = folder / "course", folder / "nbgrader"
    said = run(TRIAGE, "init", course_folder, "--from-nbgrader", source)
    print(f"\n== {source}\n{said}", flush=True)
    config, course = load_config(course_folder), Build.open(course_folder / "dist/grader").course
    tools = nbgrader_for(course, work)
    release(config, home, tools)
    submit(config, home)
    run(tools / "nbgrader", "autograde", config.submitted_as, cwd=home, path=tools)
    print(run(TRIAGE, "grade", home / "submitted", "--course", course_folder, "--no-hints"))
    with closing(sqlite3.connect(home / "gradebook.db")) as db:
        theirs = db.execute(SCORES).fetchall()
    with (config.results / "grades.csv").open(encoding="utf-8-sig") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    tests = {question.name for question in course.questions}
    seen = set()
    with Gradebook.open(config.results, course, config.late) as book:
        for student, notebook, cell, score in theirs:
            long = f"{notebook}.{cell}".replace(" ", "_")
            name = next((each for each in (long, cell) if each in tests), "")
            if not name or score is None:
                continue
            seen.add((student, name))
            ours = float(rows[student][name] or "nan")
            if abs(ours - score) < 0.006:
                yield "equal"
                continue
            path = home / "autograded" / student / config.submitted_as / f"{notebook}.ipynb"
            rule = ""
            if ours > score:
                result = book.student_grade(student).result.question(name)
                rule = rule_for(result, nbformat.read(path, 4), cell)
            print(f"  {student} {name}: {ours:g}, nbgrader {score:g}: {rule or 'UNEXPLAINED'}")
            yield rule or "unexplained"
    yield from ["nbgrader gave none"] * (len(rows) * len(tests) - len(seen))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--work", type=Path, help="keeps the courses and nbgrader's environments")
    arguments = parser.parse_args()
    total: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        work = (arguments.work or Path(scratch)).resolve()
        work.mkdir(exist_ok=True)
        for source in arguments.sources:
            try:
                counts = Counter(compare(source.resolve(), work))
            except (RuntimeError, OSError) as error:
                counts = Counter(["not compared"])
                print(error)
            print(dict(counts), flush=True)
            total += counts
    print(f"\nIn all: {dict(total)}")
    sys.exit(bool(total["unexplained"] or total["not compared"]))


if __name__ == "__main__":
    main()
