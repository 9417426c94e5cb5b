from datetime import UTC, datetime

import pytest

from autograder.model.submission import Status, Student
from tests.intake.samples import (
    BLANK,
    SOLVED,
    blackboard_receipt,
    folder_of,
    gradescope_metadata,
    taken_in,
    zipped,
)


@pytest.fixture(params=["zipped", "unpacked", "unpacked in a folder"])
def take(request, tmp_path):
    def take(kind, files):
        if request.param == "zipped":
            path = folder_of(tmp_path, {"all.zip": zipped(files)}) / "all.zip"
        else:
            folder_of(tmp_path if request.param == "unpacked" else tmp_path / "all", files)
            path = tmp_path
        download, found = taken_in(path)
        assert download.kind == kind
        return [attempt.receipt for attempt in download.attempts], found, dict(download.unmatched)

    return take


def test_canvas_hand_ins_are_told_apart_by_user_id(take):
    receipts, found, unmatched = take(
        "Canvas",
        {
            "lisam_4711_90210_hw-1.ipynb": SOLVED,
            "lisam_4711_90211_mine-2.py": "N = 2",
            "lisam_LATE_4712_90212_hw_2031_03_04T12_00.zip": zipped({"hw.ipynb": SOLVED}),
            "müllerzoë_4713_text.html": "<p>Sorry</p>",
            "team_1_4714_90213_2_hw.ipynb": SOLVED,
            "王芳_LATE_4715_90214_hw.ipynb": SOLVED,
        },
    )

    assert [(r.students[0].key, r.students[0].name, r.flagged_late) for r in receipts] == [
        ("4711", "lisam", False),
        ("4712", "lisam", True),
        ("4713", "müllerzoë", False),
        ("4714", "team_1", False),
        ("4715", "王芳", True),
    ]
    assert {receipt.time for receipt in receipts} == {None}
    assert receipts[1].feedback_name == "lisam_LATE_4712_90212_feedback.zip"
    assert found["4711"].work.files == {"mine.py": b"N = 2"}
    assert (found["4713"].problem, unmatched) == (Status.NOT_A_NOTEBOOK, {})


def test_helpers_that_canvas_renamed_get_their_names_back(take):
    uuid = "0b9e6f1c-3d52-4c7a-9e41-7a1f2b3c4d5e"
    helpers = ["const-1.txt", f"mine-{uuid}.py", "part-1.csv", "part-2.csv", "w-3.json.gz"]
    files = {f"li_4711_{91 + n}_{name}": "1" for n, name in enumerate(helpers)}

    _, found, _ = take("Canvas", {"li_4711_90_hw.ipynb": SOLVED, **files})

    assert {*found["4711"].work.files} == {*helpers, "const.txt", "mine.py", "w.json.gz"} - {
        helpers[1]
    }


@pytest.mark.parametrize(
    ("who", "name", "usernames"),
    [
        ("Ada Quill- ", "Ada Quill", ()),
        ("aq - Ada Smith-Quill- ", "Ada Smith-Quill", ("aq",)),
        ("bmcd02 Bo McDonald - ", "Bo McDonald", ("bmcd02",)),
        ("cdelac Cy de la Cruz - ", "Cy de la Cruz", ("cdelac",)),
        ("van Dijk Anna - ", "van Dijk Anna", ()),
    ],
)
def test_brightspace_names_are_told_from_usernames_and_dates(take, who, name, usernames):
    (receipt,), _, _ = take("Brightspace", {f"204-88 - {who}12 March 2031 105 PM/a.ipynb": SOLVED})

    assert (receipt.students[0].name, receipt.students[0].ids[1:]) == (name, usernames)
    assert receipt.time == datetime(2031, 3, 12, 13, 5)


def test_anonymous_canvas_hand_ins_keep_their_anonymous_ids(take):
    files = {"anon_aB3x9_90210_hw.ipynb": SOLVED, "LATE_anon_12345_90211_hw.ipynb": SOLVED}

    receipts, _, _ = take("Canvas", files)

    assert {r.students[0].key: r.flagged_late for r in receipts} == {
        "anon_aB3x9": False,
        "anon_12345": True,
    }


@pytest.mark.parametrize("ending", ["/", "_/", "_"], ids=["4.1", "3.1", "no folders"])
def test_moodle_hand_ins_are_told_apart_by_participant(take, ending):
    receipts, found, _ = take(
        "Moodle",
        {
            f"Sam Li_5231_assignsubmission_file{ending}hw.ipynb": SOLVED,
            f"Sam Li_5231_assignsubmission_onlinetext{ending}onlinetext.html": "<p>Hello</p>",
            f"Sam Li_5232_assignsubmission_file{ending}my_hw.ipynb": SOLVED,
            f"Default group_assignsubmission_file{ending}hw.ipynb": SOLVED,
        },
    )

    assert {key: each.chosen for key, each in found.items()} == {
        "5231": "hw.ipynb",
        "5232": "my_hw.ipynb",
        "Default group": "hw.ipynb",
    }
    assert receipts[1].feedback_name == f"Sam Li_5231_assignsubmission_file{ending}feedback.html"


