import pytest

from autograder.authoring.catalogue import read_key
from autograder.authoring.entries import parse_catalogue
from autograder.authoring.rubrics import with_rubrics
from autograder.config import load_config
from autograder.errors import CourseError
from autograder.model.course import WrittenQuestion
from tests.support import solved_notebook, write

ANSWERS = {"q1": "def half(n):\n    return n / 2\n\ndef total(n):\n    return sum(range(n + 1))"}


def test_a_built_course_gives_its_catalogue_and_solved_notebooks(tiny_course):
    config = load_config(tiny_course)
    mistake, alternative = read_key(config).entries

    cells = solved_notebook(config, {mistake.question: mistake.code, "outliers": "Never."})["cells"]

    sources = [cell["source"] for cell in cells]
    assert (mistake.name, alternative.hint) == ("summed", "")
    assert {"def mean(values):\n    return sum(values)", "Never."} <= set(sources)
    assert "centre = mean(values)" in str(sources)
    assert "SOLUTION" not in str(sources)
    assert "Type your answer" not in str(sources)


def test_an_entry_takes_what_it_needs_and_keeps_the_rest_of_the_answer(tmp_path):
    file = (
        "import math\nimport unused\nfrom reference import half\n\n"
        "def _one():\n    return math.floor(half(3))\n\n"
        "def recursive(n):\n    return n and n + recursive(n - _one())\n"
    )
    (entry,) = parse_catalogue(write(tmp_path, {"alternatives/total.py": file}), ANSWERS)

    names = {}
    exec(entry.code, names)
    assert (names["total"](4), names["half"](4)) == (10, 2)
    assert "recursive" not in entry.code


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("mistakes/totl.py", "", "Did you mean `total`"),
        ("mistakes/total.py", "\ndef a(n): return 0", "line 2: The mistake a has no hint"),
        ("mistakes/total.py", "\ndef a(n)", "line 2: This is not Python"),
        ("alternatives/total.py", "def a(n): ...\ndef a(n): ...", "line 2: Two entries"),
        ("alternatives/total.py", "from reference import total", "line 1: An entry runs as"),
        ("alternatives/total.py", "import reference", "line 1: An entry runs as"),
    ],
)
def test_a_slip_in_the_catalogue_is_named(tmp_path, name, text, words):
    with pytest.raises(CourseError, match=words):
        parse_catalogue(write(tmp_path, {name: text}), ANSWERS)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("esay: []", "Did you mean `essay`"),
        ("essay:\n- {key: a, txt: A, points: 1}", "line 2.*Did you mean `text`"),
        ("essay:\n- {key: a, text: A, points: 40}", "more than the question's 4"),
        ("essay:\n" + "- {key: a, text: A, points: 1}\n" * 2, "Two items"),
    ],
)
def test_a_slip_in_the_rubrics_is_named(tmp_path, text, words):
    with pytest.raises(CourseError, match=words):
        with_rubrics(
            [WrittenQuestion("essay", 4, "", "", 0, 1)], write(tmp_path, {"rubrics.yaml": text})
        )
