"""What an nbgrader source may hold, and what is refused."""

import json

import pytest

from autograder.authoring.draft import read_sources
from autograder.commands.adopt import adopt, adopt_nbgrader
from autograder.config import load_config
from autograder.errors import TriageError
from tests.nbgrader.sources import FIRST, adopted, answer, answered, flagged, graded, grades, saved
from tests.support import code, write

AUTOTESTS = """
python3:
  setup: from hashlib import md5
  hash: 'md5(({{snippet}} + "{{salt}}").encode()).hexdigest()'
  dispatch: type({{snippet}})
  normalize: str({{snippet}})
  check: 'assert {{snippet}} == "{{value}}", "{{message}}"'
  templates:
    default: [{test: "{{snippet}}", fail: "{{snippet}} is wrong"}]
    float: [{test: "round({{snippet}}, 1)", fail: "{{snippet}} is far off"}]
"""


def sources_of(folder, *cells, **files):
    write(folder / "old", {"source/ps1/a.ipynb": saved([*cells]), **files})
    adopt_nbgrader(folder / "course", folder / "old")
    return read_sources(load_config(folder / "course"))


def scored(course, folder, **students):
    files = {
        f"{name}.ipynb": json.dumps(answered(course, "a.ipynb", **c))
        for name, c in students.items()
    }
    return grades(course, write(folder / "class", files), folder / "results")


def test_a_courses_own_markers_and_header_are_used(tmp_path):
    settings = """
c = get_config()
c.ClearSolutions.begin_solution_delimeter = "ANFANG"
c.ClearSolutions.end_solution_delimeter = "ENDE"
c.ClearSolutions.code_stub = dict(python="...")
c.IncludeHeaderFooter.header = "source/header.ipynb"
c.CourseDirectory.root = __import__("no_such_module").root
"""
    files = {"nbgrader_config.py": settings, "source/header.ipynb": saved([code("NAME = ''")])}

    sources = sources_of(tmp_path, answer("a", "x = 1\n# ANFANG\ny = 2\n# ENDE"), **files)

    assert [each.cell.source for each in sources.cells[:2]] == ["NAME = ''", "x = 1\n..."]


@pytest.mark.parametrize(
    ("source", "visible"),
    [
        ("a = 1\n# BEGIN HIDDEN TESTS\nsecret\n# END HIDDEN TESTS\nb = 2", ["a = 1"]),
        (
            "a = 1\nfor i in []:\n  a\n  # BEGIN HIDDEN TESTS\n  secret\n  # END HIDDEN TESTS",
            ["a = 1"],
        ),
        ("a = [\n# BEGIN HIDDEN TESTS\nsecret,\n# END HIDDEN TESTS\n]", []),
        ("if a:\n  b\n# BEGIN HIDDEN TESTS\nelse:\n  secret\n# END HIDDEN TESTS", []),
        ("%%capture c\na\n# BEGIN HIDDEN TESTS\nsecret\n# END HIDDEN TESTS", []),
    ],
)
def test_the_visible_case_ends_above_the_first_hidden_statement(source, visible, tmp_path):
    sources = sources_of(tmp_path, graded("t", "1.5", source))

    *shown, hidden = sources.questions[0].cases

    assert [case.source.strip() for case in shown] == visible
    assert hidden.hidden and hidden.worth == 1.5 and "secret" in hidden.source
    assert "secret" not in json.dumps(sources.handout)


@pytest.mark.parametrize("marker", ["### BEGIN HIDEN TESTS", "# begin hidden test"])
def test_a_misspelt_marker_is_a_leak(marker, tmp_path):
    sources = sources_of(tmp_path, graded("t", 1, f"{marker}\nassert 1"))

    assert [error.where for error in sources.lint_errors] == ["a.ipynb, cell 1"]


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ([answer("a", "### BEGIN SOLUTION\nx = 1")], "never ends"),
        ([graded("t", 1, "1"), graded("t", 1, "2")], "also that of a.ipynb, cell 1"),
        ([graded("t", "many", "1")], "not a number of points"),
        ([graded("../t", 1, "1")], "no id that could name"),
        ([graded("t", 1, "### AUTOTEST x")], "no templates"),
        ([code("x = 1")], "No cell here is marked"),
    ],
)
def test_a_faulty_source_is_refused_with_its_place(cells, said, tmp_path):
    with pytest.raises(TriageError, match=said):
        sources_of(tmp_path, *cells)


def test_from_otter_names_the_right_option(tmp_path):
    write(tmp_path / "ps1", {"a.ipynb": saved(FIRST)})

    for source in (tmp_path / "ps1", tmp_path / "ps1/a.ipynb"):
        with pytest.raises(TriageError, match="--from-nbgrader"):
            adopt(tmp_path / "course", source)


@pytest.mark.slow
def test_autotests_take_their_values_from_the_solution(tmp_path):
    cells = [
        answer("f", "def half(x):\n    return x / 2 if x else 'none'"),
        graded("t", 1, "### AUTOTEST half(5); half(0)"),
        graded("u", 1, "### HASHED AUTOTEST half(7654)"),
    ]
    write(tmp_path / "old", {"autotests.yml": AUTOTESTS})
    course, _, _ = adopted(tmp_path, a_ipynb=saved(cells))

    near = "def half(x):\n    return x / 2 + 0.01 if x else 'none'"
    rows = scored(course, tmp_path, near={"f": near}, wrong={"f": "half = lambda x: x // 2"})

    assert (rows["near"]["autograded"], rows["wrong"]["autograded"]) == ("2", "0")
    released = (course / "assignment/a.ipynb").read_text("utf-8")
    assert "2.5" in released and "3827" not in released


@pytest.mark.slow
def test_an_answer_that_leans_on_the_tests_variable_goes_to_a_person(tmp_path):
    cells = [
        answer("f", "def size(items):\n    return len(items)"),
        graded("t", 1, "xs = [4]\nassert size(xs) == 1"),
    ]
    course, _, _ = adopted(tmp_path, a_ipynb=saved(cells))

    scored(course, tmp_path, ada={"f": "def size(items):\n    return len(xs)"})

    assert "a variable that its test cell sets" in (tmp_path / "results/report.html").read_text(
        "utf-8"
    )


@pytest.mark.slow
@pytest.mark.parametrize(("left", "is_handed_out"), [("", True), ("return 2 * x", False)])
def test_a_released_notebook_is_handed_out_only_if_it_is_blank(left, is_handed_out, tmp_path):
    stub = f"def double(x):\n    # YOUR CODE HERE\n    {left}\n    raise NotImplementedError()"
    cells = [flagged(code(stub), "f", solution=True), graded("t", 1, "assert double(2) == 4")]

    course, _, built = adopted(tmp_path, a_ipynb=saved(cells))

    assert built.for_students == (course / "assignment").exists() == is_handed_out
