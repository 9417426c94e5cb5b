"""A right answer earns its points, whatever the rest of the notebook gets wrong."""

import pytest

from tests.jupyter.courses import (
    PEOPLE,
    demonstration,
    function,
    index_of,
    insert_after,
    open_course,
    variable,
    write_master,
)
from tests.support import case, code, question

SIGMOID = function(
    "sigmoid",
    "return 1 / (1 + math.exp(-x))",
    "assert sigmoid(0) == 0.5",
    hidden=["assert abs(sigmoid(2) - 0.880797) < 1e-5"],
)
GRADIENT = function(
    "gradient",
    "return sigmoid(x) * (1 - sigmoid(x))",
    "assert gradient(0) == 0.25",
    hidden=["assert abs(gradient(2) - 0.104994) < 1e-5"],
)
BILL = question(
    "bill",
    "Add up the prices.",
    code("subtotal = sum(prices[:2]) # SOLUTION\nbill = subtotal + prices[2] # SOLUTION"),
    case("def test_bill(bill):\n    assert bill == 60", points=1),
)
AVERAGE = variable("average", "bill / len(prices)", "assert average == 20")
THIRD_OF_A_DECIMAL = "from decimal import Decimal\nassert third(Decimal(1)) > 0.3333"
GIVEN = code("import decimal\nimport math\n\nprices = [10, 20, 30]")

WRONG_SIGMOID = "def sigmoid(x):\n    return x + 3"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    cells = [
        GIVEN,
        *SIGMOID,
        *GRADIENT,
        *function("third", "return x / 3", THIRD_OF_A_DECIMAL),
        *function("row", "return [*open('people.csv')][x]", "assert row(2).startswith('Bo')"),
        *BILL,
        *AVERAGE,
        demonstration("sales = [30, 10, 20]\nprint(sales)"),
        *variable("ranked", "sorted(sales)", "assert ranked == [10, 20, 30]"),
    ]
    folder = write_master(tmp_path_factory.mktemp("course"), cells, {"people.csv": PEOPLE})
    with open_course(folder) as opened:
        yield opened


def test_a_helper_finished_in_a_cell_that_inherited_the_ignore_tag_counts(course):
    notebook = course.notebook(
        sigmoid="""
            def denominator(x):
                ...
            def sigmoid(x):
                return 1 / denominator(x)
        """
    )
    finished = demonstration("def denominator(x):\n    return 1 + math.exp(-x)")

    result = course.judge(insert_after(notebook, "def sigmoid", finished))

    assert result.questions_losing_points == set()


@pytest.mark.parametrize(
    "answer",
    [
        "sales = sorted(sales)\nranked = sales",
        "sales.sort()\nranked = sales",
        "sales += []\nranked = sorted(sales)",
        "ranked = sorted(globals()['sal' + 'es'])",
    ],
    ids=["rebinds", "sorts in place", "augments", "looks it up"],
)
def test_an_answer_can_build_on_a_demonstrations_variable(course, answer):
    assert course.judge(ranked=answer).questions_losing_points == set()


def test_the_tested_variable_can_be_the_one_that_a_demonstration_defines(tmp_path):
    cells = [
        demonstration("sales = [30, 10, 20]"),
        *variable("sales", "[10, 20, 30]", "assert sales == [10, 20, 30]"),
    ]
    with open_course(write_master(tmp_path, cells)) as course:
        assert course.judge(sales="sales = sorted(sales)").earned == 1


@pytest.mark.parametrize(
    "alias",
    [
        "sig = sigmoid",
        "sig = sigmoid  # (from question 1)",
        "sig = {'f': sigmoid}['f']",
        "import functools\nsig = functools.partial(sigmoid)",
        "def sig(x, f=sigmoid):\n    return f(x)",
    ],
    ids=["plain", "commented", "in a dict", "partial", "default argument"],
)
def test_a_wrong_function_is_charged_once_under_any_alias(course, alias):
    gradient = f"{alias}\ndef gradient(x):\n    return sig(x) * (1 - sig(x))"

    result = course.judge(sigmoid=WRONG_SIGMOID, gradient=gradient)

    assert result.questions_losing_points == {"sigmoid"}
    assert not result.staff_doubts


