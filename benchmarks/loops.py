"""Real answers, endless loops and all, under the default limits and beside another Triage.

    python -m benchmarks.loops DATA OTHER_TRIAGE

DATA is the `data` folder from data.zip of github.com/githubhuyang/refactory. OTHER_TRIAGE is the
`triage` command of another release, in an environment of its own.
"""

import argparse
import csv
import json
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks import cpu
from benchmarks.harness import TRIAGE, run, table
from benchmarks.hints import QUESTIONS, refactory_course
from tests.support import code, notebook, write


def graded(
    triage: Path, folder: Path, source: Path, answers: list[Path], *options: str
) -> tuple[float, dict[str, str]]:
    """The CPU seconds, once the course is built, and each answer's score."""
    cells = refactory_course(folder, source)
    notebooks = {
        f"{path.stem}.ipynb": json.dumps(
            notebook([*cells, code("") | {"source": path.read_text()}])
        )
        for path in answers
    }
    run(triage, "build", "--course", folder)
    submissions = write(folder.with_name(f"{folder.name}-class"), notebooks)
    seconds = cpu.of_command(
        triage, "grade", submissions, "--course", folder, "--jobs", 1, *options
    )
    with (folder / "results/grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return seconds, {row["student"]: row["autograded"] for row in csv.DictReader(file)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("other", type=Path)
    parser.add_argument("--size", type=int, default=526, help="answers, right and wrong")
    options = parser.parse_args()
    kinds = [options.data / name / "code" / k for name in QUESTIONS for k in ("correct", "wrong")]
    chosen = Random(19).sample(sorted(p for each in kinds for p in each.glob("*.py")), options.size)
    rows = []
    with TemporaryDirectory(prefix="benchmark-") as name:
        for question in QUESTIONS:
            source = options.data / question
            answers = [path for path in chosen if source in path.parents]
            ours, scores = graded(TRIAGE, Path(name, question), source, answers, "--no-hints")
            theirs, others = graded(options.other, Path(name, f"other-{question}"), source, answers)
            differing = [key for key in scores if scores[key] != others[key]]
            for key in differing:
                print(f"{key}: {scores[key]} here, {others[key]} there", flush=True)
            rows.append([question, len(answers), ours, theirs, len(differing)])
    rows.append(["all", *(sum(row[column] for row in rows) for column in range(1, 5))])
    table(
        ["", "answers", "CPU seconds", "the other's", "times as fast", "scores that differ"],
        *([q, n, f"{a:.1f}", f"{b:.1f}", f"{b / a:.2f}", other] for q, n, a, b, other in rows),
    )


if __name__ == "__main__":
    main()
