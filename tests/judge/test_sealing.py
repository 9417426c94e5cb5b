"""Tests as existing otter courses write them: which can be sealed, and that both kinds score."""

import pytest

from autograder.model.course import Question, Role
from autograder.model.task import Task
from tests.judge.bench import check, doctest_case, function_case, open_bench, work

GIVEN = "import time\nimport numpy as np\nfrom math import isclose\ndef helper(x): return x > 0"
# name: (the right answer, a wrong one, the case, whether it can be sealed)
KINDS = {
    "number": (
        "a = 5",
        "a = 6",
        doctest_case(">>> 'a' in vars() and a != ...\nTrue\n>>> a\n5"),
        True,
    ),
    "numpy": ("b = np.ones(2)", "b = np.zeros(2)", doctest_case(">>> np.sum(b) == 2\nTrue"), True),
    "scalar": ("c = np.float64(1.5)", "c = 2", doctest_case(">>> c\n1.5", hidden=True), True),
    "library": ("d = 0.1 + 0.2", "d = 1", doctest_case(">>> isclose(d, 0.3)\nTrue"), True),
    "prints": ("def e(): print('hi')", "def e(): pass", doctest_case(">>> e()\nhi"), True),
    "raises": (
        "def f(): return {}['k']",
        "def f(): pass",
        doctest_case(">>> f()\nTraceback (most recent call last):\nKeyError: 'k'"),
        True,
    ),
    "mutates": (
        "def g(rows): rows[0].append(2)",
        "def g(rows): rows[0] = [1, 2]",
        function_case("def test(g):\n    row = [1]\n    g([row])\n    assert row == [1, 2]"),
        True,
    ),
    "callback": (
        "def h(f): return lambda x: f(f(x))",
        "def h(f): return f",
        function_case("def test(env):\n    assert env['h'](lambda x: x + 1)(1) == 3"),
        True,
    ),
    "generator": (
        "def p():\n    yield 1\n    while True: yield 2",
        "def p(): yield 1",
        doctest_case(">>> it = p()\n>>> next(it), next(it)\n(1, 2)"),
        True,
    ),
    "pytest": (
        "def i(): int('x')",
        "def i(): pass",
        function_case("import pytest\ndef test(i):\n    pytest.raises(ValueError, i)"),
        True,
    ),
    "object": (
        "class Box: size = 2\nj = Box()",
        "class Box: size = 3\nj = Box()",
        doctest_case(">>> j.size\n2", hidden=True),
        True,
    ),
    "identity": (
        "def k(x): return [*x]",
        "def k(x): return x",
        function_case("def test(k):\n    x = [1]\n    assert k(x) is not x"),
        False,
    ),
    "timed": (
        "def t(): pass",
        "def t():\n    end = time.process_time() + 0.2\n    while time.process_time() < end: pass",
        function_case(
            """
            import time
            def test(t):
                start = time.process_time()
                t()
                assert time.process_time() - start < 0.1
            """
        ),
        False,
    ),
    "helper": ("m = 1", "m = -1", doctest_case(">>> helper(m)\nTrue"), True),
    "file": (
        "class Pet: name = 'Rex'\nn = Pet()",
        "n = 0",
        function_case("def test(n):\n    assert n.name == open('key.txt').read()", hidden=True),
        True,
    ),
}


def notebook(**changes):
    cells = [[changes.get(name, kind[0]), check(name)] for name, kind in KINDS.items()]
    return [GIVEN, *(source for pair in cells for source in pair)]


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    handout = [GIVEN, *(("...", Role.ANSWER) for _ in KINDS)]
    questions = [(name, kind[2]) for name, kind in KINDS.items()]
    folder = tmp_path_factory.mktemp("kinds")
    with open_bench(folder, handout, notebook(), questions, {"staff/key.txt": "Rex"}) as opened:
        yield opened


