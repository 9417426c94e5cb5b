"""A score depends on which answers are right, and on nothing else.

TRIAGE_FUZZ sets the number of examples for a longer run.
"""

import os
import random
import re
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st

from tests.jupyter.courses import (
    PEOPLE,
    demonstration,
    function,
    open_course,
    variable,
    write_master,
)
from tests.support import code

LONGER = int(os.environ.get("TRIAGE_FUZZ", "0"))

GIVEN = "import decimal\nimport math\nimport random\n\nRATE = 3\nrandom.seed(7)"
FIRST_DRAW = random.Random(7).random()

# `roll` fails if the second demonstration runs, so a comment there must not make it run.
CELLS = [
    code(GIVEN),
    *function("cube", "return x**3", "assert cube(2) == 8", hidden=["assert cube(-3) == -27"]),
    *function("root", "return math.sqrt(x)", "assert root(9) == 3", hidden=["assert root(4) == 2"]),
    *function("norm", "return root(x * x + 16)", "assert norm(3) == 5"),
    demonstration("sales = [30, 10, 20]\nprint(sales)"),
    *variable("revenue", "sum(sales) * RATE", "assert revenue == 180"),
    *variable("spread", "norm(3) + revenue", hidden=["assert spread == 185"]),
    demonstration("print('A random number:', random.random())"),
    *function("third", "return str(decimal.Decimal(x) / 3)[:6]", "assert third(1) == '0.3333'"),
    *function("row", "return [*open('people.csv')][x]", hidden=["assert row(2)[:2] == 'Bo'"]),
    *function("taxed", "return x * RATE", "assert taxed(5) == 15"),
    *function("roll", "return x + random.random()", f"assert roll(0) == {FIRST_DRAW}"),
    *function("negate", "return -x", "assert negate(2) == -2", hidden=["assert negate(-7) == 7"]),
]

# A right and a wrong expression for each question. `@name` may be reached through an alias.
ANSWERS = {
    "cube": ("x * x * x", "x * 3"),
    "root": ("@math.sqrt(x)", "x / 5"),
    "norm": ("@root(x**2 + 16)", "@root(x + 16)"),
    "revenue": ("sum(@sales) * RATE", "sum(@sales)"),
    "spread": ("@revenue + @norm(3)", "@revenue * @norm(3)"),
    "third": ("str(@decimal.Decimal(x) / 3)[:6]", "str(x // 3)"),
    "row": ("open('people.csv').readlines()[x]", "open('people.csv').readlines()[x + 9]"),
    "taxed": ("RATE * x", "RATE + x"),
    "roll": ("@random.random() + x", "@random.random() + 1"),
    "negate": ("0 - x", "x"),
}
VARIABLES = {"revenue", "spread"}

# These go inside `cube` or `negate`, the first and last answers, which nothing else calls.
EFFECTS = {
    "decimal context": "decimal.getcontext().prec = 2",
    "patched module": "math.sqrt = abs",
    "overwritten file": "open('people.csv', 'w').close()",
    "changed global": "global RATE; RATE = 0",
    "global changed unseen": "globals().update(RATE=1, root=abs)",
    "changed folder": "import os; os.makedirs('away', exist_ok=True); os.chdir('away')",
    "random numbers": "random.sample(range(99), 9)",
    "left-over thread": (
        "import threading, time; threading.Thread(target=lambda: "
        "[(random.random(), time.sleep(0.001)) for _ in range(500)]).start()"
    ),
}
COMMENTS = [
    "# (from question 1)",
    "# global RATE; revenue = 0",
    "# def root(x): eval(input())",
    '# grader.check("norm")',
    "# %time, !pip install, why?",
    '# it\'s """naïve',
]
UNUSED = [
    "def unused():\n    global RATE, revenue\n    RATE = revenue = 0",
    "if False:\n    root = norm = sales = None",
    "spare = [sales, revenue] if False else None",
    "class Unused:\n    root = revenue = 0",
    "def unused(code):\n    return exec(code, globals())",
    "import os.path as unused",
    "'root = None'",
]
LOCALS = ["result", "out", "sales", "cube", "_"]
HELPERS = ["helper_{}", "_{}", "{}2", "test_{}"]


@dataclass(frozen=True)
class Style:
    """One way to write the notebook. Only `wrong` should matter."""

    wrong: frozenset[str] = frozenset()
    aliased: frozenset[str] = frozenset()
    through_helper: frozenset[str] = frozenset()
    local: str = "result"
    helper: str = "helper_{}"
    effects: tuple[tuple[str, str], ...] = ()  # an answer, and what it does when it is called
    comments: tuple[tuple[int, str], ...] = ()  # a code cell, and the comment put in it
    unused: tuple[tuple[int, str], ...] = ()  # a code cell, and the new cell after it
    tags_lost: bool = False


