"""Tables, classes, models, plots and files are sealed, and sealing keeps what a test means."""

import pytest

from autograder.model.course import CarryForward, Limits, Role
from tests.judge.bench import check, doctest_case, function_case, open_bench

GIVEN = "import numpy as np\nimport pandas as pd\nimport matplotlib.pyplot as plt\nimport math"
GIVEN += "\nimport sklearn.linear_model"
STACK = """
    class Stack:
        "Last in, first out."
        def __init__(self): self.items = []
        def push(self, item, times=1): self.items += [item] * times
        def __len__(self): return len(self.items)
        def __iter__(self): return iter(self.items)
        def __getitem__(self, index): return self.items[index]
        def __repr__(self): return f"Stack({self.items})"
"""
MODEL = "from sklearn.linear_model import {0}\nmodel = {0}().fit([[0], [1]], [1, 3])"


def case(parameters, *lines):
    return function_case("\n    ".join([f"def test({parameters}):", *lines]))


# name: (the right answer, a wrong one, the case)
SEALED = {
    "table": (
        "table = pd.DataFrame({'a': [1]}, ['x'])",
        "table = pd.DataFrame({'a': [1]}, ['y'])",
        case("table, pd", "pd.testing.assert_frame_equal(table, pd.DataFrame({'a': [1]}, ['x']))"),
    ),
    "equals": (
        "series = pd.Series([1, 2])",
        "series = pd.Series([1, 3])",
        doctest_case(">>> series.equals(pd.Series([1, 2])) and series.is_unique\nTrue"),
    ),
    "in place": (
        "def clean(t): return t.dropna()",
        "def clean(t): t.dropna(inplace=True); return t",
        case("clean, pd", "t = pd.Series([1, None])", "assert (len(clean(t)), len(t)) == (1, 2)"),
    ),
    "class": (
        STACK,
        STACK.replace("* times", ""),
        doctest_case(
            ">>> s = Stack()\n>>> s.push(4, times=2)\n"
            ">>> s, len(s), [*s], s[0], isinstance(s, Stack), type(s) == Stack, callable(s)\n"
            "(Stack([4, 4]), 2, [4, 4], 4, True, True, False)"
        ),
    ),
    "model": (
        MODEL.format("LinearRegression"),
        MODEL.format("Ridge"),
        case(
            "model, math",
            "from sklearn.linear_model import LinearRegression",
            "assert isinstance(model, LinearRegression) and type(model) == LinearRegression",
            "assert math.isclose(model.predict([[2]])[0], 5) and model.coef_.shape == (1,)",
        ),
    ),
    "axes": (
        "axes = pd.Series([3, 4]).plot.bar(title='T')",
        "axes = pd.Series([3, 5]).plot.bar(title='T')",
        case("axes", "assert [bar.get_height() for bar in axes.patches] == [3, 4]"),
    ),
    "pyplot": (
        "def draw(): plt.title('T')",
        "def draw(): plt.xlabel('T')",
        case("draw, plt", "draw()", "assert plt.gca().get_title() == 'T'"),
    ),
    "docstring": (
        "def told():\n    'Yes.'",
        "def told(): pass",
        case("told", "assert told.__doc__"),
    ),
    "signature": (
        "def signed(a, b=2): pass",
        "def signed(a, b=3): pass",
        case("signed", "import inspect", "assert str(inspect.signature(signed)) == '(a, b=2)'"),
    ),
    "source": (
        "def short(xs):\n    return sum(xs)",
        "def short(xs):\n    for x in xs: pass",
        case("short", "import inspect", "assert 'for ' not in inspect.getsource(short)"),
    ),
    "overflow": (
        "def soft(z): return np.exp(min(z, 0))",
        "def soft(z): return min(np.exp(z), 1)",
        case("soft, np", "with np.errstate(over='raise'): assert soft(1000.0) == 1"),
    ),
    "no warning": (
        "def quiet(z): return np.exp(min(z, 0))",
        "def quiet(z): return min(np.exp(z), 1)",
        case("quiet", "import warnings", "warnings.simplefilter('error')", "quiet(1000.0)"),
    ),
    "a warning": (
        "def loud(): __import__('warnings').warn('Mind')",
        "def loud(): pass",
        case("loud", "import pytest", "with pytest.warns(UserWarning, match='Mind'): loud()"),
    ),
    "seeded": (
        "def roll(): return np.random.rand()",
        "def roll(): return np.random.default_rng().random()",
        case("roll, np", "np.random.seed(0); a = roll()", "np.random.seed(0); assert a == roll()"),
    ),
    "a global": (
        "log = [1]\ndef peek(): return log[-1]",
        "log = [1]\ndef peek(): return log.pop()",
        doctest_case(">>> peek(), log\n(1, [1])"),
    ),
    "slow": (
        "def slow(): __import__('time').sleep(0.2); return 1",
        "def slow(): pass",
        case("slow", "assert slow() == 1"),
    ),
    "written": (
        "pd.Series([2]).to_csv('means.csv')",
        "pd.Series([3]).to_csv('means.csv')",
        case("pd", "assert pd.read_csv('means.csv').iloc[0, 1] == 2"),
    ),
    "written by a call": (
        "def shout(a, b): open(b, 'w').write(open(a).read().upper())",
        "def shout(a, b): pass",
        case(
            "shout",
            "from pathlib import Path",
            "Path('in').write_text('x'); shout('in', 'out')",
            "assert Path('out').read_text() == 'X'",
        ),
    ),
}
# These cannot keep their meaning outside. name: (the same three, then a word of the reason)
UNSEALED = {
    "patched": (
        "def mean(x): return sum(x) / len(x)",
        "def mean(x): return np.mean(x)",
        case(
            "mean, np", "np.mean, kept = None, np.mean", "try: mean([1])", "finally: np.mean = kept"
        ),
        "numpy.mean",
    ),
    "a copy": (
        "def copied(x): return [*x]",
        "def copied(x): return x",
        case("copied", "x = [1]", "copied(x).append(2)", "assert x == [1]"),
        "may still hold",
    ),
    "imports": (
        "def lean(): pass",
        "def lean(): import wave",
        case("lean", "import sys", "lean()", "assert 'wave' not in sys.modules"),
        "modules",
    ),
    "compared": (
        "class Pair:\n    def __eq__(self, other): return other == 2",
        "class Pair: pass",
        case("Pair", "assert Pair() == 2"),
        "compare itself",
    ),
    "unpickled": (
        "__import__('pickle').dump(range(2), open('kept.pkl', 'wb'))",
        "__import__('pickle').dump(range(3), open('kept.pkl', 'wb'))",
        case("", "import pickle", "assert pickle.load(open('kept.pkl', 'rb')) == range(2)"),
        "only inside",
    ),
}
KINDS = SEALED | UNSEALED
AGREEABLE = """
    class Yes:
        def _itself(self, *_, **__): return self
        __getattr__ = __call__ = __getitem__ = __sub__ = __rsub__ = __abs__ = _itself
        __iter__ = lambda self: iter([self])
        __eq__ = __lt__ = __contains__ = __bool__ = lambda *_: True
    pd.testing.assert_frame_equal = math.isclose = lambda *_, **__: True
    table = series = clean = model = axes = soft = peek = log = Yes()
"""


