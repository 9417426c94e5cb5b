"""What notebook_help.py shows in a real kernel, on the smallest course."""

import pytest

from autograder.commands.examples import copy_example, example_folders
from tests.examples.student import shown_by, student_of

ADVICE = "Add them up, then ÷."
# Python then reads files as ASCII, much as it reads them as cp1252 on Windows.
NOT_UTF8 = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
CHECK, DEMO = 'grader.check("mean")', "%%demo mean"


@pytest.fixture(scope="module")
def student(tmp_path_factory):
    copy_example("blank", course := tmp_path_factory.mktemp("blank"))
    master = course / "solutions" / "assignment.ipynb"
    advised = rf'"points: 1\nfailure_message: {ADVICE}\n"'
    master.write_text(master.read_text("utf-8").replace(r'"points: 1\n"', advised), "utf-8")
    with student_of(course, tmp_path_factory.mktemp("student"), **NOT_UTF8) as student:
        yield student


def answering(student, code):
    ran = student.run_all({"mean": code})
    return shown_by(ran, CHECK).text, shown_by(ran, DEMO).text


@pytest.mark.parametrize("name", ["notebook_help.py", "HELP.md"])
def test_every_course_has_the_same_copy(name):
    copies = {(folder / "solutions" / name).read_bytes() for folder in example_folders().values()}

    assert len(copies) == 1, f"Copy solutions/{name} into each example's solutions folder."


@pytest.mark.parametrize("body", ["...", '"""The mean."""\n    ...  # later', "return ..."])
def test_a_stub_is_called_that_and_gets_no_advice(student, body):
    check, demo = answering(student, f"def mean(values):\n    {body}")

    assert check.splitlines()[1:] == [
        "",
        "`mean` is not written yet. Replace the stub's `...`, and run its cell.",
    ]
    assert demo == "Skipped, because `mean` is not written yet.\n"


def test_a_stub_that_the_answer_calls_is_named(student):
    code = "def total(values):\n    ...\ndef mean(values):\n    return total(values) / len(values)"

    check, demo = answering(student, code)

    assert "`total` is not written yet" in check
    assert demo == "Skipped, because `total` is not written yet.\n"


def test_a_helper_that_does_nothing_on_purpose_is_no_stub(student):
    code = "def log(x):\n    pass\ndef mean(v):\n    log(v)\n    return sum(v) / len(v)"

    assert answering(student, code)[1] == "With one very tall person: 191.75\n"


def test_a_function_whose_cell_has_not_run_is_named(student):
    check, demo = answering(student, "")

    assert "`mean` is not defined" in check and ADVICE not in check
    assert demo == "Skipped, because `mean` is not defined yet.\n"


def test_a_right_answer_with_the_dots_left_in_passes_in_otters_words(student):
    check, demo = answering(student, "def mean(v):\n    ...\n    return sum(v) / len(v)")

    assert check == "mean results: All test cases passed!"
    assert demo == "With one very tall person: 191.75\n"


def test_a_wrong_result_gets_the_advice_and_a_warning_over_the_demonstration(student):
    check, demo = answering(student, "def mean(values):\n    return sum(values)")

    assert "mean([1, 2, 6]) gave 9" in check and ADVICE in check
    assert demo.splitlines() == [
        "`mean` is still failing a check, so what follows may be wrong.",
        "With one very tall person: 767",
    ]
    student.run(f"def mean(values):\n    return sum(values) / len(values)\n{CHECK}")
    assert student.run(f"{DEMO}\nprint(1)").text == "1\n"


@pytest.mark.parametrize(
    ("line", "error"),
    [("return values.size", "AttributeError"), ("assert not values", "AssertionError")],
)
def test_an_error_shows_the_students_lines_and_no_advice(student, line, error):
    code = f"def count(values):\n    {line}\ndef mean(values):\n    return 9 / count(values)"

    check, demo = answering(student, code)

    for text in (check, demo):
        assert error in text and f"in count, line 2: {line}" in text
        assert "in mean, line 4: return 9 / count(values)" in text
    assert "called by the check: got = mean([1, 2, 6])" in check and ADVICE not in check


def test_an_error_in_the_students_own_file_shows_its_line(student):
    (student.folder / "mine.py").write_text("def mean(values):\n    return values / 3\n")

    check, _ = answering(student, "from mine import mean")

    assert "in mine.py, line 2: return values / 3" in check


def test_the_students_text_is_not_taken_for_html(student):
    ran = student.run_all({"mean": "def mean(values):\n    return '<img src=x>'"})

    assert "&lt;img src=x&gt;" in shown_by(ran, CHECK).html


def test_a_demonstration_and_the_student_keep_their_own_names(student):
    student.run_all()
    student.run("before = 'mine'")
    student.run("%%demo\nbefore = after = free = 'ours'")
    student.run("after = 'mine'")

    again = student.run("%%demo\nprint(before, after)\nbefore = after = free = 'new'")

    assert again.text == "ours ours\n"
    assert student.run("print(before, after, free)").text == "mine mine new\n"


def test_an_edited_demonstration_behaves_like_any_cell(student):
    student.run_all()
    student.run("def double(x):\n    return 2 * x")

    assert student.run("%%demo\nfolder = %pwd\ndouble(mean([1, 2]))").text == "3.0"
    assert student.run("%%demo\n# nothing yet").text == ""
    assert "SyntaxError" in student.run("%%demo\nprint(1").text
    assert "in this cell, line 4: 1 / 0" in student.run("%%demo\n\nx = 1\n1 / 0").text
