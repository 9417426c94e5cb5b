"""Other people's nbgrader assignments, timed beside nbgrader, otter and the floor.

    python -m benchmarks.adopted SOURCE...

Each SOURCE is an assignment's folder with its solutions. The peers and the floor run it with no
sandbox and with the packages of constraints.txt, so give this only code that you trust.
"""

import argparse
import shutil
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import nbformat

from autograder.authoring.nbgrader.cells import SOLUTION, SourceCell
from autograder.authoring.verify.mutations import mutants
from autograder.config import Config, load_config
from benchmarks import graders
from benchmarks.harness import ROOT, TRIAGE, peer_python, run, table
from benchmarks.parity_nbgrader import release
from tests.support import write

SHARES_WRONG = {"right": 0, "a third wrong": 1 / 3, "all wrong": 1}
MIXED = "a third wrong"
# otter cannot read nbgrader's tests. It runs them as cells, and then this.
OTTER_TEST = "OK_FORMAT = True\ntest = {'name': 'q', 'points': 1, 'suites': [{'cases': []}]}"


def submit(config: Config, home: Path, folder: Path, size: int, share: float) -> list[Path]:
    """Copies of nbgrader's release. A wrong answer has one small change, or is left blank."""
    released, paths = home / "release" / config.submitted_as, []
    for source in config.nbgrader.notebooks:
        cells = [SourceCell(node, "", config.nbgrader) for node in nbformat.read(source, 4).cells]
        for number in range(size):
            notebook, draw = nbformat.read(released / source.name, 4), Random(number)
            for cell, own in zip(cells, notebook.cells, strict=True):
                if cell.is_answer and cell.is_code:
                    right = cell.text("", SOLUTION)
                    wrong = [each.code for each in mutants(right, own.source)] or [own.source]
                    text = draw.choice(wrong) if draw.random() < share else right
                    own.source = f"{text}\n# {number}"  # equal notebooks would be graded once
            paths.append(folder / f"student-{number}" / released.name / source.name)
            paths[-1].parent.mkdir(parents=True, exist_ok=True)
            nbformat.write(notebook, paths[-1])
    return paths


def compare(
    source: Path, folder: Path, otter: Path, nbgrader: Path, size: int, sample: int
) -> None:
    course, home = folder / "course", folder / "nbgrader"
    run(TRIAGE, "init", course, "--from-nbgrader", source)
    config = load_config(course)
    release(config, home, nbgrader.parent)
    timings = {}
    for name, share in SHARES_WRONG.items():
        submitted = home / "submitted" if name == MIXED else folder / name / "submitted"
        paths = submit(config, home, submitted, size, share)
        timings[f"Triage, {name}"] = graders.triage(course, submitted, folder / "results")
        if name == MIXED:
            mixed = paths
    files = shutil.copytree(home / "release" / config.submitted_as, course / "for-otter")
    timings["the floor"] = graders.floor(Path(sys.executable), files, mixed)
    students = [f"student-{number}" for number in range(sample)]
    if len(config.nbgrader.notebooks) == 1:
        archive = graders.otter_archive(otter, write(files, {"tests/q.py": OTTER_TEST}))
        chosen = [shutil.copy(path, folder / f"{path.parts[-3]}.ipynb") for path in mixed[:sample]]
        timings["otter, warm API"] = graders.otter_api(otter, archive, chosen)
    timings["nbgrader"] = graders.autograde(nbgrader, home, config.submitted_as, students)
    ours = timings[f"Triage, {MIXED}"].seconds_each
    print(f"### {source.name}\n")
    table(
        ["grader", "ms each", "times Triage's", "mean score"],
        *(
            [
                name,
                f"{each.seconds_each * 1000:.0f}",
                f"{each.seconds_each / ours:.2f}",
                f"{sum(each.totals.values()) / len(each.totals):.1f}" if "Triage" in name else "",
            ]
            for name, each in timings.items()
        ),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--size", type=int, default=50, help="notebooks in each class")
    parser.add_argument("--sample", type=int, default=5, help="of those, how many each peer gets")
    parser.add_argument("--peers", type=Path, default=ROOT / ".peers", help="their environments")
    options = parser.parse_args()
    otter = peer_python(options.peers, "otter", ["otter-grader"])
    nbgrader = peer_python(options.peers, "nbgrader", ["nbgrader"])
    for source in options.sources:
        with TemporaryDirectory(prefix="benchmark-") as name:
            compare(source.resolve(), Path(name), otter, nbgrader, options.size, options.sample)


if __name__ == "__main__":
    main()
