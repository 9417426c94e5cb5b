"""Each slip stops the build and names its cell. None of this needs a sandbox."""

import pytest

from autograder.authoring.draft import read_sources
from autograder.config import load_config
from autograder.errors import CourseError
from tests.support import (
    case,
    code,
    edit_master,
    markdown,
    question,
    raw,
    write,
    write_course,
    write_tiny_course,
)

MEAN = "    # BEGIN SOLUTION\n    return sum(values) / len(values)\n    # END SOLUTION"
HEADER = '""" # BEGIN TEST CONFIG\npoints: 4\nhidden: true\n""" # END TEST CONFIG\n'
LONGER = "def test_longer_list"


def read(folder):
    return read_sources(load_config(folder))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("heights = [150, 160, 170, 180]", "heights = [1] # SOLUTION", "outside a solution block"),
        ("    # BEGIN SOLUTION", "    #BEGIN SOLUTION", "Write `# BEGIN SOLUTION`"),
        ("    # BEGIN SOLUTION", "    # BEGIN SOLUTON", "Write `# BEGIN SOLUTION`"),
        ("    # END SOLUTION", "", "without END SOLUTION"),
        (MEAN, MEAN.lower(), "Write `# BEGIN SOLUTION`"),
        (MEAN, "    return sum(values) / len(values)  # solution", "Write `# SOLUTION`"),
        (MEAN, "    return sum(values) / len(values)  # SOLUTON", "Write `# SOLUTION`"),
        (MEAN, "    return sum(values) / len(values)", "Nothing in this solution cell is marked"),
        (MEAN, "    return (sum(values)\n        / len(values))  # SOLUTION", "see the rest"),
        (MEAN, "    return (sum(values)  # SOLUTION\n        / len(values))", "see the rest"),
        (MEAN, "    return sum(values) \\\n        / len(values)  # SOLUTION", "see the rest"),
        (MEAN, "    # SOLUTION\n    return sum(values) / len(values)", "hides nothing"),
        ("def mean(values):", "def mean(values)", "not Python at `def mean(values)`"),
        ("return sum(values) /", "return sum(values /", "not Python at `return sum(values /"),
        ("# BEGIN TESTS", "#BEGIN TESTS", "`# BEGIN TESTS`"),
        ("# END QUESTION", "# END QUESTON", "`# END QUESTION`"),
        ("# BEGIN QUESTION\nname: mean", "# BEGIN QUESTION\nname: ../x", "name a file"),
        ("name: variance", "name: Mean", "is taken"),
        ("name: variance", "name: total", "grades.csv"),
        ("name: mean", "name: mean\npoint: 4", "Did you mean `points`?"),
        ("name: mean", "name: mean\npoints: 5", "add up to 4"),
        ("name: mean", "name: mean\npoints: 3", "add up to 4"),
        ("name: mean", "name: mean\npoints: [1]", "1 values for 2 cases"),
        ("name: mean", "name: mean\npoints: four", "Write a number"),
        ("name: mean", "name: mean\nmanual: true", "manual and has tests"),
        ("manual: true", "manual: false", "points but no tests"),
        ("Two numbers sum up", "\n**SOLUTION:** Two", "model answer"),
        ("# Centre and spread", "# Ignore the outliers", "drops this cell"),
        ("heights = [150", "# HIDDEN\nheights = [150", "outside a tests block"),
        ("hidden: true", "hiden: true", "Did you mean `hidden`?"),
        ("hidden: true", "hidden: 'true'", "true or false"),
        ("hidden: true", "hidden: true\nhidden: false", "set twice"),
        (HEADER, "# HIDEN\n", "does not hide"),
        (HEADER, "# A longer list\n# HIDDEN\n", "does not hide"),
        (HEADER, f"# HIDDEN\n{HEADER}", "does not see this test's settings"),
        (HEADER, "# Not hidden\n", "hides this case"),
        ("points: 4\n", "", "would be worth 0"),
        ("points: 4\n", "points: -4\n", "from 0 up"),
        ("Try lists of other lengths.", 'Try \\"other\\" lists.', "double quote"),
        (LONGER, "def test_two_numbers", "already used"),
        (LONGER, f"def helper():\n    pass\n{LONGER}", "first statement"),
        (LONGER, f"import math\n{LONGER}", "first statement"),
        (LONGER, "def test longer", "not Python"),
        ("test_drawn_lists(mean)", "test_drawn_lists(mean, reference)", "`import reference`"),
        ("export_cell", "export_cel", "Did you mean `export_cell`?"),
        ("ok_format", "ok_fromat", "Did you mean `ok_format`?"),
        ("export_cell: false", "files: [nowhere.csv]", "There is no `nowhere.csv`"),
        ("export_cell: false", "files: [../grading_config.yaml]", "outside the master's folder"),
    ],
)
def test_a_slip_names_its_cell_and_its_fix(tmp_path, old, new, words):
    number = edit_master(write_tiny_course(tmp_path), old, new)

    with pytest.raises(CourseError) as raised:
        read(tmp_path)

    assert raised.value.where == f"tiny.ipynb, cell {number}"
    assert words in str(raised.value)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("# END TESTS", "", "cell 9: This tests block is never closed"),
        ("# BEGIN TESTS", "", "cell 12: This ends a tests block that never began"),
        ("tests:\n  ok_format: false", "", "cell 10: otter takes this for a doctest"),
    ],
)
def test_a_missing_cell_is_reported_where_it_matters(tmp_path, old, new, words):
    edit_master(write_tiny_course(tmp_path), old, new)

    with pytest.raises(CourseError, match=words):
        read(tmp_path)


