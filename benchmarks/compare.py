"""Triage, otter and nbgrader side by side: `make benchmark`."""

import argparse
import os
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from autograder.authoring.build import ensure_built
from autograder.commands.opening import open_gradebook
from autograder.commands.simulate import simulate
from autograder.config import load_config
from benchmarks import commands, courses, graders
from benchmarks.breakdown import breakdown
from benchmarks.harness import ROOT, peer_python, table

SEED = 8  # not that of the demo and the tests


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
        light = courses.light(folder / "light")
        for course in [triage, light, courses.tables(folder / "tables")]:
            _compare(course, otter, nbgrader, options.size, options.sample)
        commands.compare(triage, light, otter, min(options.size, 100))


def _compare(course: Path, otter: Path, nbgrader: Path, size: int, sample: int) -> None:
    config, submissions = load_config(course), course.with_name(f"{course.name}-class")
    students = simulate(config, submissions, size, seed=SEED, honest=True)
    paths = [student.path for student in students]
    chosen = paths[:: max(1, size // sample)]
    archive = graders.otter_archive(otter, course / "dist/solution")
    archive, converted = archive.rename(course.with_suffix(".zip")), course.with_suffix(".nbgrader")
    for_floor = graders.lay_out_for_nbgrader(course, paths, converted)
    runs = {1: [], 2: []}

    def time_triage() -> None:
        for cores, timings in runs.items():
            timings.append(graders.triage(course, submissions, course / "results", cores))

    time_triage()  # before, between and after the peers, since a machine's speed drifts
    with open_gradebook(course, None) as book:
        results = {each.student.key: each.result for each in book.student_grades()}
    helped = {key for key, result in results.items() if any(q.stood_in for q in result.questions)}
    others = {
        "the floor": graders.floor(Path(sys.executable), converted / "source/lab", for_floor),
        "otter, warm API": graders.otter_api(otter, archive, chosen),
        "`otter run`": graders.otter_run(otter, archive, chosen[:5]),
    }
    time_triage()
    others["nbgrader"] = graders.nbgrader(nbgrader, converted, [path.stem for path in chosen])
    time_triage()
    ours = sorted(runs[1], key=lambda run: run.seconds_each)[1]
    timings = {"Triage": ours, **others}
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
    for cores, each in runs.items():
        print(f"Triage's runs on {cores}:", *(f"{run.seconds_each * 1000:.1f}" for run in each))
    gains = (one.seconds_each / two.seconds_each for one, two in zip(*runs.values(), strict=True))
    print(f"Two cores against one, median pair: {median(gains):.2f}\n", flush=True)
    breakdown(ensure_built(config), paths[:100])


def _agreement(theirs: graders.Timing, ours: graders.Timing, helped: set[str]) -> str:
    """A peer may be lower only where we let the reference stand in."""
    gaps = {key: ours.totals[key] - total for key, total in theirs.totals.items()}
    lower = {key for key, gap in gaps.items() if gap > 0.01 and key in helped}
    if unexplained := {key for key, gap in gaps.items() if abs(gap) > 0.01} - lower:
        raise SystemExit(f"The graders disagree on {sorted(unexplained)[:5]}")
    return f"{len(gaps) - len(lower)} of {len(gaps)}"


if __name__ == "__main__":
    main()
