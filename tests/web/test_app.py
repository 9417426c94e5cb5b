import csv
import socket
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from werkzeug.test import Client

from autograder.model.submission import Student
from autograder.web import queue
from autograder.web import state as state_module
from autograder.web.app import create_app
from tests.support import run_triage
from tests.web.browsing import Marker

NEXT = "/secret/next?question=outliers"


def score(state, key):
    with state.open() as book:
        return book.student_grade(key).scores["outliers"]


def test_only_our_own_pages_can_read_or_mark(app, ta, state):
    for path in ("/", "/wrong/", "/students", "/secre/students", "/s\u00e9cret/"):
        assert Client(app).get(path).status_code == 403
    assert Client(app).get("/secret/marker", headers={"Host": "other.test"}).status_code == 400

    for forgery in (
        {"csrf": ""},
        {"csrf": "\u00e9"},
        {"headers": {"Origin": "http://localhost:1"}},
    ):
        assert ta.answer_of("ann").send("#mark", points="5", **forgery).response.status_code == 403

    assert score(state, "ann") is None


def test_names_are_hidden_until_they_are_asked_for(ta):
    heading = ta.answer_of("bob").page.select_one(".answer h2").text
    assert heading == "Answer"
    assert "bob" not in ta.path + ta.follow("All answers").text

    ta.send("form[action$=preference]", names="", by_name="")

    assert ta.open(NEXT).page.select_one(".answer h2").text == "Answer of ann"


def test_a_mark_that_is_refused_keeps_its_comment(ta, state):
    for points, said in (("40", "from 0 to 5"), ("five", "not a number"), ("", "Nothing is")):
        ta.answer_of("ann").send("#mark", points=points, comment="Keep me")

        assert said in ta.text
        assert ta.page.textarea.text == "Keep me"
    assert score(state, "ann") is None


def test_markers_are_handed_different_answers_until_a_claim_runs_out(app, ta, monkeypatch):
    namesake = Marker(app, "First")
    monkeypatch.setattr(queue, "CLAIM_SECONDS", -1)
    abandoned = ta.open(NEXT).path
    monkeypatch.undo()

    assert namesake.open(NEXT).path == abandoned
    assert ta.open(NEXT).path != abandoned


@pytest.mark.slow
def test_an_answer_that_changed_while_it_was_open_is_not_marked(ta, room, state):
    ta.answer_of("ann")
    room.hand_in("ann.ipynb", room.notebook("Something new."))
    room.grade()

    ta.send("#mark", points="5")

    assert "answer changed while" in ta.text and "Something new." in ta.text
    assert score(state, "ann") is None


def test_one_confirmation_marks_the_untouched_that_still_are(ta, room, state):
    ta.open("/secret/").follow("Confirm 2 untouched")
    room.hand_in("eve.ipynb", room.notebook("Late, but written."))
    room.grade()

    ta.send("form.card")
    assert (score(state, "dan"), score(state, "eve")) == (0, None)

    ta.send("form[action$=undo]")
    assert score(state, "dan") is None


def test_one_notebook_from_two_students_is_marked_once(ta, state):
    ta.answer_of("dan").send("#mark", points="1")

    assert (score(state, "dan"), score(state, "eve")) == (1, 1)


def test_rubric_points_follow_the_page_and_then_the_file(ta, room, state, monkeypatch):
    monkeypatch.setattr(state_module, "RECHECK_SECONDS", 0)
    ta.answer_of("bob").send("#mark", item="extreme")

    ta.follow("Edit rubric").send("form.card", **{"points:extreme": "2,5"})
    assert score(state, "bob") == 2.5

    rubrics = room.root / "solutions" / "rubrics.yaml"
    rubrics.write_text(rubrics.read_text("utf-8").replace("points: 3", "points: 1"), "utf-8")
    ta.open("/secret/")
    state.publisher.close()
    assert room.column("total")["bob"] == "11"


def test_a_save_is_refused_if_the_rubric_is_not_the_one_that_was_shown(app, ta, state):
    ta.answer_of("bob")
    other = Marker(app, "Second").answer_of("ann").follow("Edit rubric")
    other.send("form.rubric", **{"points:extreme": "1"})

    ta.send("#mark", item="extreme", comment="Keep me")
    assert "rubric changed" in ta.text and score(state, "bob") is None
    assert ta.page.select_one("[checked]")["value"] == "extreme"

    ta.send("#mark", item="extreme")
    assert score(state, "bob") == 1


