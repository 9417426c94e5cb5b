"""Settling a cause of doubt in the browser."""

import pytest

from autograder.model.result import CodeError, Doubt
from autograder.model.storage import dump

CAUSE = "The file <script>alert(1)</script> is missing."
DECIDE, UNDO = "form:has([value=award])", "form:has([value=undo])"


def raise_doubt(state, *keys):
    doubts = dump([Doubt("mean", CAUSE, CodeError("OSError", 3, 1, "open('<b>')"))]).decode()
    with state.open() as book:
        for key in keys:
            query = "UPDATE results SET doubts = ? WHERE work = ?"
            book.db.execute(query, (doubts, book.facts(key).work))


def waiting(state):
    with state.open() as book:
        return [each.student.key for cause in book.causes() for each in cause.open]


@pytest.fixture
def ta(ta, state):
    raise_doubt(state, "ann", "bob")
    return ta.open("/secret/needs")


def test_a_cause_is_one_entry_with_one_button_and_an_undo(ta, state, room):
    assert ta.text.count(CAUSE) == 1 and not ta.page.select("main script")
    assert "2 students waiting on mean" in ta.text
    assert "add the package to requirements" in ta.text
    assert "ann Cell 3, line 1: open('<b>')" in " ".join(ta.page.get_text(" ").split())

    ta.send(DECIDE, action="keep")
    assert "Scores kept for 2 students" in ta.text and waiting(state) == []
    ta.send(UNDO, action="undo")
    assert waiting(state) == ["ann", "bob"]

    ta.send(DECIDE, action="award", reason="We lost a file.")
    state.publisher.close()
    assert "We lost a file." in (room.root / "results/feedback/bob.html").read_text("utf-8")


def test_a_students_page_shows_the_place_and_settles_for_them_alone(ta, state):
    ta.follow("ann")
    assert CAUSE in ta.text and "open('<b>')" in ta.text

    ta.send(DECIDE, action="award")

    assert waiting(state) == ["bob"]
    assert "First: Awarded full points on mean" in ta.text
    ta.follow("Everyone with this cause").send(f"table {UNDO}", action="undo")
    assert ta.path.startswith("/secret/cause?")
    assert waiting(state) == ["ann", "bob"]


def test_a_button_does_not_decide_for_a_student_whom_its_page_did_not_show(ta, state):
    raise_doubt(state, "cat")

    ta.send(DECIDE, action="award")

    assert ta.response.status_code == 409 and "3 students waiting" in ta.text
    assert waiting(state) == ["ann", "bob", "cat"]


def test_only_our_own_form_can_settle(ta, state):
    for fields, query, status in (
        ({"action": "award", "csrf": ""}, "", 403),
        ({"action": "erase"}, "", 400),
        ({"action": "award"}, "cause=nothing&", 409),
        ({"action": "award"}, "key=cat&", 409),
    ):
        form = ta.open("/secret/needs").page.select_one(DECIDE)
        form["action"] = form["action"].replace("?", f"?{query}")

        assert ta.send(DECIDE, **fields).response.status_code == status

    assert ta.open("/secret/cause?id=nothing").response.status_code == 404
    assert waiting(state) == ["ann", "bob"]
