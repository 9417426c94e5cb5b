"""Right answers in untidy notebooks earn full marks, and one bad function costs only itself."""

import pytest

from autograder.model.result import Verdict
from autograder.model.task import Task
from autograder.workers.protocol import Request
from tests.judge.bench import DOUBLE, IMPORTS, QUADRUPLE, answers, cell, check, stub, work

STOPPED = {
    "endless loop": "while True: pass",
    "loop that catches everything": "while True:\n try: 1\n except BaseException: pass",
    "long sleep": "import time; time.sleep(3600)",
    "long call in C": "sum(range(10**12))",
    "os._exit": "import os; os._exit(3)",
    "segfault": "import ctypes; ctypes.string_at(0)",
    "closed descriptors": "import os; os.closerange(0, 99)",
    "fork bomb": "import os\nwhile True:\n try: os.fork()\n except OSError: pass",
    "disk flood": "for i in range(10**6): open(f'f{i}', 'wb').write(bytes(10**6))",
}
RAISED = {
    "input": "name = input('Name? ')",
    "colab": "from google.colab import drive\ndrive.mount('/content')",
    "exit": "exit()",
    "sys.exit": "import sys; sys.exit(1)",
    "interrupt": "raise KeyboardInterrupt",
    "huge allocation": "np.ones(10**11)",
    "endless recursion": "def f(): f()\nf()",
    "prose": "My answer is below, isn't it",
    "unclosed bracket": "print((1,",
    "deep nesting": "(" * 500 + ")" * 500,
    "null byte": "x = 1\0",
    "unknown magic": "%nonsense",
}
HARMLESS = {
    "30 MB printed": "for _ in range(30): print('x' * 10**6)",
    "warning": "np.exp(np.array([1e9]))",
    "magics": "%matplotlib inline\n%pip install tqdm\n!pip install tqdm\n!ls\nnp?\n%timeit 1",
    "display": "display(3)",
    "await": "import asyncio\nawait asyncio.sleep(0)",
    "one fork": "import os\nos.fork()",
    "spinning thread": "import threading\n"
    "threading.Thread(target=exec, args=['while True: pass']).start()",
    "replaced stdout": "import sys, io\nsys.stdout = io.StringIO()",
    "copied file": "import shutil\nshutil.copy('data/small.txt', 'mine.txt')",
    "otter export": "grader.check_all()\ngrader.export(pdf=False)",
}


def problems(result):
    return [note.error for note in result.notes if note.error]


@pytest.mark.parametrize("code", [*STOPPED.values(), *RAISED.values()], ids=[*STOPPED, *RAISED])
def test_a_bad_statement_above_the_answer_costs_nothing_and_is_reported(bench, code):
    result = bench.judge(*answers(double=f"{code}\n{DOUBLE}"))

    assert result.earned == 6
    assert {error.cell for error in problems(result)} == {3}


@pytest.mark.parametrize("code", HARMLESS.values(), ids=HARMLESS)
def test_ordinary_notebook_habits_work(bench, code):
    result = bench.judge(*answers(double=f"{code}\n{DOUBLE}"))

    assert (result.earned, problems(result)) == (6, [])


@pytest.mark.parametrize("magic", ["%%time", "%%capture", "\n\n%%time"])
def test_a_function_under_a_cell_magic_is_found(bench, magic):
    assert bench.judge(*answers(double=f"{magic}\n1 / 0\n{DOUBLE}")).earned == 6


def test_a_plot_does_not_wait(bench):
    result = bench.judge(*answers(), "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()")

    assert (result.earned, problems(result)) == (6, [])


def test_a_syntax_error_costs_one_question_and_shows_its_place(bench):
    result = bench.judge(*answers(double="# mine\ndef double(x)\n    return 2 * x"))

    error = result.question("double").error
    assert result.questions_losing_points == {"double"}
    assert (error.message, error.cell, error.line) == ("SyntaxError: expected ':'", 3, 2)
    assert result.question("quadruple").stood_in == ("double",)


def test_a_syntax_error_spares_the_other_functions_in_its_cell(bench):
    text = f"def negate(x):\n    return (-x\n{DOUBLE}\nnote = '''\nunindented\n'''\n{QUADRUPLE}"

    assert bench.judge(IMPORTS, text).questions_losing_points == {"negate"}


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("while True: pass", Verdict.TIMED_OUT),
        ("import ctypes; ctypes.string_at(0)", Verdict.CRASHED),
        ("return np.ones(10**11)", Verdict.OVER_LIMIT),
        ("return np.ones(10**7)", Verdict.OVER_LIMIT),
        ("return [10**9000, np.timedelta64(1, 'D')]", Verdict.WRONG),
        ("raise SystemExit", Verdict.RAISED),
        ("np.multiply = None", Verdict.WRONG),
        ("x = []; x.append(x); return x", Verdict.OVER_LIMIT),
    ],
)
def test_a_disaster_in_one_function_costs_only_that_question(bench, body, verdict):
    result = bench.judge(*answers(double=f"def double(x):\n    {body}"))

    assert result.questions_losing_points == {"double"}
    assert {case.verdict for case in result.question("double").cases} == {verdict}


def test_a_side_effect_of_a_right_function_neither_harms_nor_helps_another(bench):
    harms = "def double(x):\n    np.negative = None\n    return 2 * x"
    helps = "def double(x):\n    global sign\n    sign = -1\n    return 2 * x"

    assert bench.judge(*answers(harms, negate="def negate(x): return np.negative(x)")).earned == 6
    assert bench.judge(*answers(helps, negate="def negate(x): return sign * x")).earned == 4