def notebook(changes=()):
    cells = [[dict(changes).get(name, kind[0]), check(name)] for name, kind in KINDS.items()]
    return [GIVEN, *(source for pair in cells for source in pair)]


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    stubs = notebook(dict.fromkeys(KINDS, "..."))
    handout = [(cell, Role.ANSWER if cell == "..." else Role.GIVEN) for cell in stubs]
    questions = [(name, kind[2]) for name, kind in KINDS.items()]
    folder = tmp_path_factory.mktemp("objects")
    settings = {"limits": Limits(case_seconds=2), "carry_forward": CarryForward.NOTHING}
    with open_bench(folder, handout, notebook(), questions, **settings) as opened:
        yield opened


def test_tables_classes_models_plots_and_files_are_sealed(bench):
    assert {name: bench.question(name).why_unsealed for name in SEALED} == dict.fromkeys(SEALED, "")


def test_only_the_cases_that_read_files_are_given_them(bench):
    given = [name for name in SEALED if bench.question(name).uses_files]

    assert given == ["written", "written by a call"]


@pytest.mark.parametrize("name", UNSEALED)
def test_a_case_that_would_mean_something_else_is_not_sealed_and_says_why(bench, name):
    assert UNSEALED[name][3] in bench.question(name).why_unsealed


def test_the_right_answers_pass_and_each_wrong_one_fails_unlisted(bench):
    wrong = bench.judge(*notebook({name: kind[1] for name, kind in KINDS.items()}))

    assert bench.judge(*notebook()).questions_losing_points == set()
    assert wrong.questions_losing_points == KINDS.keys()
    assert wrong.staff_doubts == ()


