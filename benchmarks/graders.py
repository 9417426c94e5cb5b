"""Each grader on the same notebooks and cases, held to one core."""

import csv
import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from autograder.model.course import Build
from benchmarks.harness import TRIAGE, run

PEERS = Path(__file__).parent / "peers"


@dataclass(frozen=True)
class Timing:
    seconds_each: float
    totals: dict[str, float]  # by student


def triage(course: Path, submissions: Path, out: Path, cores: int = 1) -> Timing:
    """The whole command, from cold and with an empty gradebook."""
    shutil.rmtree(out, ignore_errors=True)
    seconds, _ = run(
        TRIAGE, "grade", submissions, "--course", course, "--out", out, "--no-hints", cores=cores
    )
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        totals = {row["student"]: float(row["autograded"]) for row in csv.DictReader(file)}
    return Timing(seconds / len(totals), totals)


def otter_archive(python: Path, solution: Path) -> Path:
    archive = solution.with_suffix(".zip")
    skipped = ("tests", "requirements.txt")
    files = [p.name for p in solution.iterdir() if p.name not in skipped and p.suffix != ".ipynb"]
    run(python.with_name("otter"), "generate", "-o", archive, *files, cwd=solution)
    return archive


def otter_api(python: Path, archive: Path, notebooks: list[Path]) -> Timing:
    _, output = run(python, PEERS / "otter_api.py", archive, *notebooks, cores=1)
    seconds, totals = json.loads(output.splitlines()[-1])
    return Timing(seconds / len(notebooks), totals)


def otter_run(python: Path, archive: Path, notebooks: list[Path]) -> Timing:
    seconds, totals, out = 0.0, {}, archive.parent
    for path in notebooks:
        seconds += run(python.with_name("otter"), "run", "-a", archive, "-o", out, path, cores=1)[0]
        tests = json.loads((out / "results.json").read_bytes())["tests"]
        totals[path.stem] = sum(test.get("score", 0) for test in tests)
    return Timing(seconds / len(notebooks), totals)


def lay_out_for_nbgrader(course: Path, notebooks: list[Path], folder: Path) -> list[Path]:
    """An nbgrader course with one test cell a question, which is its fastest arrangement."""
    build, source = Build.open(course / "dist/grader"), folder / "source/lab"
    ignored = shutil.ignore_patterns("tests", "*.ipynb")
    shutil.copytree(course / "dist/solution", source, ignore=ignored)
    shutil.copy(PEERS / "cases.py", source)
    cases = {
        q.name: [
            {"source": c.source, "function": c.function, "worth": float(c.worth)} for c in q.cases
        ]
        for q in build.course.questions
    }
    (source / "cases.json").write_text(json.dumps(cases), encoding="utf-8")
    targets = [folder / "submitted" / path.stem / "lab/lab.ipynb" for path in notebooks]
    for path, target in [
        (notebooks[0], source / "lab.ipynb"),
        *zip(notebooks, targets, strict=True),
    ]:
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(json.dumps(_for_nbgrader(path, cases)), encoding="utf-8")
    return targets


def _for_nbgrader(path: Path, cases: dict) -> dict:
    notebook, cells = json.loads(path.read_bytes()), []
    for cell in notebook["cells"]:
        text = "".join(cell["source"])
        if check := re.fullmatch(r'grader\.check\("(.+)"\)', text):
            points = sum(case["worth"] for case in cases[check[1]])
            flags = {"grade": True, "locked": True, "solution": False, "schema_version": 3}
            cell["metadata"] = {"nbgrader": {**flags, "grade_id": check[1], "points": points}}
            cell["source"] = f"import cases\ncases.score({check[1]!r}, globals())"
        if "otter_ignore" not in cell["metadata"].get("tags", []):
            cell["source"] = re.sub(r"(?m)^(import otter|grader\b).*", "", "".join(cell["source"]))
            cells.append(cell)
    return notebook | {"cells": cells}


def nbgrader(python: Path, folder: Path, students: list[str]) -> Timing:
    run(python.with_name("nbgrader"), "generate_assignment", "lab", cwd=folder)
    return autograde(python, folder, "lab", students)


def autograde(python: Path, folder: Path, assignment: str, students: list[str]) -> Timing:
    """One `autograde` for the class, less the time that the command takes to start."""
    command = python.with_name("nbgrader")
    for other in (folder / "submitted").iterdir():
        if other.name not in students:
            shutil.rmtree(other)
    start, _ = run(command, "--version", cwd=folder, cores=1)
    seconds, _ = run(command, "autograde", assignment, cwd=folder, cores=1)
    run(command, "export", cwd=folder)
    with (folder / "grades.csv").open(encoding="utf-8", newline="") as file:
        totals = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
    return Timing((seconds - start) / len(students), totals)


def floor(python: Path, files: Path, notebooks: list[Path]) -> Timing:
    seconds, output = run(python, PEERS / "floor.py", *notebooks, cwd=files, cores=1)
    totals = json.loads(output.splitlines()[-1])
    return Timing(seconds / len(totals), totals)
