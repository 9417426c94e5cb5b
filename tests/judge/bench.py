"""Small courses made straight from model values, and notebooks for them."""

from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from textwrap import dedent

from autograder.authoring.survey import survey
from autograder.model.course import Build, Case, Course, HandoutCell, Limits, Question, Role
from autograder.model.submission import Cell, CellKind, Work
from autograder.model.task import Task, Variant
from autograder.workers.pool import Pool
from tests.support import write

QUICK = Limits(
    statement_seconds=0.4, notebook_seconds=5, case_seconds=0.4, memory_mb=300, disk_mb=20
)


def cell(source, **fields):
    return Cell(CellKind.CODE, dedent(source).strip("\n"), **fields)


def work(*sources, files=None):
    return Work(tuple(s if isinstance(s, Cell) else cell(s) for s in sources), files or {})


def function_case(source, hidden=False, **fields):
    return Case("a case", hidden, Fraction(1), dedent(source), "test", **fields)


def doctest_case(source, hidden=False):
    return Case("a doctest", hidden, Fraction(1), dedent(source))


class Bench:
    def __init__(self, pool, course):
        self.pool, self.course = pool, course

    def judge(self, *sources, files=None):
        result = self.pool.judge(Task(work(*sources, files=files)))
        assert not result.staff_failure
        return result

    def question(self, name):
        return next(question for question in self.course.questions if question.name == name)


@contextmanager
def open_bench(folder, handout, solved, questions, files=None, variants=(), **fields):
    """`handout` holds sources, or (source, role) pairs; `files` go under public/ and staff/."""
    files = files or {}
    write(folder / "grader", {"public/.keep": "", "staff/.keep": "", **files})
    folder.chmod(0o700)
    pairs = [each if isinstance(each, tuple) else (each, Role.GIVEN) for each in handout]
    course = Course(
        "bench",
        "Bench",
        "bench.ipynb",
        tuple(HandoutCell(cell(source), role) for source, role in pairs),
        tuple(name.removeprefix("public/") for name in files if name.startswith("public/")),
        tuple(q if isinstance(q, Question) else Question(q[0], q[1:]) for q in questions),
        limits=QUICK,
    )
    course = replace(course, **fields)
    build = Build(course, folder / "grader/public", folder / "grader/staff")
    with Pool(build, jobs=1, own_code=True, private=[folder]) as pool:
        if solved:
            course = survey(pool, course, work(*solved), variants)
        yield Bench(pool, course)


IMPORTS = "import numpy as np"


def build_of(bench, folder, **changes):
    grader = folder / "grader"
    return Build(replace(bench.course, **changes), grader / "public", grader / "staff")


DOUBLE = "def double(x):\n    return np.multiply(x, 2)"
QUADRUPLE = "def quadruple(x):\n    return double(double(x))"
NEGATE = "def negate(x):\n    return -x"
DEMONSTRATION = "import time\nscale = 2\nopen('demonstrated', 'w').close()"
HIDDEN_INPUT = 73_519


def check(name):
    return f'grader.check("{name}")'


def answers(double=DOUBLE, quadruple=QUADRUPLE, negate=NEGATE):
    """The cells of a submission for `arithmetic`."""
    return [
        "import otter\ngrader = otter.Notebook()",
        IMPORTS,
        double,
        check("double"),
        DEMONSTRATION,
        quadruple,
        check("quadruple"),
        negate,
        check("negate"),
    ]


def stub(name):
    return f"def {name}(x):\n    ..."


def _cases(name, factor):
    public = f"def test({name}):\n    assert {name}(3) == {3 * factor}, 'Try 3.'"
    hidden = f"""
        def test({name}):
            import reference
            for x in ({HIDDEN_INPUT}, -8):
                assert {name}(x) == reference.{name}(x)
    """
    return name, function_case(public), function_case(hidden, hidden=True)


def arithmetic(folder):
    """Three functions worth 2 points each. The second uses the first."""
    stubs = [stub(name) for name in ("double", "quadruple", "negate")]
    roles = {DEMONSTRATION: Role.DEMONSTRATION, **dict.fromkeys(stubs, Role.ANSWER)}
    squared = work(*answers(double="def double(x): return x * x"))
    return open_bench(
        folder,
        [(source, roles.get(source, Role.GIVEN)) for source in answers(*stubs)],
        answers(),
        [_cases("double", 2), _cases("quadruple", 4), _cases("negate", -1)],
        {
            "staff/reference.py": "\n".join([IMPORTS, DOUBLE, QUADRUPLE, NEGATE]),
            "public/data/small.txt": "given",
            "public/large.txt": "x" * 300_000,
        },
        [Variant("double", "squared", squared, "Your result grows too fast.")],
    )