def placed(places, things, most):
    pairs = st.tuples(st.sampled_from(places), st.sampled_from(things))
    return st.lists(pairs, max_size=most).map(tuple)


some_answers = st.frozensets(st.sampled_from([*ANSWERS]), max_size=5)
CODE_CELLS = range(22)
styles = st.builds(
    Style,
    wrong=some_answers,
    aliased=some_answers,
    through_helper=some_answers,
    local=st.sampled_from(LOCALS),
    helper=st.sampled_from(HELPERS),
    effects=placed(["cube", "negate"], [*EFFECTS], 4),
    comments=placed(CODE_CELLS, COMMENTS, 12),
    unused=placed(CODE_CELLS, UNUSED, 4),
    tags_lost=st.booleans(),
)


def answer(name, style):
    expression, lines = ANSWERS[name][name in style.wrong], []
    if name in style.aliased:
        lines += [f"{used}_for_{name} = {used}" for used in re.findall(r"@(\w+)", expression)]
        expression = re.sub(r"@(\w+)", rf"\1_for_{name}", expression)
    expression = expression.replace("@", "")
    if name in style.through_helper:
        helper, arguments = style.helper.format(name), "" if name in VARIABLES else "x"
        lines += [f"def {helper}({arguments}):", f"    return {expression}"]
        expression = f"{helper}({arguments})"
    if name in VARIABLES:
        return "\n".join([*lines, f"{name} = {expression}"])
    effects = dict.fromkeys(EFFECTS[effect] for where, effect in style.effects if where == name)
    body = [*effects, f"{style.local} = {expression}", f"return {style.local}"]
    return "\n".join([*lines, f"def {name}(x):", *(f"    {line}" for line in body)])


def written(course, style):
    notebook = course.notebook(**{name: answer(name, style) for name in ANSWERS})
    cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    for place, comment in style.comments:
        cell = cells[place % len(cells)]
        first, *rest = "".join(cell["source"]).split("\n")
        cell["source"] = "\n".join([comment, f"{first}  {comment}", *rest, "", comment])
    for place, source in style.unused:
        after = cells[place % len(cells)]
        index = next(index for index, cell in enumerate(notebook["cells"]) if cell is after)
        notebook["cells"].insert(index + 1, code(source))
    for cell in cells if style.tags_lost else ():
        cell["metadata"] = {}
    return notebook


def deserved(course, style):
    """Each wrong expression fails every case, and an error is charged once."""
    return {q.name: 0 if q.name in style.wrong else q.points for q in course.course.questions}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = write_master(tmp_path_factory.mktemp("course"), CELLS, {"people.csv": PEOPLE})
    with open_course(folder) as opened:
        yield opened


EVERY_ANSWER = frozenset(ANSWERS)
EVERY_EFFECT = tuple(("cube", effect) for effect in EFFECTS)
EVERY_CELL_COMMENTED = tuple((place, COMMENTS[place % len(COMMENTS)]) for place in CODE_CELLS)


@settings(
    max_examples=LONGER or 12,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
    phases=list(Phase) if LONGER else [Phase.explicit, Phase.generate],
)
@given(style=styles)
@example(style=Style(wrong=EVERY_ANSWER))
@example(style=Style(effects=EVERY_EFFECT))
@example(style=Style(comments=EVERY_CELL_COMMENTED, tags_lost=True))
@example(style=Style(frozenset({"root", "revenue"}), EVERY_ANSWER, comments=EVERY_CELL_COMMENTED))
def test_only_wrong_answers_change_a_score(course, style):
    result = course.judge(written(course, style))

    assert {q.name: q.earned for q in result.questions} == deserved(course, style)
    assert result.staff_doubts == ()


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.slow
def test_the_order_of_the_class_and_the_number_of_jobs_change_no_score(course, tmp_path, jobs):
    draw, everyone = random.Random(12), []
    for _ in range(max(2, LONGER // 10)):
        wrong = frozenset(draw.sample([*ANSWERS], 2))
        everyone += [Style(wrong), Style(wrong, effects=EVERY_EFFECT)]
    order = everyone if jobs == 1 else everyone[::-1]
    students = {f"student{number:03}": style for number, style in enumerate(order)}
    notebooks = {student: written(course, style) for student, style in students.items()}

    _, rows = course.grade(notebooks, tmp_path, "--jobs", jobs)

    for student, style in students.items():
        scores = {name: int(rows[student][name]) for name in ANSWERS}
        assert scores == deserved(course, style)
