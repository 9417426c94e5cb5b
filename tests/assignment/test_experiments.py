"""The lesson's experiments on the bundled sample, edited as the lesson invites."""

import re

import pytest

from tests.examples.student import shown_by, student_of

pytestmark = pytest.mark.slow

LAST_FEATURE = '"ln(length)"'
EDITS = {
    LAST_FEATURE: f'"never": 0, "always": 0.1, "word": len(text) / len(words), {LAST_FEATURE}',
    "= [*places]": '= [*places, "Jacmel", "Port-au-Prince", "Swat"]',
}


@pytest.fixture(scope="module")
def student(triage_course, tmp_path_factory):
    with student_of(triage_course, tmp_path_factory.mktemp("student")) as student:
        yield student


@pytest.fixture(scope="module")
def ran(student):
    return student.run_all(edits=EDITS)


def table(cell):
    rows = re.findall(r"(?m)^(\S.*?)((?: {2,}[\d.]+)+)$", cell.text)
    return {name: [float(number) for number in numbers.split()] for name, numbers in rows}


def test_features_that_never_vary_leave_the_loss_curves_whole(student, ran):
    curves = shown_by(ran, "def loss_curve")

    assert curves.pictures == 2 and "left out" in curves.text
    assert student.run("print(max(loss_curve(3, lr=1)[1:]) < 0.69)").text == "True\n"


def test_a_place_outside_the_vocabulary_scores_as_no_place_does(ran):
    cell = shown_by(ran, "place_table")

    assert "Jacmel: the model ignores jacmel" in cell.text and cell.pictures == 1
    assert table(cell)["Jacmel"] == table(cell)["Atlantis"]
    assert "Port-au-Prince" in table(cell)


def test_places_differ_for_a_reason_that_the_table_shows(ran):
    highest, *_, lowest = table(shown_by(ran, "place_table")).values()

    assert highest[2] - lowest[2] > 0.2
    assert highest[0] == highest[1] >= 5 and lowest[0] >= 5 and lowest[1] == 0


def test_short_messages_are_missed_more_often(ran):
    *_, short, longer = table(shown_by(ran, "false alarms"))["threshold 0.5"]

    assert longer - short > 0.1


def test_genres_and_languages_differ(ran):
    recall = {name: row[4] for name, row in table(shown_by(ran, "group_scores")).items()}

    assert recall["news"] - recall["direct"] > 0.05
    assert recall["translated into English"] - recall["the same, as sent"] > 0.5


def test_the_duplicates_check_finds_the_forwarded_messages(ran):
    text = shown_by(ran, "near_copies").text

    assert text.startswith("5 of 143 dev messages") and "Fwd: People are drinking" in text
