"""One decision for many students, on the staff pages."""

import pytest

from autograder.commands.grade import grade
from autograder.config import load_config
from autograder.web import background
from autograder.web.app import create_app
from autograder.web.state import ReviewState
from autograder.workers.executors import WorkerOptions
from tests.feedback.exercises import LOOP, hand_in, lines, page, said
from tests.web.browsing import Marker

DECIDE, SAVE = "form:has([name=comment])", "form:has([name=hint])"
BOTH = ["bound", "bound-too"]


@pytest.fixture
def state(course, monkeypatch):
    monkeypatch.setattr(background, "_elsewhere", background._on_gradebook)
    state = ReviewState(load_config(course), course / "results", WorkerOptions(1).make_executor)
    yield state
    state.publisher.close()


@pytest.fixture
def ta(state):
    return Marker(create_app(state, "secret"), "Kim").follow("Wrong answers").follow("Mended by")


def scores(state):
    with state.open() as book:
        return [book.student_grade(key).scores["above"] for key in BOTH]


def test_one_slip_in_different_code_is_one_group_with_its_verified_change(ta):
    assert [box["value"] for box in ta.page.select("[name=key]")] == BOTH
    assert "+ if v > limit:" in ta.text


def test_a_group_gets_a_comment_and_credit_in_one_action(ta, state, course):
    ta.send(DECIDE, key=BOTH, points="3,5", comment="Mind the <b>bound</b>.")
    state.publisher.close()

    assert scores(state) == [3.5, 3.5]
    assert "Mind the &lt;b&gt;bound" in page(course, "bound-too")
    assert "raised this score from 1 to 3.5" in page(course, "bound")
    assert "bound,graded,3.5," in (course / "results/grades.csv").read_text("utf-8")


def test_credit_never_lowers_a_score_and_can_be_taken_back(ta, state):
    ta.send(DECIDE, key=BOTH, points="0", comment="")
    assert scores(state) == [1, 1]

    ta.send(DECIDE, key=BOTH, points="3", comment="").send(DECIDE, key=["bound"], action="undo")

    assert scores(state) == [1, 3]
    with state.open() as book:
        assert [(entry.by, entry.text[:9]) for entry in book.log("bound")[-2:]] == [
            ("Kim", "Gave at l"),
            ("Kim", "Took back"),
        ]


def test_a_refused_form_changes_nothing_and_keeps_its_comment(ta, state):
    for fields, problem in (
        ({"key": BOTH, "points": "9"}, "from 0 to 4"),
        ({"key": BOTH, "points": "many"}, "not a number"),
        ({"points": "2"}, "No student is ticked"),
        ({"key": BOTH, "points": "2", "seen": "stale"}, "changed while your page was open"),
    ):
        ta.send(DECIDE, comment="Keep me", **fields)

        assert problem in ta.text and ta.page.textarea.text == "Keep me"
    assert scores(state) == [1, 1]


@pytest.mark.slow
def test_a_saved_mistake_is_named_from_then_on_and_nothing_is_lost(ta, state, course):
    ta.send(DECIDE, key=BOTH, points="3", comment="")
    ta.send(SAVE, name="Counts the limit", hint='Is a value "above" itself? \\ """')
    state.publisher.close()
    hand_in(course, {"next-year": {"above": LOOP.replace("v >= limit", "not v < limit")}})

    assert grade(course / "class", course).judged == 1

    assert "Known mistake: counts the limit" in ta.text
    assert "Written by" not in (course / "solutions/mistakes/above.py").read_text("utf-8")
    for student in ("bound", "next-year"):
        assert said(course, student, "mistake")[0]["text"] == 'Is a value "above" itself? \\ """'
    assert scores(state) == [3, 3] and lines(course, "bound") == [5]


@pytest.mark.slow
def test_a_mistake_that_cannot_be_saved_leaves_the_catalogue_as_it_was(ta, state, course):
    before = 'def taken(values, limit):\n    """A hint."""\n    return limit\n'
    (path := course / "solutions/mistakes/above.py").write_text(before, "utf-8")
    grade(course / "class", course)
    state.refresh()

    ta.follow("Wrong answers").follow("Mended by").send(SAVE, name="taken", hint="Again.")

    assert "Two entries are named taken" in ta.text and path.read_text("utf-8") == before
    assert scores(state) == [1, 1]
