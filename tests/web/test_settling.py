"""Opening, settling and undoing what is under "Needs a person", other than a cause of doubt."""

import io
import json
from zipfile import ZipFile

import pytest

from autograder.commands import batch
from autograder.intake.download import open_download
from autograder.intake.roster import read_roster
from tests.support import code, notebook
from tests.web.browsing import Marker

NEEDS = "/secret/needs"


def card(name):
    return f".need:has(h3:-soup-contains('{name}'))"


def waiting(ta):
    return [each.text for each in ta.open(NEEDS).page.select(".need h3")]


def undo_the_last(ta):
    form = ta.open(NEEDS).page.select_one("#actions form")
    return ta.send("#actions form", action=form.button["value"])


def grade(state, key):
    with state.open() as book:
        return book.student_grade(key)


def zipped(files):
    data = io.BytesIO()
    with ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def attach(ta, name, data):
    file = (io.BytesIO(data), name)
    return ta.open(NEEDS).send(f"{card('fay')} form[enctype]", repaired=file)


def test_an_attached_file_is_read_as_any_hand_in_is_and_can_be_undone(ta, room, state):
    attach(ta, "fixed.ipynb", json.dumps(notebook([code("print(1)")])).encode())
    assert ta.response.status_code == 409 and "Nothing was changed" in ta.text

    attach(ta, "work.zip", zipped({"hw/tiny.ipynb": json.dumps(room.notebook("Whole again."))}))
    assert (ta.path, waiting(ta), grade(state, "fay").autograded) == (NEEDS, ["gus"], 10)

    undo_the_last(ta)
    assert (waiting(ta), grade(state, "fay").autograded) == (["fay", "gus"], None)


def test_a_file_is_chosen_or_a_total_is_set_and_either_is_undone(ta, state):
    ta.open(NEEDS).send(f"{card('gus')} form:has([value$='second.ipynb'])")
    ta.send(f"{card('fay')} form:has(select)", target="total", points="0", reason="Unreadable")
    assert "No student does" in ta.text
    assert "My second thought." in ta.answer_of("gus").text

    undo_the_last(ta).send("#amended form", remove="total")

    assert waiting(ta) == ["fay", "gus"]


def test_a_file_that_is_nobodys_is_opened_assigned_dismissed_and_undone(ta, room, state):
    download = room.root / "more.zip"
    files = {
        "fay_101_9001_tiny.ipynb": "{",
        "cat_102_9002_tiny.ipynb": json.dumps(room.notebook("Again.")),
        "found.ipynb": json.dumps(room.notebook("Whose am I?")),
        "notes.txt": "A reminder",
    }
    download.write_bytes(zipped(files))
    with state.open() as book, open_download(download) as opened:
        batch.take_in(book, opened, str(download))

    assert "A reminder" in ta.open(NEEDS).follow("notes.txt").text
    ta.open(
        ta.page.select_one("[formaction]")["formaction"],
        method="POST",
        data=ta.fields("form[data-slow]"),
    )
    assert "notes.txt" not in waiting(ta)

    assert "Whose am I?" in ta.follow("found.ipynb").text
    assert "matches 0 students" in ta.send("form[data-slow]", student="nobody").text
    ta.send("form[data-slow]", student="gus")
    assert grade(state, "gus").autograded == 10 and "found.ipynb" not in waiting(ta)

    undo_the_last(undo_the_last(ta))
    assert {"gus", "found.ipynb", "notes.txt"} <= {*waiting(ta)}


def test_a_hand_in_that_is_on_no_roster_is_given_to_its_student(ta, room, state):
    roster = room.root / "roster.csv"
    roster.write_text(
        "id,name\n" + "".join(f"{k},{k.title()}\n" for k in "ann cat dan eve fay gus zoe".split())
    )
    with state.open() as book, open_download(room.root / "handed-in") as opened:
        batch.take_in(book, opened, "again", read_roster(roster))

    ta.open(NEEDS).send(f"{card('bob')} form", student="Zoe")

    assert grade(state, "zoe").autograded == 10 and "bob" not in waiting(ta)


def test_an_override_from_a_stale_page_changes_nothing(app, ta, state):
    other = Marker(app, "Second").open("/secret/student?key=ann")
    ta.open(other.path).send("form:has(select)", target="penalty", points="20%", reason="Late")

    other.send("form:has(select)", target="penalty", points="50", reason="Later")

    assert other.response.status_code == 409 and "by First" in other.text
    assert float(grade(state, "ann").late_share) == 0.2


@pytest.fixture
def late_room(room):
    with (room.root / "grading_config.yaml").open("a", encoding="utf-8") as settings:
        settings.write(
            "late:\n  timezone: Asia/Tokyo\n  due: 2031-03-04 17:00\n"
            "  extensions:\n    ann: 2031-03-06 09:00\n    nobody: 2031-03-06 09:00\n"
        )


def test_every_time_is_on_the_courses_clock_and_every_extension_is_shown(late_room, ta, state):
    assert "extension for nobody" in ta.open(NEEDS).text
    assert "extended to 2031-03-06 09:00 JST" in ta.open("/secret/student?key=ann").text

    ta.send("form:has([name=until])", until="2031-03-09 12:00")
    assert "extended to 2031-03-09 12:00 JST" in ta.text and "UTC" not in ta.text

    ta.open(NEEDS).send("#amended form", remove="")
    assert grade(state, "ann").extension.until.day == 6
