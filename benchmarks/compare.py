"""Triage, otter and nbgrader side by side: `make benchmark`."""

import argparse
import json
import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from autograder.authoring.build import ensure_built
from autograder.config import load_config
from autograder.jobs.opening import open_gradebook
from autograder.jobs.simulate import simulate
from benchmarks import courses, graders
from benchmarks.harness import ROOT, TRIAGE, median, peer_python, run, table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=500, help="notebooks in each class")
    parser.add_argument("--sample", type=int, default=20, help="of those, how many each peer gets")
    parser.add_argument("--corpus", type=Path, default=os.environ.get("TRIAGE_CORPUS"))
    parser.add_argument("--peers", type=Path, default=ROOT / ".peers", help="their environments")
    options = parser.parse_args()
    otter = peer_python(options.peers, "otter", ["otter-grader"])
    nbgrader = peer_python(options.peers, "nbgrader", ["nbgrader"])
    with TemporaryDirectory(prefix="benchmark-") as name:
        folder = Path(name)
        triage = courses.triage(folder / "triage", options.corpus)
        for course in [triage, courses.light(folder / "light"), courses.tables(folder / "tables")]:
            _compare(course, otter, nbgrader, options.size, options.sample)
        _single_commands(triage, otter, options.size)


def _compare(course: Path, otter: Path, nbgrader: Path, size: int, sample: int) -> None:
    config, submissions = load_config(course), course.with_name(f"{course.name}-class")
    students = simulate(config, submissions, size, honest=True)
    paths = [student.path for student in students]
    chosen = paths[:: max(1, size // sample)]
    archive, converted = graders.otter_archive(otter, course), course.with_suffix(".nbgrader")
    for_floor = graders.lay_out_for_nbgrader(course, paths, converted)
    ours = graders.triage(course, submissions, course / "results")
    with open_gradebook(course, None) as book:
        results = {each.student.key: each.result for each in book.standings()}
    helped = {key for key, result in results.items() if any(q.stood_in for q in result.questions)}
    timings = {
        "Triage": ours,
        "the floor": graders.floor(Path(sys.executable), converted, for_floor),
        "otter, warm API": graders.otter_api(otter, archive, chosen),
        "`otter run`": graders.otter_run(otter, archive, chosen[:5]),
        "nbgrader": graders.nbgrader(nbgrader, converted, [path.stem for path in chosen]),
    }
    print(f"### {course.name}\n\n{ensure_built(config).course.data}\n")
    table(
        ["grader", "notebooks", "ms each", "times Triage's", "same total as Triage"],
        *(
            [
                name,
                len(timing.totals),
                f"{timing.seconds_each * 1000:.1f}",
                f"{timing.seconds_each / ours.seconds_each:.2f}",
                _agreement(timing, ours, helped),
            ]
            for name, timing in timings.items()
        ),
    )
    both = graders.triage(course, submissions, course / "results", cores=2)
    print(f"Two cores against one: {ours.seconds_each / both.seconds_each:.2f}\n", flush=True)


def _agreement(theirs: graders.Timing, ours: graders.Timing, helped: set[str]) -> str:
    """A peer may be lower only where we let the reference stand in."""
    gaps = {key: ours.totals[key] - total for key, total in theirs.totals.items()}
    lower = {key for key, gap in gaps.items() if gap > 0.01 and key in helped}
    if unexplained := {key for key, gap in gaps.items() if abs(gap) > 0.01} - lower:
        raise SystemExit(f"The graders disagree on {sorted(unexplained)[:5]}")
    return f"{len(gaps) - len(lower)} of {len(gaps)}"


def _single_commands(course: Path, otter: Path, size: int) -> None:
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
        "`triage verify`": lambda: run(TRIAGE, "verify", "--course", course)[0],
    }
    table(["command", "seconds"], *([name, f"{median(row, 3):.2f}"] for name, row in rows.items()))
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
    script = f"from autograder.jobs.gradescope import Path, grade; grade(Path({str(home)!r}))"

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
    master = json.loads((course / "solutions/triage.ipynb").read_bytes())
    header = yaml.safe_load("".join(master["cells"][0]["source"]))
    header["generate"] = True  # it tests the solution through this zip
    header["files"].append("data")
    header["autograder_files"] += ["reference.py", "hidden/test.csv"]
    master["cells"][0]["source"] = "# ASSIGNMENT CONFIG\n" + yaml.safe_dump(header)
    (folder / "triage.ipynb").write_text(json.dumps(master), encoding="utf-8")
    return lambda: run(otter.with_name("otter"), "assign", "triage.ipynb", "out", cwd=folder)[0]


if __name__ == "__main__":
    main()