def test_two_markers_edit_one_rubric_and_neither_overwrites_unawares(app, ta):
    pages = [each.open("/secret/rubric?question=outliers") for each in (ta, Marker(app, "Second"))]
    ta.send(
        "form.rubric", action="add", new_text="Is vague", new_points="-1", **{"points:median": "1"}
    )

    other = pages[1].send("form.rubric", **{"text:extreme": "Pulled", "points:median": "0.5"})
    assert "Someone changed “2” to “1”" in other.text
    other.send("form.rubric", action="up:median")

    assert [field["value"] for field in other.page.select(".rubric [required]")] == [
        *("Offers a sturdier summary", "0.5", "Pulled", "3", "Is vague", "-1")
    ]


@pytest.fixture
def no_rubric(room):
    (room.root / "solutions" / "rubrics.yaml").unlink()


@pytest.mark.slow
def test_a_rubric_that_begins_with_a_deduction_counts_down(no_rubric, ta, state):
    for text, points in (("Is vague", "-2"), ("Gives an example", "+0,5")):
        ta.answer_of("bob").send("#new-item", new_text=text, new_points=points, action="tick")
    ta.send("#mark", item=[box["value"] for box in ta.page.select("[name=item]")])

    assert score(state, "bob") == 3.5


def test_marking_goes_on_while_the_rubrics_file_has_a_typo(ta, room, state, monkeypatch):
    monkeypatch.setattr(state_module, "RECHECK_SECONDS", 0)
    ta.answer_of("bob")
    (room.root / "solutions" / "rubrics.yaml").write_text("outliers: [", "utf-8")

    ta.send("#mark", item="extreme")

    assert "Saved 3 of 5" in ta.text and "rubrics.yaml" in ta.page.select_one("[role=alert]").text


def test_a_lone_marker_gets_the_last_answer_back_after_a_restart(ta, state):
    for key in ("ann", "bob", "dan"):
        last = ta.answer_of(key).send("#mark", points="1").open(NEXT).path

    again = Marker(create_app(state, "secret"), "First").open(NEXT)
    assert again.path == last and "has this answer open" not in again.text

    assert (
        "the rest are open with First" in Marker(create_app(state, "secret"), "Kim").open(NEXT).text
    )


@pytest.mark.slow
def test_a_file_that_cannot_be_written_is_reported_and_loses_no_mark(ta, room, state):
    blocked = room.root / "results" / "feedback" / "ann.html"
    blocked.unlink()
    blocked.mkdir()
    ta.answer_of("ann").send("#mark", points="4")
    state.publisher.close()
    assert "out of date" in ta.open("/secret/").text

    blocked.rmdir()
    state.publisher.close()

    assert room.column("total")["ann"] == "14"


def test_a_bad_address_gets_a_page_and_no_traceback(ta):
    for path in (
        "answer/1",
        "answer/" + "9" * 30,
        "next?question=gone",
        "student?key=nobody",
        "file?key=ann&attempt=x&path=a",
        "nowhere",
    ):
        assert ta.open(f"/secret/{path}").response.status_code == 404
    assert ta.open("/secret/students?start=99&find=%25").response.status_code == 200


def test_a_student_is_found_by_id_or_by_name_as_any_keyboard_types_it(ta, state):
    names = {
        Student("ann", "Núñez, Ana", ids=("S4711",)): ("ana nunez", "Núñez, Ana", "s4711"),
        Student("bob", "Jan Łukasiewicz"): ("Lukas", "ŁUKAS"),
        Student("cat", "Siân O\u2019Brien"): ("o'brien", "obrien", "o brien"),
        Student("dan", "Søren Groß"): ("soren gross",),
    }
    with state.open() as book:
        for student in names:
            book.students.save(student)

    for student, spellings in names.items():
        for wanted in spellings:
            ta.open("/secret/students", query_string={"find": wanted})
            assert ta.path == f"/secret/student?key={student.key}"
    assert "Nobody matches" in ta.open("/secret/students?find=ana+smith").text


@pytest.mark.slow
def test_the_command_serves_on_loopback_behind_its_secret(room):
    with room.served() as address:
        assert address.startswith("http://127.0.0.1:")
        with pytest.raises(HTTPError, match="403"):
            build_opener(ProxyHandler({})).open(address.rsplit("/", 2)[0])


@pytest.mark.slow
def test_a_port_that_is_taken_is_named(room):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run_triage("review", "--port", taken.getsockname()[1], cwd=room.root)

    assert done.returncode == 2
    assert "Choose another with --port" in done.stderr


def test_marks_from_a_sheet_are_published_at_once(room):
    run_triage("marks", "export", "marks.csv", cwd=room.root, check=True)
    with (room.root / "marks.csv").open("r+", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
        rows[1][4:6] = "4.5", "Nicely put"
        file.seek(0)
        csv.writer(file).writerows(rows)

    run_triage("marks", "import", "marks.csv", cwd=room.root, check=True)

    assert room.column("total")["ann"] == "14.5"
    assert "Nicely put" in (room.root / "results/feedback/ann.html").read_text("utf-8")
