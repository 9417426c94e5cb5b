"""A course with one question of each kind, and a class that gets them wrong in known ways."""

import csv
import json
from textwrap import dedent

from autograder.config import load_config
from tests.support import case, code, question, raw, solved_notebook, write, write_course

SECRET = 73519  # in a hidden input


def _function(header, body):
    lines = "".join(f"    {line}\n" for line in dedent(body).strip().split("\n"))
    return code(f"def {header}:\n    # BEGIN SOLUTION\n{lines}    # END SOLUTION")


CELLS = [
    raw("# ASSIGNMENT CONFIG\nexport_cell: false"),
    code("prices = [4, 9, 2, 7]"),
    *question(
        "above",
        "Count the values that are above a limit.",
        _function(
            "above(values, limit)",
            """
            reference_count = 0
            for value in values:
                if value > limit:
                    reference_count += 1
            return reference_count
            """,
        ),
        case("above([1, 5, 3, 8], 3)", "2", points=1, failure_message="Count with care."),
        case(f"above([{SECRET}, 2, 2, 9, 4], 2)", "3", points=2, hidden=True),
        case("above([], 5)", "0", points=1, hidden=True),
    ),
    *question(
        "tidy",
        "Drop the missing values, and sort the rest.",
        _function(
            "tidy(rows)", "kept = [row for row in rows if row is not None]\nreturn sorted(kept)"
        ),
        # A test that says `is` cannot be sealed.
        case("rows = [3, None, 1, 2]\ntidy(rows) == [1, 2, 3] and rows is rows", "True", points=2),
    ),
    *question(
        "spread",
        "Work out the mean distance of the prices from their mean.",
        code("""
            # BEGIN SOLUTION
            centre = sum(prices) / len(prices)
            gaps = [abs(price - centre) for price in prices]
            spread = sum(gaps) / len(gaps)
            # END SOLUTION
        """),
        case("spread", "2.5", points=2),
    ),
]
MISTAKE = '''
def keeps_missing(rows):
    """You forgot to drop the missing values."""
    return sorted(rows, key=lambda row: row or 0)
'''

LOOP = """\
def above(values, limit):
    # Written by a student
    n = 0
    for v in values:
        if v >= limit:
            n += 1
    return n"""
ANSWERS = {
    "right": {},
    "bound": {"above": LOOP},
    "bound-too": {
        "above": "def above(xs, limit):\n big = [x for x in xs if limit <= x]\n return len(big)"
    },
    "endless": {
        "above": """\
def above(values, limit):
    i = n = 0
    while i < len(values):
        if values[i] > limit:
            n += 1
            i += 1
    return n"""
    },
    "twice": {"above": LOOP.replace("n = 0", "n = 1")},
    "unrelated": {
        "above": "def above(values, limit):\n    a = 1\n    b = 2\n    c = 3\n    return a"
    },
    "stub": {"above": "def above(values, limit):\n    ..."},
    "unsorted": {"tidy": "def tidy(rows):\n    return [row for row in rows if row is not None]"},
    "undropped": {"tidy": "def tidy(rows):\n    return sorted(rows, key=lambda r: r if r else -1)"},
    "variable": {
        "spread": """\
mean = sum(prices) / len(prices)
total = 0
for price in prices:
    total += price - mean
spread = total / len(prices)"""
    },
}


def write_exercises(folder):
    write_course(folder, CELLS, "limits:\n  case_seconds: 0.3\n")
    return write(folder, {"solutions/mistakes/tidy.py": MISTAKE})


def hand_in(course, answers):
    config = load_config(course)
    files = {
        f"{key}.ipynb": json.dumps(solved_notebook(config, own)) for key, own in answers.items()
    }
    return write(course / "class", files)


def said(course, student, kind):
    with (course / "results/findings.csv").open(encoding="utf-8") as file:
        return [r for r in csv.DictReader(file) if (r["student"], r["kind"]) == (student, kind)]


def lines(course, student):
    return [int(row["line"]) for row in said(course, student, "place")]


def page(course, student):
    return (course / f"results/feedback/{student}.html").read_text("utf-8")
