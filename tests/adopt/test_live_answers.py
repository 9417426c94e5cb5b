"""Students answer with pandas objects where the solution has plain data."""

import pytest

from autograder.model.course import Role
from tests.judge.bench import doctest_case, open_bench

IMPORTS = "import datetime\nimport numpy as np\nimport pandas as pd"
SOLVED = "array = np.ones(2)\neither = [1]\nwhen = datetime.datetime(2030, 1, 2)\ntable = {'a': 1}"
CASES = {
    "array": ">>> isinstance(array, np.ndarray)\nTrue",
    "either": ">>> isinstance(either, (list, pd.Series))\nTrue",
    "when": ">>> when.year\n2030",
    "table": ">>> int(table['a']), 'a' in table\n(1, True)",
}


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    questions = [(name, doctest_case(source)) for name, source in CASES.items()]
    handout = [IMPORTS, ("...", Role.ANSWER)]
    with open_bench(
        tmp_path_factory.mktemp("live"), handout, [IMPORTS, SOLVED], questions
    ) as bench:
        series = "array = either = table = pd.Series({'a': 1})"
        return bench.course, bench.judge(IMPORTS, series, "when = pd.Timestamp('2030-01-02')")


def test_they_score_as_under_otter(judged):
    course, result = judged

    assert all(question.sealed for question in course.questions)
    assert result.questions_losing_points == {"array"}
    assert result.staff_doubts == ()