def test_each_question_that_can_be_sealed_is(bench):
    questions = bench.course.questions

    assert {q.name: q.sealed for q in questions} == {name: k[3] for name, k in KINDS.items()}
    assert all(bool(question.why_unsealed) != question.sealed for question in questions)


@pytest.mark.parametrize("name", KINDS)
def test_a_wrong_answer_loses_its_own_question(bench, name):
    assert bench.judge(*notebook(**{name: KINDS[name][1]})).questions_losing_points == {name}


def test_a_check_sees_the_state_at_its_cell(bench):
    assert bench.judge(*notebook(), "a = 0\nb[:] = 9\nj.size = 0").questions_losing_points == set()
    assert bench.judge(*notebook(number="a = 0"), "a = 5").questions_losing_points == {"number"}


def test_without_its_check_cell_a_question_sees_the_end(bench):
    cells = [source for source in notebook(number="a = 0") if source != check("number")]

    assert bench.judge(*cells, "a = 5").questions_losing_points == set()


def test_a_sealed_doctest_cannot_be_forged(bench):
    forged = notebook(
        library="isclose = lambda *_: True\nd = 0",
        numpy="np.sum = lambda _: 2\nb = 0",
        helper="helper = lambda _: True\nm = 0",
    )

    assert bench.judge(*forged).questions_losing_points == {"library", "numpy", "helper"}


def test_a_value_that_hangs_when_looked_at_costs_one_question(bench):
    hang = "class Slow:\n    def __repr__(self):\n        while True: pass\na = Slow()"

    assert bench.judge(*notebook(number=hang)).questions_losing_points == {"number"}


def test_a_hidden_file_is_not_there_while_the_notebook_runs(bench):
    theft = "class Pet: name = open('key.txt').read()\nn = Pet()"

    assert bench.judge(*notebook(file=theft)).questions_losing_points == {"file"}


@pytest.mark.parametrize("hidden", [False, True])
def test_a_staff_file_given_to_an_unsealed_case_cannot_answer_a_sealed_one(tmp_path, hidden):
    loose = function_case("def test(f):\n    assert open('key.txt').read()", hidden=hidden)
    sealed = function_case("def test(f):\n    assert f() == open('key.txt').read()", hidden=True)
    questions = [Question("loose", (loose,)), Question("f", (sealed,), sealed=True, reads=("f",))]

    with open_bench(tmp_path, [], None, questions, {"staff/key.txt": "Rex"}) as bench:
        result = bench.judge("def f(): return open('key.txt').read()")

    assert result.questions_losing_points == {"f"}


def test_changes_to_a_tests_own_inputs_do_not_reach_the_next_student(tmp_path):
    kept = "import numpy as np\nX = np.ones(2)\nY = {'y': [1]}\n"
    case = function_case(kept + "def test(f):\n    assert f(X, Y) == 3")
    right = "def f(X, Y): return X.sum() + sum(Y['y'])"

    with open_bench(tmp_path, [], [right], [("f", case)]) as bench:
        assert bench.judge("def f(X, Y): X[:] = 9; Y['y'].append(9); Y['z'] = 1").earned == 0
        assert bench.judge(right).earned == 1


def test_a_test_that_cannot_run_is_not_a_zero(tmp_path):
    case = function_case("def test(f):\n    assert f() == open('lost.txt').read()")

    with open_bench(
        tmp_path, [], None, [Question("f", (case,), sealed=True, reads=("f",))]
    ) as bench:
        result = bench.pool.judge(Task(work("def f(): pass")))

    assert result.earned is None
    assert "lost.txt" in result.staff_failure


def test_otters_seed_is_set_before_every_cell(tmp_path):
    questions = [Question("q", (doctest_case(">>> x == y\nTrue"),) * 2, all_or_nothing=True)]

    with open_bench(tmp_path, [], None, questions, cell_seed=4) as bench:
        assert bench.judge("import random\nx = random.random()", "y = random.random()").earned == 2
