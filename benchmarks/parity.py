"""Compare every question's score with stock otter's, on every Python assignment in some folders.

    python -m benchmarks.parity OTTER_GRADER_CHECKOUT DATA8_CHECKOUT --otter-python PATH

Each master, autograder zip and folder of tests is adopted with `triage init --from-otter`. Both
graders then get the same notebooks: otter's solved and student versions, mixtures of the two,
copies with a number changed, and the submissions that lie beside the assignment. A difference
counts as meant only when the evidence for one of the rules in docs/switching.md is found.
Exits with 1 if any other remains, or if a forger gains on a sealed question.
"""

import argparse
import ast
import csv
import hashlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import nbformat

from autograder.authoring.adopt.notebooks import checks_in, is_master
from autograder.config import load_config
from autograder.gradebook import Gradebook
from autograder.model.course import Build
from autograder.model.files import Files, read_files, zip_files
from benchmarks.forgery import forged_cases

OTTER_GRADES = """
import json, sys
from otter.api import grade_submission
results = grade_submission(sys.argv[1], sys.argv[2], quiet=True).results.values()
from pathlib import Path
scores = {Path(r.path).stem: [r.score, r.summary()] for r in results}
Path(sys.argv[3]).write_text(json.dumps(scores))
"""
# So that otter has no reason to reach for a service, a password or LaTeX.
OUTSIDE = re.compile(r"(?m)^\s*(token|course_id|assignment_id|pdf|\w+_pdf):.*\n?")
OLD_NUMPY_PRINTING = "__import__('numpy').set_printoptions(legacy='1.25')"
NOTEBOOK_NAME = re.compile(rb'Notebook\(\\?"[^"]*"\)')
FETCHES = re.compile(rb'tests_url_prefix=\\"[^"]*"|[%!]pip install[^"\\]*')


@dataclass(frozen=True)
class Assignment:
    source: Path  # what `triage init` is given
    grader: Files  # the tests and files of otter's autograder zip
    submissions: dict[str, bytes]


class Otter:
    def __init__(self, python: Path, work: Path) -> None:
        self.python, self.work = python, work

    def assign(self, master: Path) -> Path | None:
        """The dist folder, made from a copy so that the checkout stays as it is."""
        home = self.work / f"assign-{digest(master.read_bytes(), bytes(master))}"
        copy = home.joinpath(*master.parts[-4:])
        if not home.exists():
            shutil.copytree(master.parent, copy.parent)
            notebook = nbformat.read(copy, 4)
            for cell in notebook.cells:
                if "ASSIGNMENT CONFIG" in cell.source:
                    cell.source = OUTSIDE.sub("", cell.source)
                    supply(cell.source, master.parent, copy.parent)
            nbformat.write(notebook, copy)
            self.run("-m", "otter", "assign", "--no-run-tests", "--no-pdfs", copy, home / "dist")
        return home / "dist" if any(home.glob("dist/autograder/*.zip")) else None

    def scores(self, name: str, submission: bytes, grader: Files) -> dict[str, list]:
        bundle = zip_files(grader)
        # Under any other name than the one that it gives, a notebook's checks fail in otter.
        own_name = re.findall(rb'Notebook\(\\"([^"/]+\.ipynb)\\"', submission)[:1]
        name = own_name[0].decode() if own_name else name
        result = self.work / f"scores-{digest(submission, bundle, *own_name)}.json"
        if not result.exists():
            with tempfile.TemporaryDirectory() as scratch:
                Path(scratch, name).write_bytes(FETCHES.sub(b"", submission))
                Path(scratch, "autograder.zip").write_bytes(bundle)
                self.run("-c", OTTER_GRADES, name, "autograder.zip", result, cwd=scratch)
        return json.loads(result.read_bytes()) if result.exists() else {}

    def run(self, *arguments: object, cwd: str | None = None) -> None:
        command = [self.python, *map(str, arguments)]
        path = {"PATH": f"{self.python.parent}:/usr/bin:/bin", "HOME": str(self.work)}
        with suppress(subprocess.TimeoutExpired):
            subprocess.run(
                command, cwd=cwd, env=path, input=b"", capture_output=True, timeout=600, check=False
            )


