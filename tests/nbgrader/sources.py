"""Small nbgrader sources, and what students make of their release."""

import csv
import json

from autograder.commands.adopt import adopt_nbgrader, first_build
from autograder.commands.grade import grade
from tests.support import code, markdown, notebook, write

HIDDEN_INPUT = "8675309"


def flagged(cell, grade_id, **flags):
    every = {"grade": False, "solution": False, "locked": False, "schema_version": 3, **flags}
    return cell | {"metadata": {"nbgrader": {"grade_id": grade_id, **every}}}


def answer(grade_id, source):
    return flagged(code(source), grade_id, solution=True)


def graded(grade_id, points, source):
    return flagged(code(source), grade_id, grade=True, locked=True, points=points)


def saved(cells):
    return json.dumps(notebook(cells))


FIRST = [
    markdown("# Lists\n\nWrite each function, and run the tests below it."),
    flagged(code("LIMIT = 3"), "limit", locked=True),
    answer(
        "squares",
        """
        def squares(n):
            ### BEGIN SOLUTION
            return [number**2 for number in range(1, n + 1)]
            ### END SOLUTION
        """,
    ),
    graded(
        "squares_small",
        2,
        f"""
        from math import isclose
        assert squares(LIMIT) == [1, 4, 9]
        ### BEGIN HIDDEN TESTS
        def last(n):
            return squares(n)[-1]
        assert last(10) == 100, {HIDDEN_INPUT}
        ### END HIDDEN TESTS
        """,
    ),
    answer(
        "total",
        """
        def total(n):
            ### BEGIN SOLUTION
            return sum(square for square in squares(n))
            ### END SOLUTION
        """,
    ),
    graded(
        "total_partly",
        4,
        """
        score = 0
        for n, expected in [(1, 1), (2, 5), (3, 14), (4, 30)]:
            score += isclose(total(n), expected)
        score
        """,
    ),
    graded(
        "total_uses_squares",
        1,
        """
        kept = squares
        del squares
        try:
            total(1)
        except NameError:
            pass
        else:
            raise AssertionError("total does not use squares")
        finally:
            squares = kept
        """,
    ),
    graded(
        "both_large",
        3,
        """
        ### BEGIN HIDDEN TESTS
        assert last(20) == 400 and total(20) == 2870
        ### END HIDDEN TESTS
        """,
    ),
    markdown("Why is the sum of the first squares about a third of a cube?"),
    flagged(
        markdown("Three such pyramids nearly fill one."), "why", grade=True, solution=True, points=5
    ),
]
SECOND = [
    markdown("# Text\n\nThis notebook starts afresh, with nothing from the first one."),
    answer("shout", "def shout(text):\n    return text.upper() + '!'"),
    graded("squares_small", 1, "assert shout('a') == 'A!' and 'LIMIT' not in globals()"),
    flagged(
        markdown(
            "Draw a graph.\n=== BEGIN MARK SCHEME ===\nAxes need labels.\n=== END MARK SCHEME ==="
        ),
        "graph",
        task=True,
        locked=True,
        points=2,
    ),
]
SOLVED = {
    "squares": "def squares(n):\n    return [i * i for i in range(1, n + 1)]",
    "total": "def total(n):\n    return sum(squares(n))",
    "shout": "def shout(text):\n    return f'{text.upper()}!'",
}


def adopted(folder, **files):
    source = write(
        folder / "old/source/ps1", {n.replace("_ipynb", ".ipynb"): t for n, t in files.items()}
    )
    notes = adopt_nbgrader(folder / "course", source)
    built = first_build(folder / "course")
    return folder / "course", "\n".join([*notes, *built.notes]), built


def answered(course, name, **changes):
    """The released notebook, solved. A change is a cell's new text, or None to delete it."""
    released = json.loads((course / "assignment" / name).read_bytes())
    texts, cells = SOLVED | changes, []
    for cell in released["cells"]:
        grade_id = cell["metadata"].get("nbgrader", {}).get("grade_id")
        if (text := texts.get(grade_id, cell["source"])) is not None:
            cells.append(cell | {"source": text})
    return released | {"cells": cells}


def grades(course, submissions, out):
    grade(submissions, course, out=out, jobs=1, hints=False)
    with (out / "grades.csv").open(encoding="utf-8-sig") as file:
        return {row["student"]: row for row in csv.DictReader(file)}