def test_a_syntax_error_that_no_test_depends_on_stops_nothing(tmp_path):
    edit_master(write_tiny_course(tmp_path), MEAN, f"{MEAN}\nscratch = (1 +")

    assert [each.name for each in read(tmp_path).questions] == ["mean", "variance"]


def test_a_written_questions_model_answer_may_be_pseudocode(tmp_path):
    coded = question("q1", "Set x.", code("x = 5 # SOLUTION"), code("x > len([])", "True"))
    essay = question("q2", "How?", code("len = <count them> # SOLUTION"), manual=True, points=1)

    assert [each.name for each in read(write_course(tmp_path, coded + essay)).written] == ["q2"]


def test_a_model_answer_outside_any_block_is_a_slip(tmp_path):
    cells = question("essay", "Why?", markdown("Because."), manual=True, points=1)
    del cells[4], cells[2]

    with pytest.raises(CourseError, match="cell 1: essay has no place for an answer"):
        read(write_course(tmp_path, cells))


def test_every_slip_is_shown_at_once(tmp_path):
    edit_master(write_tiny_course(tmp_path), "hidden: true", "hiden: true")
    edit_master(tmp_path, "    # END SOLUTION", "")

    with pytest.raises(CourseError, match=r"(?s)2 things.*cell 7.*cell 11"):
        read(tmp_path)


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"cells": [{}], "metadata": {}}', "[" * 9999])
def test_a_master_that_is_no_notebook_is_refused(tmp_path, text):
    write(write_tiny_course(tmp_path), {"solutions/tiny.ipynb": text})

    with pytest.raises(CourseError, match="not a notebook"):
        read(tmp_path)


def test_an_adopted_course_keeps_otters_count_and_says_so(tmp_path):
    tests = [case("x > 0", "True", points=2), case("x < 9", "True")]
    cells = question("q1", "Set x.", code("x = 5 # SOLUTION"), *tests)

    sources = read(write_course(tmp_path, cells, "adopted: true"))

    assert [each.worth for each in sources.questions[0].cases] == [2, 0]
    assert "cell 8" in sources.lint_errors[0].where


def test_the_habits_of_real_masters_raise_no_alarm(tmp_path):
    solution = """
        ## Solution ##
        size = 300  # resolution
        hidden = size * 2  # hidden
        total = max(
            size,
            hidden,  # SOLUTION
        )
        shown = str(total)  # SOLUTION NO PROMPT
        ''' # BEGIN PROMPT
        shown = ...
        ''' # END PROMPT
    """
    tests = [code("total > 0", "True"), case("total", "600", points=2, hidden=True, name="x")]
    first = question("q1.1", "Go.", code(solution), *tests, check=False)
    first[0] = markdown("Some words first.\n\n```otter\n# BEGIN QUESTION\nname: q1.1\n```")
    cells = [
        raw("# ASSIGNMENT CONFIG\nconfig_file: ../shared.yml"),
        code("## Ignore ##\nscratch = 1"),
        markdown("# End questions"),
        *first,
        *question("question 2", "Go.", code("y = 2 #SOLUTION"), *tests),
    ]
    write(tmp_path, {"shared.yml": "generate:\n  seed: 42\n"})

    sources = read(write_course(tmp_path, cells))

    assert {q.name: q.points for q in sources.questions} == {"q1.1": 2, "question 2": 2}
    assert (sources.cell_seed, sources.notes) == (42, ())
    assert "scratch" not in str(sources.handout)