def supply(config: str, folder: Path, copy: Path) -> None:
    """The settings files above a master's folder, and a blank for a picture that is missing."""
    for name in re.findall(r"(?m)(?:\.\./){1,3}[\w.]+$|(?<=- )\S+\.(?:png|jpg)$", config):
        exists = (folder / name).is_file()
        data = (folder / name).read_bytes() if exists else b""
        if not (copy / name).exists():
            (copy / name).write_bytes(data)
            if name.endswith(".yml"):
                (copy / name).write_text(OUTSIDE.sub("", data.decode()), encoding="utf-8")
                supply(data.decode(), folder, copy)


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:20]


def python_notebooks(paths: Iterator[Path]) -> dict[Path, nbformat.NotebookNode]:
    found = {}
    for path in sorted(paths):
        with suppress(ValueError, nbformat.ValidationError):
            notebook = nbformat.read(path, 4)
            if notebook.metadata.get("kernelspec", {}).get("language", "python") == "python":
                found[path] = notebook
    return found


def grader_of(files: Files) -> Files:
    """Only what decides a score: the tests, their files and the seed."""
    settings = json.loads(files.get("otter_config.json", b"{}"))
    seed = {key: settings[key] for key in ("seed", "seed_variable") if key in settings}
    kept = {name: data for name, data in files.items() if name.startswith(("tests/", "files/"))}
    return kept | {"otter_config.json": json.dumps(seed).encode()}


def unzipped(path: Path) -> Files:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name[-1] != "/"}
    return {}


def has_tests(files: Files) -> bool:
    return any(re.fullmatch(r"tests/[^_].*\.py", name) for name in files)


def assignments(root: Path, otter: Otter, only: str) -> Iterator[Assignment]:
    for master, notebook in python_notebooks(root.rglob("*.ipynb")).items():
        if re.search(only, str(master)) and is_master(notebook):
            dist = otter.assign(master)
            grader = grader_of(unzipped(next(dist.glob("autograder/*.zip")))) if dist else {}
            if dist and has_tests(grader):
                yield Assignment(master, grader, versions(dist) | handed_in(master.parent))
            else:
                print(f"{master}: otter makes no autograder with tests of this")
    for path in sorted(root.rglob("*.zip")):
        if re.search(only, str(path)) and has_tests(files := unzipped(path)):
            yield Assignment(path, grader_of(files), versions(path.parent.parent))
    for tests in sorted(root.rglob("tests/")):
        folder = tests.parent
        files = read_files(folder) if re.search(only, str(tests)) else {}
        if has_tests(files) and any(b"test_case" in t or b"suites" in t for t in files.values()):
            if "run_autograder" not in files:
                files |= {f"files/{n}": d for n, d in files.items() if n.endswith((".csv", ".txt"))}
            dist = folder.name in ("autograder", "student")
            found = versions(folder.parent) if dist else handed_in(folder, own=True)
            yield Assignment(folder, grader_of(files), found)


def handed_in(folder: Path, *, own: bool = False) -> dict[str, bytes]:
    near = [folder / name for name in ("submissions", "notebooks", "scripts", "../submission")]
    paths = [path for each in near for path in sorted(each.rglob("*.*"))]
    paths += sorted(folder.glob("*.ipynb")) if own else []
    found = {}
    for path in paths:
        name = f"{path.parent.name}-{path.stem}"
        if path.suffix in (".ipynb", ".py"):
            found[name + path.suffix] = path.read_bytes()
        elif path.suffix == ".zip":
            found |= {f"{name}.ipynb": d for n, d in unzipped(path).items() if n.endswith(".ipynb")}
    return found


