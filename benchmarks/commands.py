"""Single commands from cold, beside otter's."""

import json
import shutil
import sys
from pathlib import Path
from statistics import median

import yaml

from benchmarks import graders
from benchmarks.harness import TRIAGE, run, table


def compare(course: Path, light: Path, otter: Path, size: int) -> None:
    folder, handout = course.parent, course / "assignment"
    solved = next(course.with_name(f"{course.name}-class").glob("*.ipynb"))
    archive = course.with_suffix(".zip")
    shutil.copy(solved, handout / "mine.ipynb")
    rows = {
        "`triage --help`": lambda: run(TRIAGE, "--help")[0],
        "`triage check`": lambda: run(TRIAGE, "check", "mine.ipynb", cwd=handout, cores=1)[0],
        "the Gradescope bundle": _gradescope(course, solved),
        "`otter run`": lambda: graders.otter_run(otter, archive, [solved]).seconds_each,
        "`triage build`": lambda: run(TRIAGE, "build", "--course", course)[0],
        "`otter assign`": _otter_assign(course, otter),
        "`triage build`, light course": lambda: run(TRIAGE, "build", "--course", light)[0],
        "`otter assign`, light course": _assigning(otter, light.parent / "light-otter/lab.ipynb"),
    }
    rounds = [{name: row() for name, row in rows.items()} for _ in range(5)]
    seconds = {name: median(each[name] for each in rounds) for name in rows}
    seconds["`triage verify`, once"] = run(TRIAGE, "verify", "--course", course)[0]
    table(["command", "seconds"], *([name, f"{value:.2f}"] for name, value in seconds.items()))
    idle = folder / "idle"
    idle.mkdir()
    blank = json.loads((handout / "triage.ipynb").read_bytes())
    for number in range(size):
        blank["cells"][-1]["source"] = f"Student {number}"
        (idle / f"{number}.ipynb").write_text(json.dumps(blank), encoding="utf-8")
    each = graders.triage(course, idle, folder / "idle-results").seconds_each
    print(f"A notebook that answers nothing: {each * 1000:.1f} ms")


def _gradescope(course: Path, notebook: Path):
    """What `run_autograder` starts, on an unpacked bundle and outside any container."""
    home = course.with_suffix(".gradescope")
    shutil.unpack_archive(course / "dist/gradescope.zip", home / "source")
    for name in ("submission", "results"):
        (home / name).mkdir()
    shutil.copy(notebook, home / "submission")
    script = f"from autograder.commands.gradescope import Path, grade; grade(Path({str(home)!r}))"

    def timed() -> float:
        seconds, _ = run(sys.executable, "-c", script, cores=1)
        if "Not graded" in (home / "results/results.json").read_text("utf-8"):
            raise SystemExit("The Gradescope bundle did not grade the notebook.")
        return seconds

    return timed


def _otter_assign(course: Path, otter: Path):
    """As it comes, so it too runs the tests on the solution. It needs the generated files."""
    folder = shutil.copytree(course / "dist/solution", course.with_suffix(".assign"))
    shutil.rmtree(folder / "tests")
    shutil.copy(course / "solutions/triage.ipynb", folder)
    hidden = ["reference.py", "hidden/test.csv"]
    return _assigning(otter, folder / "triage.ipynb", files=["data"], autograder_files=hidden)


def _assigning(otter: Path, path: Path, **more: list[str]):
    master = json.loads(path.read_bytes())
    header = yaml.safe_load("".join(master["cells"][0]["source"]))
    header["generate"] = True  # it tests the solution through this zip
    header |= {key: header[key] + files for key, files in more.items()}
    master["cells"][0]["source"] = "# ASSIGNMENT CONFIG\n" + yaml.safe_dump(header)
    path.write_text(json.dumps(master), encoding="utf-8")
    return lambda: run(otter.with_name("otter"), "assign", path.name, "out", cwd=path.parent)[0]
