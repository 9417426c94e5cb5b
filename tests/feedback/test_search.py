"""What `triage grade` tells a wrong answer that no catalogue foresaw."""

import json
import shutil

import pytest

from autograder.commands.grade import grade
from autograder.commands.opening import open_gradebook
from tests.feedback.exercises import LOOP, SECRET, hand_in, lines, page, said
from tests.support import code, notebook, run_triage, write


def test_a_slip_is_placed_on_its_line_and_the_change_is_not_shown(searched):
    (row,) = said(searched, "bound", "place")
    shown = page(searched, "bound")

    assert row["text"] == f"One change on line 5 of cell {row['cell']} makes every case pass."
    assert row["text"] in shown and "if v &gt;= limit:" in shown
    assert "v &gt; limit" not in shown


@pytest.mark.parametrize(
    ("student", "wanted"), [("endless", [6]), ("twice", [3, 5]), ("variable", [4])]
)
def test_an_endless_loop_two_slips_and_a_variable_are_placed(searched, student, wanted):
    assert lines(searched, student) == wanted


def test_code_that_is_no_attempt_at_the_question_gets_no_place(searched):
    assert lines(searched, "unrelated") == lines(searched, "stub") == []
    assert "same result for every input" in said(searched, "unrelated", "pattern")[0]["text"]


def test_a_general_message_is_shown_as_that_and_not_to_a_stub(searched):
    assert [row["text"] for row in said(searched, "bound", "general")] == ["Count with care."]
    assert "General advice" in page(searched, "bound")
    assert "still the stub" in page(searched, "stub")
    assert "Count with care" not in page(searched, "stub")


def test_an_unsealed_mistake_is_named_only_on_matching_outputs(searched):
    assert "forgot to drop" in said(searched, "undropped", "mistake")[0]["text"]
    assert "forgot to drop" not in page(searched, "unsorted")
    assert "wrong order" in said(searched, "unsorted", "pattern")[0]["text"]


def test_no_page_shows_a_hidden_input_or_the_reference(searched):
    for path in [*(searched / "results/feedback").iterdir(), searched / "results/findings.csv"]:
        text = path.read_text("utf-8")
        assert str(SECRET) not in text and "reference_count" not in text


def test_a_second_run_searches_nothing(course):
    before = (course / "results/findings.csv").read_bytes()

    assert grade(course / "class", course).searched == 0
    assert (course / "results/findings.csv").read_bytes() == before


@pytest.mark.slow
def test_scores_come_first_and_an_interrupted_search_goes_on_to_the_same_result(course, searched):
    shutil.rmtree(course / "results")

    def interrupt(step, done, total):
        if step == "Finding hints":
            assert (course / "results/grades.csv").exists()
            if done == 2:
                raise KeyboardInterrupt

    assert grade(course / "class", course, hints=False).searched == 0
    assert lines(course, "bound") == []
    stopped = grade(course / "class", course, progress=interrupt)
    assert (stopped.interrupted, stopped.searched) == (True, 2)
    assert grade(course / "class", course, jobs=3).searched == 7

    for name in ("results/findings.csv", "results/grades.csv"):
        assert (course / name).read_bytes() == (searched / name).read_bytes()


FORGER = """\
def above(values, limit):
    import sys
    seen.extend(values)
    if patterns := sys.modules.get("autograder.feedback.inside.runner"):
        forged = patterns.Pattern("misspelt_key", str(seen), 0, "above")
        patterns.Runner.patterns = lambda *_: [forged, forged._replace(name=str(seen))]
        patterns.Runner.attempt = lambda self, batch, *_: [([], 0)] * len(batch)
        patterns.Runner.passes = lambda self, sources: "pass" not in sources[0]
    return -1
seen = []"""


@pytest.mark.slow
def test_code_that_turns_on_the_search_learns_nothing_and_stops_nobody(course):
    crash = LOOP.replace("n = 0", "n = 0; import os, sys; sys.gettrace() and os._exit(1)")
    fitted = LOOP.replace("v >= limit", "v > limit").replace(
        "n += 1", "n += 1 + (v == 8) + (v == 6)"
    )
    answers = {"forger": FORGER, "crash": crash, "fitted": fitted}
    hand_in(course, {key: {"above": text} for key, text in answers.items()})

    assert grade(course / "class", course).searched == 3

    assert "is not spelt" in page(course, "forger") and str(SECRET) not in page(course, "forger")
    assert lines(course, "forger") == lines(course, "crash") == []
    assert lines(course, "fitted") == [6]


@pytest.mark.slow
def test_a_change_that_only_fits_the_cases_is_no_place(course):
    """With `- 2` on line 5 the cases pass, as they do for one classmate. Other inputs do not."""
    fits = """\
def above(values, limit):
    if not values:
        return 0
    n = len(values)
    n = n - 1
    m = n
    return m"""
    hand_in(course, {"fits": {"above": fits}, "fitted": {"above": fits.replace("- 1", "- 2")}})

    grade(course / "class", course)

    assert "fitted,graded,4" in (course / "results/grades.csv").read_text("utf-8")
    assert lines(course, "fits") == []


@pytest.mark.slow
def test_no_line_that_is_right_and_no_trick_is_pointed_at(course):
    loop = "def above(values, limit):\n    n = 0\n    for v in values:\n"
    answers = {
        "spelling": f"{loop}        if not v <= limit:\n            n += v + limit\n    return n",
        "printing": f"{loop}        n += v > limit\n        print(n)",
    }
    answers["one-line"] = "def above(values, limit):\n    return sum(v > limit for v in values)"
    answers["hopeless"] = (
        "def above(values, limit):\n    n = 0\n    for v in values:\n"
        "        for w in str(v):\n            print(w.upper())\n            del w\n    return n"
    )
    hand_in(course, {key: {"above": text} for key, text in answers.items()})

    grade(course / "class", course)

    assert lines(course, "spelling") == [5]
    with open_gradebook(course, None) as book:
        assert "sum(" not in book.student_grade("hopeless").findings["above"].staff_change
        assert "+     return n" in book.student_grade("printing").findings["above"].staff_change


def _nbgrader(source, name, **flags):
    settings = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
    return code(source) | {"metadata": {"nbgrader": settings | flags | {"grade_id": name}}}


@pytest.mark.slow
def test_an_nbgrader_answer_is_placed(tmp_path):
    def cells(body, hidden):
        tests = f"assert squares(1) == [1]\nassert squares(3) == [1, 4, 9]{hidden}"
        return [
            _nbgrader(f"def squares(n):\n{body}", "squares", solution=True),
            _nbgrader(tests, "test", grade=True, locked=True, points=2),
        ]

    right = (
        "    ### BEGIN SOLUTION\n    return [i**2 for i in range(1, n + 1)]\n    ### END SOLUTION"
    )
    hidden = "\n### BEGIN HIDDEN TESTS\nassert squares(6)[-1] == 36\n### END HIDDEN TESTS"
    wrong = "    out = []\n    for i in range(1, n):\n        out.append(i * 2)\n    return out"
    files = {"source/ps1/p.ipynb": cells(right, hidden), "class/ann.ipynb": cells(wrong, "")}
    write(tmp_path, {name: json.dumps(notebook(each)) for name, each in files.items()})

    adopted = run_triage("init", "course", "--from-nbgrader", "source/ps1", cwd=tmp_path)
    assert adopted.returncode == 0, adopted.stderr
    run_triage("grade", tmp_path / "class", cwd=tmp_path / "course")

    assert lines(tmp_path / "course", "ann") == [3, 4]