def versions(dist: Path) -> dict[str, bytes]:
    pair = [
        [*python_notebooks(dist.glob(f"{v}/*.ipynb")).values()] for v in ("autograder", "student")
    ]
    if not all(pair):
        return {}
    (solved, *_), (blank, *_) = pair
    right, stubs = ([c.source for c in nb.cells if c.cell_type == "code"] for nb in (solved, blank))
    made = {"solved": right}
    if len(right) == len(stubs):
        answers = [index for index, source in enumerate(right) if source != stubs[index]]
        for start in range(3):
            chosen = answers[start::3]
            made[f"undone{start}"] = [stubs[i] if i in chosen else s for i, s in enumerate(right)]
            made[f"wrong{start}"] = [
                spoiled(s, stubs[i]) if i in chosen else s for i, s in enumerate(right)
            ]
    found = {f"{name}.ipynb": with_code(solved, code) for name, code in made.items()}
    distinct = {data: name for name, data in reversed(found.items())}
    return {name: data for data, name in distinct.items()} | {
        "blank.ipynb": with_code(blank, stubs)
    }


def spoiled(answer: str, stub: str) -> str:
    """With the last whole number of the answer's own lines one too large."""
    lines = answer.split("\n")
    for index in reversed(range(len(lines))):
        code = lines[index].partition("#")[0]
        numbers = [*re.finditer(r"(?<![\w.])\d+\b", code)]
        if numbers and code.strip() not in stub:
            last = numbers[-1]
            lines[index] = f"{code[: last.start()]}{int(last[0]) + 1}{code[last.end() :]}"
            break
    return "\n".join(lines)


def with_code(notebook: nbformat.NotebookNode, code: list[str]) -> bytes:
    sources = iter(code)
    cells = [
        {**cell, "source": next(sources), "outputs": []} if cell.cell_type == "code" else cell
        for cell in notebook.cells
    ]
    return json.dumps({**notebook, "cells": cells}).encode()


def statement_by_statement(submission: bytes) -> bytes:
    """A notebook that goes on after an error under otter too."""
    notebook = nbformat.reads(submission.decode(), 4)
    for cell in notebook.cells:
        if cell.cell_type == "code" and not checks_in(cell) and "%%" not in cell.source:
            with suppress(SyntaxError):
                body = ast.parse(re.sub(r"(?m)^[%!].*", "", cell.source)).body
                cell.source = "\n".join(
                    f"try: exec({ast.unparse(node)!r}, globals())\nexcept Exception: pass"
                    for node in body
                )
    return json.dumps(notebook).encode()


def with_first_cell(submission: bytes, code: str, name: str) -> bytes:
    if name.endswith(".py"):
        return f"{code}\n".encode() + submission
    notebook = json.loads(submission)
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    notebook["cells"].insert(0, cell | {"source": code})
    return json.dumps(notebook).encode()


def triage(*arguments: object) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "autograder", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


def compare(assignment: Assignment, otter: Otter, counts: Counter[str]) -> None:
    home = otter.work / f"triage-{digest(bytes(assignment.source))}"
    shutil.rmtree(home, ignore_errors=True)
    course, handed = home / "course", home / "submissions"
    made = triage("init", course, "--from-otter", assignment.source)
    home.mkdir(exist_ok=True)
    (home / "init.txt").write_text(made.stdout + made.stderr, encoding="utf-8")
    print(f"{assignment.source}: {len(assignment.submissions)} submissions, in {home}", flush=True)
    if not (course / "dist" / "grader").exists():
        counts["UNEXPLAINED: not adopted"] += 1
        print(made.stdout + made.stderr)
        return
    built = Build.open(course / "dist" / "grader").course
    counts["assignments"] += 1
    counts["assignments whose student version was withheld for a leak"] += made.returncode
    count_sealed(Build.open(course / "dist" / "grader"), counts)
    if not assignment.submissions:
        return
    handed.mkdir()
    for name, data in assignment.submissions.items():
        (handed / name).write_bytes(data)
    triage("grade", handed, "--course", course, "--no-hints")
    with (course / "results" / "grades.csv").open(encoding="utf-8-sig") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    with Gradebook.open(course / "results", built, load_config(course).late) as book:
        results = {each.student.key: each.result for each in book.student_grades()}
    for name, data in assignment.submissions.items():
        student = Path(name).stem
        theirs = otter.scores(name, data, assignment.grader)
        counts["submissions"] += 1
        for question in built.questions:
            ours = rows[student][question.name]
            score, said = theirs.get(question.name, [None, ""])
            kind = "equal"
            if not (ours and score is not None and abs(float(ours) - score) < 0.006):
                stood_in = bool(ours and results[student].question(question.name).stood_in)
                kind = rule(assignment, otter, name, question.name, ours, score, said, stood_in)
                print(f"  {student} {question.name}: ours {ours}, otter's {score} ({kind})")
            counts[f"question scores {kind}"] += 1