def test_blind_marking_in_moodle_gives_no_names(take):
    files = {f"Teilnehmer-in_{n}_assignsubmission_file/hw.ipynb": SOLVED for n in (7, 8, 9)}

    receipts, _, _ = take("Moodle", files)

    assert [(r.students[0].key, r.students[0].name) for r in receipts] == [(n, "") for n in "789"]


def test_blackboard_keeps_every_attempt_and_usernames_with_underscores(take):
    receipts, found, unmatched = take(
        "Blackboard",
        {
            "HW_1_a_li_attempt_2031-03-03-09-00-00.txt": blackboard_receipt("Al Li", "a_li"),
            "HW_1_a_li_attempt_2031-03-03-09-00-00_hw.ipynb": BLANK,
            "HW_1_a_li_attempt_2031-03-04-13-05-09.txt": blackboard_receipt("Al Li", "a_li"),
            "HW_1_a_li_attempt_2031-03-04-13-05-09_my_hw.ipynb": SOLVED,
            "HW_1_b_li_attempt_2031-03-04-10-00-00_hw.ipynb": SOLVED,
            "HW_1_cy_attempt_2031-03-04-10-00-00.txt": blackboard_receipt("Cy (C) Lund", "cy"),
        },
    )

    assert [(r.students, r.time) for r in receipts] == [
        ((Student("a_li", "Al Li"),), datetime(2031, 3, 3, 9)),
        ((Student("a_li", "Al Li"),), datetime(2031, 3, 4, 13, 5, 9)),
        ((Student("b_li"),), datetime(2031, 3, 4, 10)),
        ((Student("cy", "Cy (C) Lund"),), datetime(2031, 3, 4, 10)),
    ]
    assert (found["a_li"].chosen, found["a_li"].work.files) == ("my_hw.ipynb", {})
    assert (found["cy"].problem, unmatched) == (Status.EMPTY, {})


@pytest.mark.parametrize("between", ["/", " - "])
def test_brightspace_times_are_read_without_their_colon(take, between):
    times = {
        "Mar 4, 2031 105 PM": datetime(2031, 3, 4, 13, 5),
        "Mar 4, 2031 1205 AM": datetime(2031, 3, 4, 0, 5),
        "Sept 14, 2031 1159 PM": datetime(2031, 9, 14, 23, 59),
        "04 March 2031 1305": datetime(2031, 3, 4, 13, 5),
        "4 mars 2031 13 h 05": None,
    }
    files = {f"20417-8812 - Ada Quill - {time}{between}hw - 2031 a.ipynb": SOLVED for time in times}

    receipts, found, unmatched = take("Brightspace", {**files, "index.html": "<p>"})

    assert {r.origin.rpartition(" - ")[2]: r.time for r in receipts} == times
    assert (found["20417"].chosen, unmatched) == ("hw - 2031 a.ipynb", {})


@pytest.mark.parametrize("who", ["aquill - Ada Quill", "aquill Ada Quill"])
def test_brightspace_usernames_are_taken_from_before_the_name(take, who):
    files = {f"20417-8812 - {who} - Mar 4, 2031 105 PM/hw.ipynb": SOLVED}

    (receipt,), _, _ = take("Brightspace", files)

    assert (receipt.students[0].name, receipt.students[0].ids[-1]) == ("Ada Quill", "aquill")


def test_gradescope_gives_groups_times_and_student_numbers(take):
    people = {
        "submission_11": [("Zoë Li", "007", "Zoe@example.edu"), ("Bo Reed", "", "bo@example.edu")],
        "submission_12": [],
    }
    files = {f"submission_{n}/hw.ipynb": SOLVED for n in (11, 12, 13)}
    files["submission_metadata.yml"] = gradescope_metadata(people)

    receipts, found, unmatched = take("Gradescope", files)

    assert receipts[0].students == (
        Student("zoe@example.edu", "Zoë Li", "Zoe@example.edu", ("007",)),
        Student("bo@example.edu", "Bo Reed", "bo@example.edu"),
    )
    assert receipts[0].time == datetime(2031, 3, 4, 20, tzinfo=UTC)
    assert (found["submission_12"].chosen, list(unmatched)) == ("hw.ipynb", ["submission_13"])
