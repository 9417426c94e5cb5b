"""Small otter assignments, in the forms that instructors have them."""

import csv
import json
import zipfile
from textwrap import dedent

from autograder.authoring.build import ensure_built
from autograder.commands.adopt import adopt, first_build
from autograder.config import load_config
from tests.support import code, markdown, notebook, write

HIDDEN_INPUT = "918273"


def doctests(name, *cases, header="OK_FORMAT = True\n", **settings):
    """A test file. A case is its code, or a dictionary of its settings."""
    listed = [case if isinstance(case, dict) else {"code": case, "hidden": False} for case in cases]
    test = {"name": name, "suites": [{"cases": listed, "type": "doctest"}], **settings}
    return f"{header}test = {test!r}\n"


def hidden(source, **settings):
    return {"code": source, "hidden": True, **settings}


def check(name):
    return code(f'grader.check("{name}")')


def saved(cells, **metadata):
    document = notebook([code("import otter\ngrader = otter.Notebook()"), *cells])
    return json.dumps(document | {"metadata": document["metadata"] | metadata})


def zipped(path, files):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


def adopted(tmp_path, source, named=None):
    """The course folder, all that was said about it, and its build."""
    course = tmp_path / "course"
    notes = adopt(course, source, named)
    built = first_build(course)
    return course, "\n".join([*notes, *built.notes]), built


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def questions(course):
    return {each.name: each for each in ensure_built(load_config(course)).course.questions}


def grades(course, run_triage, **submissions):
    folder = write(course.parent / "class", {f"{n}.ipynb": s for n, s in submissions.items()})
    done = run_triage("grade", folder, "--course", course, "--no-hints")
    assert done.returncode < 2, done.stderr
    with (course / "results" / "grades.csv").open(encoding="utf-8-sig") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def lab(total="...", double="...", marked=False, answer="_Type your answer here._"):
    """A lab on prices.csv: a variable, a function and a written question."""
    tags, mark = (["otter_assign_solution_cell"], " # SOLUTION") if marked else ([], "")
    return [
        code("prices = [int(line) for line in open('data/prices.csv')]"),
        markdown("**Question 1.** Add up the prices of everything in the shop."),
        code(f"total = {total}{mark}", tags=tags),
        check("q1"),
        markdown("**Question 2.** Write a function that doubles any price."),
        code(f"def double(price):\n    return {double}{mark}", tags=tags),
        check("q2"),
        markdown("<!-- BEGIN QUESTION -->\n\n**Question 3.** Why do prices rise? (4 points)"),
        markdown(answer) | {"metadata": {"tags": tags}},
        markdown("<!-- END QUESTION -->\n\nWell done."),
    ]


ANSWERS = {"total": "sum(price for price in prices)", "double": "price + price * 1"}
LAB_TESTS = {
    "tests/q1.py": doctests("q1", ">>> total > 0\nTrue", hidden(">>> total\n60"), points=2),
    "tests/q2.py": dedent(f"""
        from otter.test_files import test_case

        OK_FORMAT = False
        name = "q2"
        points = [1, 3]
        SECRET = {HIDDEN_INPUT}

        @test_case()
        def test_small(double):
            assert double(2) == 4

        @test_case(hidden=True)
        def test_large(double):
            assert double(SECRET) == 2 * SECRET == int(open("expected.txt").read())
    """),
}
LAB_FILES = {"data/prices.csv": "10\n20\n30\n", "expected.txt": str(2 * int(HIDDEN_INPUT))}


def lab_zip(path, **settings):
    files = {f"files/{name}": text for name, text in LAB_FILES.items()}
    own = {"run_autograder": "", "otter_config.json": json.dumps(settings)}
    return zipped(path, LAB_TESTS | files | own)


def lab_dist(folder):
    model = "**SOLUTION:** Because more money chases the same goods."
    lab_zip(folder / "autograder" / "lab-autograder_2030.zip")
    files = {
        "autograder/lab.ipynb": saved(lab(**ANSWERS, marked=True, answer=model)),
        "student/lab.ipynb": saved(lab()),
        "student/data/prices.csv": LAB_FILES["data/prices.csv"],
    }
    return write(folder, files)