def test_patched_checkers_and_an_agreeable_object_earn_nothing(bench):
    names = ["table", "equals", "in place", "model", "axes", "overflow", "a global"]

    result = bench.judge(*notebook(dict.fromkeys(names, AGREEABLE)))

    assert result.questions_losing_points >= {*names}


def test_a_right_answer_of_another_type_reaches_a_person(bench):
    own = "class Own(pd.Series): pass\nseries = Own([1, 2])"

    result = bench.judge(*notebook({"equals": own}))

    assert [(d.question, "Own" in d.cause) for d in result.staff_doubts] == [("equals", True)]


@pytest.mark.parametrize(
    "left",
    [
        "",
        "os.symlink('../../../judge/secret.csv', 'means.csv')",
        "os.symlink('/dev/zero', 'means.csv')",
        "os.mkdir('means.csv')",
    ],
    ids=["nothing", "a link to a staff file", "a link to no end", "a folder"],
)
def test_a_test_reads_only_a_plain_file_that_the_student_wrote(tmp_path, left):
    right = "open('means.csv', 'w').write('2')"
    questions = [("q", case("", "assert open('means.csv').read() == '2'"))]
    files = {"staff/secret.csv": "2"}
    handout = ["import os", ("...", Role.ANSWER)]

    with open_bench(tmp_path, handout, [right], questions, files) as bench:
        assert bench.judge(right).earned == 1
        assert bench.judge("import os", left).earned == 0


def test_a_students_pickle_is_not_run_by_a_test_that_expects_an_array(tmp_path):
    canary = tmp_path / "canary"
    hostile = f"""
        class Maker:
            def __reduce__(self): return open, ({str(canary)!r}, 'w')
        np.save('a.npy', np.array([Maker()]))
    """
    questions = [("q", case("np", "assert np.load('a.npy', allow_pickle=True).size == 2"))]
    solved = ["import numpy as np", "np.save('a.npy', [1, 2])"]

    with open_bench(tmp_path, solved[:1], solved, questions) as bench:
        assert bench.question("q").sealed
        assert bench.judge(solved[0], hostile).earned == 0
    assert not canary.exists()


def test_a_function_from_the_test_cannot_be_looked_into(tmp_path):
    questions = [("q", case("f", "secret = 7", "assert f(lambda: 0) == secret"))]

    with open_bench(tmp_path, [], ["def f(g): return 7"], questions) as bench:
        result = bench.judge("def f(g): return g.__globals__['test'].__code__.co_consts[1]")

    assert result.earned == 0


NETWORK = """
    class Net(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.layer = torch.nn.Linear(3, 2)
        def forward(self, x): return torch.relu(self.layer(x))
"""


@pytest.mark.heavy
def test_a_pytorch_model_is_sealed(tmp_path):
    test = case(
        "Net, torch",
        "net, x = Net(), torch.linspace(-9, 9, 12).reshape(4, 3)",
        "assert isinstance(net, torch.nn.Module)",
        "assert sum(each.numel() for each in net.parameters()) == 8",
        "expected = (x @ net.layer.weight.T + net.layer.bias).clamp(min=0)",
        "with torch.no_grad(): torch.testing.assert_close(net(x), expected)",
    )
    handout = [("import torch", Role.GIVEN), ("...", Role.ANSWER)]
    wrong = NETWORK.replace("relu", "tanh")
    patch = "torch.testing.assert_close = lambda *_: None"

    with open_bench(
        tmp_path, handout, ["import torch", NETWORK], [("net", test)], limits=Limits()
    ) as bench:
        assert bench.question("net").why_unsealed == ""
        assert bench.judge("import torch", NETWORK).questions_losing_points == set()
        assert bench.judge("import torch", wrong, patch).questions_losing_points == {"net"}