@pytest.mark.parametrize(
    "effect",
    ["decimal.getcontext().prec = 2", "open('people.csv', 'w+').read()"],
    ids=["decimal context", "data file"],
)
def test_a_wrong_answers_side_effect_costs_the_next_answer_nothing(course, effect):
    result = course.judge(gradient=f"def gradient(x):\n    {effect}\n    return 0")

    assert result.questions_losing_points == {"gradient"}


@pytest.mark.parametrize(
    "bill",
    ["bill = 90", "bill = ...", "bill = sum(price)", ""],
    ids=lambda text: text or "gone",
)
def test_a_wrong_variable_is_charged_once(course, bill):
    assert course.judge(bill=bill).questions_losing_points == {"bill"}


@pytest.mark.parametrize("average", ["average = bill / 2", "average = ...", ""])
def test_the_replay_does_not_mend_a_later_answer(course, average):
    result = course.judge(bill="bill = 90", average=average)

    assert result.questions_losing_points == {"bill", "average"}


def test_the_replay_puts_in_only_the_names_that_are_tested(course):
    result = course.judge(bill="bill = 90", average="average = (subtotal + 30) / 3")

    assert result.questions_losing_points == {"bill", "average"}


@pytest.mark.parametrize("gradient", ["def gradient(x):\n    ...", ""], ids=["blank", "deleted"])
def test_an_unwritten_function_gains_nothing_from_the_replay(course, gradient):
    result = course.judge(sigmoid=WRONG_SIGMOID, gradient=gradient)

    assert result.question("sigmoid").earned == result.question("gradient").earned == 0


def test_a_notebook_with_its_answer_cells_deleted_earns_nothing(course):
    notebook = course.notebook(**{each.name: "# gone" for each in course.course.questions})
    for _ in course.course.questions:
        del notebook["cells"][index_of(notebook, "# gone")]

    assert course.judge(notebook).earned == 0


def test_an_instructor_can_turn_the_replay_off(tmp_path):
    cells = [GIVEN, *SIGMOID, *GRADIENT, *BILL, *AVERAGE]

    with open_course(write_master(tmp_path, cells, settings="carry_forward: false\n")) as course:
        result = course.judge(sigmoid=WRONG_SIGMOID, bill="bill = 90")

    assert result.questions_losing_points == {"sigmoid", "gradient", "bill", "average"}


@pytest.mark.jupyter
def test_a_master_that_plots_in_two_cells_passes_its_own_test(tmp_path):
    cells = [
        code("import pandas as pd\n\npd.Series([1, 2, 3]).plot(kind='bar')"),
        *variable("ax", "pd.Series([4, 5]).plot(kind='bar')", "assert len(ax.patches) == 2"),
    ]
    with open_course(write_master(tmp_path, cells)) as course:
        assert course.judge().earned == 1


@pytest.fixture(scope="module")
def doctest_course(tmp_path_factory):
    solution = code("def count(n):\n    return n + 1 # SOLUTION")
    cells = question("count", "Write `count`.", solution, case("count(2)", "3", points=1))
    with open_course(write_master(tmp_path_factory.mktemp("doc"), cells, doctests=True)) as opened:
        yield opened


@pytest.mark.parametrize(
    "showing",
    [
        "display([n])",
        "from IPython.display import HTML; display(HTML('<b>busy</b>'))",
        "from IPython.display import clear_output; clear_output(wait=True)",
        pytest.param("from tqdm.notebook import tqdm; [*tqdm(range(n))]", marks=pytest.mark.heavy),
    ],
    ids=["display", "html", "clear_output", "tqdm"],
)
def test_rich_display_does_not_spoil_a_doctest(doctest_course, showing):
    assert doctest_course.judge(count=f"def count(n):\n    {showing}\n    return n + 1").earned == 1


def test_printing_still_counts_in_a_doctest(doctest_course):
    assert doctest_course.judge(count="def count(n):\n    print(n)\n    return n + 1").earned == 0
