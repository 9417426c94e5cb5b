"""How many wrong answers get a hint from `triage grade`, and at what cost. See docs/hints.md.

    python -m benchmarks.hints lesson FOLDER
    python -m benchmarks.hints refactory FOLDER --data PATH

PATH is the `data` folder from data.zip of github.com/githubhuyang/refactory. FOLDER gets the
courses, the results, and `findings.txt`, which shows each answer with what was found, for reading.
"""

import argparse
import csv
import json
import shutil
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from pathlib import Path
from random import Random

from autograder.commands.opening import open_gradebook
from autograder.config import load_config
from benchmarks import cpu
from benchmarks.harness import TRIAGE, run, table
from benchmarks.lesson_mistakes import RIGHT, SLIPS
from tests.support import (
    case,
    code,
    copy_triage_course,
    markdown,
    notebook,
    question,
    raw,
    solved_notebook,
    write,
    write_course,
)

QUESTIONS = ("question_1", "question_2", "question_3")
SHORT_LIMITS = "limits:\n  case_seconds: 0.5\n  statement_seconds: 1\n"
TUNED_ON = 250  # wrong answers, drawn with seed 17, that were read while the search was written


def grade(course: Path, notebooks: dict[str, dict], answers: dict[str, str]) -> tuple[dict, float]:
    """Each student's rows of findings.csv, and the CPU time that the search added."""
    files = {f"{name}.ipynb": json.dumps(each) for name, each in notebooks.items()}
    command = TRIAGE, "grade", write(course / "class", files), "--course", course
    run(*command, "--no-hints")
    seconds = cpu.of_command(*command)
    rows = defaultdict(list)
    with (course / "results/findings.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            rows[row["student"]].append(row)
    with open_gradebook(course, None) as book, (course.parent / "findings.txt").open("a") as file:
        for each in book.student_grades():
            is_right = each.result and not each.result.questions_losing_points
            if (name := each.student.key) in answers and not is_right:
                numbered = enumerate(answers[name].split("\n"), start=1)
                said = (f"{r['kind']}: {r['text']}" for r in rows[name] if r["kind"] != "general")
                lines = [f"{n:3} {line}" for n, line in numbered if line.strip()]
                lines += [*dict.fromkeys(said), *(f.staff_change for f in each.findings.values())]
                print(f"===== {name}", *lines, sep="\n", file=file)
                rows[name] += []
            else:
                rows.pop(name, None)
    return rows, seconds


def refactory_course(folder: Path, source: Path, settings: str = "") -> list[dict]:
    """One question whose doctests are the data's tests. Returns the cells before the answer."""
    given = source / "code/global.py"
    cells = [markdown("# Exercise"), code(given.read_text() if given.exists() else "pass")]
    tests = [
        case(path.read_text(), (path.parent / path.name.replace("in", "out")).read_text().strip())
        for path in sorted((source / "ans").glob("input_*"))
    ]
    solution = (source / "code/reference/reference.py").read_text().strip()
    answer = code(f"# BEGIN SOLUTION\n{solution}\n# END SOLUTION")
    master = [raw("# ASSIGNMENT CONFIG\nexport_cell: false"), *cells]
    master += question("answer", "Write the functions.", answer, *tests)
    write_course(folder, master, settings)
    return cells


def refactory(options: argparse.Namespace) -> None:
    wrong = sorted(p for q in QUESTIONS for p in (options.data / q / "code/wrong").glob("*.py"))
    tuned = Random(17).sample(wrong, TUNED_ON)
    chosen = tuned if options.tuning else [path for path in wrong if path not in tuned]
    chosen = Random(1).sample(chosen, min(options.sample or len(chosen), len(chosen)))
    rows, totals = [], Counter()
    for name in QUESTIONS:
        source, course = options.data / name, options.folder / name
        cells = refactory_course(course, source, SHORT_LIMITS)
        right = sorted((source / "code/correct").glob("*.py"))
        right = Random(1).sample(right, min(options.classmates, len(right)))
        answers = {path.stem: path.read_text() for path in chosen if source in path.parents}
        everyone = answers | {path.stem: path.read_text() for path in right}
        notebooks = {
            key: notebook([*cells, code("") | {"source": text}]) for key, text in everyone.items()
        }
        found, seconds = grade(course, notebooks, answers)
        kinds = [{row["kind"] for row in own} for own in found.values()]
        counts = Counter(
            wrong=len(kinds),
            place=sum("place" in each for each in kinds),
            either=sum(bool({"place", "pattern"} & each) for each in kinds),
            seconds=seconds,
        )
        rows.append((name, counts))
        totals.update(counts)
    table(
        ("", "wrong answers", "with a place", "with a place or a pattern", "CPU seconds each"),
        *(
            (
                name,
                c["wrong"],
                *(f"{c[key]} ({c[key] / c['wrong']:.1%})" for key in ("place", "either")),
                f"{c['seconds'] / c['wrong']:.2f}",
            )
            for name, c in (*rows, ("all", totals))
        ),
    )


def lesson(options: argparse.Namespace) -> None:
    """A place is true if it names a line that the slip changed."""
    (course := options.folder / "lesson").mkdir()
    config = load_config(copy_triage_course(course))
    answers, notebooks, true_lines = {}, {}, {}
    for name, slips in SLIPS.items():
        for title, old, new in slips:
            key = f"{name}-{title}".replace(" ", "-").replace("+", "plus").lower()
            answers[key] = text = RIGHT[name].replace(old, new)
            notebooks[key] = solved_notebook(config, {name: text})
            matcher = SequenceMatcher(None, RIGHT[name].split("\n"), text.split("\n"))
            changes = (each for each in matcher.get_opcodes() if each[0] != "equal")
            true_lines[key] = {n + 1 for *_, a, b in changes for n in range(a, max(b, a + 1))}
    found, seconds = grade(course, notebooks, answers)
    counts = Counter()
    for key, rows in found.items():
        lines = {int(row["line"]) for row in rows if row["kind"] == "place"}
        kinds = {row["kind"] for row in rows} & {"pattern", "mistake"}
        if lines:
            kinds.add("place on the slip" if lines & true_lines[key] else "place elsewhere")
        counts.update([*kinds, "any of these" if kinds else "none"])
    table(
        ("of", len(found)),
        *sorted(counts.items()),
        ("CPU seconds each", f"{seconds / len(found):.2f}"),
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("answers", choices=("lesson", "refactory"))
    parser.add_argument("folder", type=Path, help="a new folder, or one from an earlier run")
    parser.add_argument("--data", type=Path)
    parser.add_argument("--sample", type=int, help="how many wrong answers to draw [all]")
    parser.add_argument("--classmates", type=int, default=100, help="right answers to a question")
    parser.add_argument("--tuning", action="store_true", help="use only the answers tuned on")
    options = parser.parse_args()
    if options.answers == "refactory" and not options.data:
        parser.error("refactory needs --data")
    options.folder = options.folder.resolve()
    options.folder.mkdir(parents=True, exist_ok=True)
    (options.folder / "findings.txt").write_text("")
    for name in (*QUESTIONS, "lesson"):
        shutil.rmtree(options.folder / name, ignore_errors=True)
    {"lesson": lesson, "refactory": refactory}[options.answers](options)


if __name__ == "__main__":
    main()
