"""A loss that may be ours reaches a person. An ordinary wrong answer does not."""

from urllib.parse import urlsplit

import pytest

from tests.jupyter.courses import (
    function,
    index_of,
    insert_after,
    open_course,
    saved_after_a_clean_run,
    variable,
    write_master,
)
from tests.support import code, run_triage

CHECK = "assert sorted(numbers) == [1, 2, 3]"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    cells = [
        code("text = '3 1 2'"),
        *variable("numbers", "[int(word) for word in text.split()]", CHECK),
        *function("double", "return 2 * x", "assert double(4) == 8"),
    ]
    with open_course(write_master(tmp_path_factory.mktemp("course"), cells)) as opened:
        yield opened


def download(url):
    return f"import urllib.request\ntext = urllib.request.urlopen({url!r}).read()"


def reading(source):
    """An answer that is right if `source` puts the three numbers in `text`."""
    return f"text = ''\n{source}\nnumbers = [int(word) for word in text.split()]"


def doubted(result):
    return {doubt.question for doubt in result.staff_doubts}


def test_a_cell_that_ran_under_the_students_older_pandas_reaches_a_person(course):
    pytest.importorskip("pandas", minversion="3")
    answer = "import pandas as pd\nnumbers = pd.DataFrame(text.split()).applymap(int)[0].tolist()"

    result = course.judge(saved_after_a_clean_run(course.notebook(numbers=answer)))

    assert result.questions_losing_points == doubted(result) == {"numbers"}
    assert "applymap" in result.staff_doubts[0].where.message


@pytest.mark.parametrize("cause", ["network", "path", "package"])
def test_what_the_grader_lacks_reaches_a_person_without_saved_outputs(
    course, cause, url, outside_file
):
    source = {
        "network": download(url),
        "path": f"text = open({str(outside_file)!r}).read()",
        "package": "from only_on_my_laptop import text",
    }[cause]

    result = course.judge(numbers=reading(source))

    assert result.questions_losing_points == doubted(result) == {"numbers"}


def test_one_cause_has_the_same_words_for_every_student(course, url):
    first = course.notebook(numbers=reading(download(url)))
    second = course.notebook(numbers="# mine\n\n" + reading(download(url)))
    insert_after(second, "text = '3 1 2'", code("spare = 1"))

    causes = [{doubt.cause for doubt in course.judge(n).staff_doubts} for n in (first, second)]

    assert causes[0] == causes[1] != set()


def test_a_refusal_that_costs_no_points_is_not_listed(course, url):
    notebook = insert_after(course.notebook(), "def double", code(download(url)))

    result = course.judge(saved_after_a_clean_run(notebook))

    assert (result.earned, result.staff_doubts) == (2, ())


@pytest.mark.parametrize(
    "answers",
    [
        {"numbers": "numbers = text.split()"},
        {"numbers": "numbers = ..."},
        {"numbers": ""},
        {"double": "def double(x):\n    return x + 2"},
        {"double": "def double(x):\n    return x[0] * 2"},
        {"double": "def double(x):\n    return 2 * y"},
    ],
    ids=["wrong value", "blank", "deleted", "wrong result", "raises when called", "unknown name"],
)
def test_an_ordinary_wrong_answer_is_not_listed(course, answers):
    result = course.judge(saved_after_a_clean_run(course.notebook(**answers)))

    assert result.questions_losing_points == {*answers}
    assert result.staff_doubts == ()


def test_a_cell_that_raised_for_the_student_too_is_not_listed(course):
    notebook = saved_after_a_clean_run(course.notebook(numbers="numbers = [1 / 0]"))
    error = {"ename": "ZeroDivisionError", "evalue": "division by zero", "traceback": []}
    notebook["cells"][index_of(notebook, "1 / 0")]["outputs"] = [{"output_type": "error", **error}]

    result = course.judge(notebook)

    assert (result.earned, result.staff_doubts) == (1, ())


@pytest.mark.parametrize("answer", ["numbers = [1 / 0]", "numbers = [1, 2"])
def test_a_faulty_cell_that_the_student_never_ran_is_not_listed(course, answer):
    result = course.judge(numbers=answer)

    assert (result.earned, result.staff_doubts) == (1, ())


def test_saved_outputs_earn_nothing(course):
    notebook = saved_after_a_clean_run(course.notebook(numbers="numbers = solve()\nnumbers"))
    notebook["cells"][index_of(notebook, "solve()")]["outputs"] = code("", "[3, 1, 2]")["outputs"]

    assert course.judge(notebook).questions_losing_points == {"numbers"}


def test_the_command_lists_only_students_whose_loss_may_be_ours(course, url, tmp_path):
    notebooks = {
        "ada": course.notebook(),
        "bruno": course.notebook(double="def double(x):\n    return x"),
    }
    done, _ = course.grade(notebooks, tmp_path, "--jobs", 1)
    assert done.returncode == 0

    notebooks["cyrus"] = course.notebook(numbers=reading(download(url)))
    done, rows = course.grade(notebooks, tmp_path, "--jobs", 1)

    assert done.returncode == 1
    assert "cyrus" in done.stdout and "bruno" not in done.stdout
    assert [rows[student]["autograded"] for student in notebooks] == ["2", "1", "1"]


def test_a_solution_that_the_sandbox_refuses_stops_the_build_and_names_the_sandbox(url, tmp_path):
    connect = f"socket.create_connection(('127.0.0.1', {urlsplit(url).port}))"
    given = code(f"import socket\ntext = None\ntext = {connect}.recv(9).decode()")
    write_master(tmp_path, [given, *variable("numbers", "[*map(int, text.split())]", CHECK)])

    done = run_triage("build", cwd=tmp_path)

    said = (done.stdout + done.stderr).replace(str(tmp_path), "")
    assert done.returncode != 0
    assert "sandbox" in said.lower()
    assert "Correct the solution" not in said