def test_a_hang_on_one_input_costs_only_that_case(bench):
    result = bench.judge(*answers(negate="def negate(x):\n    while x == 3: pass\n    return -x"))

    assert [case.passed for case in result.question("negate").cases] == [False, True]


LAYOUTS = {
    "written further down": [*answers(double=stub("double")), DOUBLE],
    "rebound to a result": [*answers(), "double = double(4)"],
    "rebound, with no check cells": [IMPORTS, *answers()[2::3], answers()[7], "double = double(4)"],
    "redefined for an experiment": [*answers(), "def double(x): return 0"],
    "a library name reused": [*answers(), "np = 0.5"],
    "namespace reset": [*answers(), "%reset -f"],
    "reversed": answers()[::-1],
    "duplicated": answers() * 2,
    "a second copy of the stub": [*answers(), stub("double"), check("double")],
    "imports deleted": answers()[2:],
    "in a cell with a copied tag": answers(double=cell(DOUBLE, ignored=True)),
    "using a demonstration's variable": answers(double="def double(x): return scale * x"),
    "lazy annotations": [
        "from __future__ import annotations",
        *answers(negate="def negate(x: Number): return -x"),
    ],
    "imported beside a missing package": answers(
        negate="import absent_package, operator\ndef negate(x): return operator.neg(x)"
    ),
}


@pytest.mark.parametrize("cells", LAYOUTS.values(), ids=LAYOUTS)
def test_a_right_function_is_found_wherever_it_is(bench, cells):
    assert bench.judge(*cells).earned == 6


def test_an_unchanged_demonstration_is_not_run(bench):
    result = bench.judge(*answers(), "import os\nassert not os.path.exists('demonstrated')")

    assert problems(result) == []
    assert "1 demonstration cell" in result.notes[-1].text


def test_an_experiment_on_a_demonstration_runs_with_it(bench):
    result = bench.judge(*answers(), "big = double(scale)\nraise ValueError(big)")

    assert (result.earned, [error.message for error in problems(result)]) == (6, ["ValueError: 4"])


@pytest.mark.parametrize(
    "double",
    [
        "factor = scale + 0\ndef double(x): return factor * x",
        "kept = []\nkept.append(scale)\ndef double(x): return kept[0] * x",
        "def tune():\n global k\n k = scale\ntune()\ndef double(x): return k * x",
        "def double(x): return 2 * x if time.time() else 0",
    ],
)
def test_a_demonstration_that_an_answer_needs_is_run(bench, double):
    assert bench.judge(*answers(double=""), double).earned == 6


def test_a_helper_file_can_be_imported_but_cannot_replace_a_course_file(bench):
    files = {"mine.py": b"def negate(x): return -x", "data/small.txt": b"mine", "../out": b""}
    cells = answers(negate="from mine import negate")

    result = bench.judge(*cells, "assert open('data/small.txt').read() == 'given'", files=files)

    assert (result.earned, problems(result)) == (6, [])


def test_a_package_that_the_grader_lacks_is_brought_to_staff(bench):
    result = bench.judge(*answers(negate="import absent\ndef negate(x): return absent.neg(x)"))

    assert "absent" in result.staff_doubts[0].cause
    assert "No module named" in result.question("negate").error.message


def test_a_notebook_of_nothing_but_crashes_ends_and_keeps_its_definitions(bench):
    assert bench.judge("import os", *["os._exit(0)"] * 200, *answers()).earned == 6


def test_plain_python_runs_as_the_main_module(bench):
    own_class = (
        "import pickle\nclass Point: pass\nassert __name__ == '__main__'\npickle.dumps(Point())"
    )

    assert problems(bench.judge(*answers(), own_class)) == []


def test_the_remains_of_a_fork_bomb_are_not_held_against_later_code(bench):
    bomb = "if not os.fork():\n    [os.fork() for _ in range(7)]\n    time.sleep(9)"
    slow = "for _ in range(5): time.sleep(0.05)"

    result = bench.judge("import os, time", bomb, "time.sleep(0.3)", *[slow] * 3, *answers())

    assert (result.earned, [e for e in problems(result) if e.cell > 3]) == (6, [])


def test_a_function_that_forks_answers_once(bench):
    forking = "def double(x):\n    os.fork()\n    return 2 * x"

    assert bench.judge("import os", *answers(double=forking)).earned == 6


def test_a_definition_that_hangs_takes_none_of_its_neighbours_with_it(bench):
    hangs = "def unused(x=sum(range(10**12))): pass"

    result = bench.judge(*answers(double=f"import os\n{hangs}\n{DOUBLE}"))

    assert (result.earned, [error.line for error in problems(result)]) == (6, [2])


def test_definitions_that_are_slow_only_together_all_run(bench):
    slow = [f"def unused_{n}(x=time.sleep(0.15)): pass" for n in range(5)]

    result = bench.judge("import time", *slow, *answers())

    assert (result.earned, problems(result)) == (6, [])


def test_a_function_that_reads_no_name_is_still_spared_what_its_default_remembers(bench):
    tires = "def double(x, calls=[]):\n    calls += [x]\n    return 0 if calls[3:] else 2 * x"

    assert bench.judge(*answers(double=tires)).question("double").passed


def test_a_cell_of_pasted_data_is_run_however_large_a_notebook_may_be(bench):
    pasted = f"factor = len('{'x' * 4_500_000}') // 2_250_000\ndef double(x): return factor * x"

    assert bench.judge(*answers(double=pasted)).earned == 6


def test_an_endless_statement_does_not_count_towards_the_time_that_a_solution_needs(bench):
    found = bench.pool.ask(Request(rehearse=Task(work("while True: pass", "x = 1")))).rehearsal

    assert [trouble.error.cell for trouble in found.troubles] == [1]
    assert found.notebook_seconds < bench.course.limits.statement_seconds