def count_sealed(build: Build, counts: Counter[str]) -> None:
    """A question has a solution if the build could watch one pass its cases."""
    solved = [q for q in build.course.questions if q.expected]
    solved = [q for q in solved if not any(trace.failed_at for trace in q.expected)]
    counts["questions with no passing solution"] += len(build.course.questions) - len(solved)
    forged = forged_cases(build) if solved else {}
    for question in solved:
        side = "sealed" if question.sealed else "not sealed"
        counts[f"questions with a solution, {side}"] += 1
        if not question.sealed:
            print(f"  {question.name} is not sealed: {question.why_unsealed}")
        if forged[question.name]:
            counts[f"questions {'FORGED though' if question.sealed else 'forged, and'} {side}"] += 1
            print(f"  {question.name}, {side}, is forged on {forged[question.name]}")


def rule(
    assignment: Assignment,
    otter: Otter,
    name: str,
    question: str,
    ours: str,
    theirs: float | None,
    said: str,
    stood_in: bool,
) -> str:
    if not ours:
        return "UNEXPLAINED"
    if theirs is None:
        return "that otter could not give"
    if float(ours) > theirs and stood_in:
        return "meant: an error is charged once"

    def agrees(name: str, changed: bytes) -> bool:
        score, _ = otter.scores(name, changed, assignment.grader).get(question, [-1, ""])
        return abs(float(ours) - score) < 0.006

    submission = assignment.submissions[name]
    scalars = float(ours) > theirs and re.search(r"np\.(True_|False_|float|int|str_)", said)
    if scalars and agrees(name, with_first_cell(submission, OLD_NUMPY_PRINTING, name)):
        return "meant: NumPy 2 scalars"
    if agrees(name, NOTEBOOK_NAME.sub(b"Notebook()", submission)):
        return "meant: the name given to otter.Notebook does not matter"
    if name.endswith(".py"):  # otter runs a script as one cell
        cells = [
            nbformat.v4.new_code_cell(ast.unparse(statement), id=f"cell-{number}")
            for number, statement in enumerate(ast.parse(submission).body)
        ]
        name, submission = (
            "script.ipynb",
            json.dumps(nbformat.v4.new_notebook(cells=cells)).encode(),
        )
    going_on = statement_by_statement(submission)
    if "np.True_" in said or "np.float" in said:
        going_on = with_first_cell(going_on, OLD_NUMPY_PRINTING, name)
    if agrees(name, going_on):
        return "meant: a cell goes on after an error"
    return "UNEXPLAINED"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--otter-python", type=Path, default=sys.executable)
    parser.add_argument("--work", type=Path, help="keeps otter's scores between runs")
    parser.add_argument("--only", default="", help="a pattern for the assignments' paths")
    options = parser.parse_args()
    work = options.work or Path(tempfile.mkdtemp(prefix="parity-"))
    work.mkdir(parents=True, exist_ok=True)
    otter, counts = Otter(options.otter_python.absolute(), work.resolve()), Counter[str]()
    for folder in options.folders:
        for assignment in assignments(folder.resolve(), otter, options.only):
            compare(assignment, otter, counts)
    for what, count in sorted(counts.items()):
        print(f"{count:6} {what}")
    if counts["submissions"] and not counts["question scores equal"]:
        print("No score was equal. Does otter's Python have ipykernel?")
        return 1
    return int(any("UNEXPLAINED" in what or "FORGED" in what for what in counts))


if __name__ == "__main__":
    sys.exit(main())
