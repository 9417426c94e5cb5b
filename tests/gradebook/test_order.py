"""Canvas and Moodle give no times, yet an older download never displaces newer work."""

from itertools import permutations
from zipfile import ZipInfo

import pytest

from autograder.gradebook import attempts
from autograder.intake.layouts import moodle as moodle_layout
from autograder.model.submission import Status
from tests.gradebook.office import notebook
from tests.intake.samples import folder_of, zipped

ADA = "4711"
MOODLE_FOLDER = f"Ada Quill_{ADA}_assignsubmission_file/"
MOODLE_FILE = MOODLE_FOLDER + "hw.ipynb"


def canvas(day, points):
    return {f"quillada_{ADA}_{998 + day}_hw.ipynb": notebook(points)}  # 999, then 1000


def moodle(day, points):
    return {ZipInfo(MOODLE_FILE, (2031, 3, day, 12, 0, 0)): notebook(points)}


either_lms = pytest.mark.parametrize("lms", [canvas, moodle])


@pytest.fixture
def grade(office, tmp_path):
    def grade(name, files):
        """A name that ends in .zip is zipped. Returns Ada's score, and whether she is outdated."""
        if name.endswith(".zip"):
            folder_of(tmp_path, {name: zipped(files)})
        else:
            folder_of(tmp_path / name, files)
        intake = office.run_folder(tmp_path / name)
        return office.scores()[ADA], ADA in intake.outdated

    return grade


def choose(office, position):
    with office.open() as book:
        chosen = book.store.attempts(ADA)[position]
    office.choose(ADA, attempt=chosen.id)


@either_lms
@pytest.mark.parametrize("days", list(permutations([1, 2, 3])), ids=str)
@pytest.mark.parametrize("name", ["submissions.zip", "day {}.zip"])
@pytest.mark.parametrize("points", [(4, 1, 3), (4, 1, 4)], ids=["new work", "gone back"])
def test_the_newest_download_counts_in_any_order(grade, lms, days, name, points):
    newest = 0
    for day in days * 2:
        newest = max(newest, day)
        score, _ = grade(name.format(day), lms(day, points[day - 1]))
        assert score == points[newest - 1]


@either_lms
def test_an_older_download_is_reported_and_can_still_be_chosen(office, grade, lms):
    grade("new.zip", lms(2, 1))
    assert grade("old.zip", lms(1, 4)) == (1, True)

    choose(office, -1)

    assert grade("new.zip", lms(2, 1))[0] == 4
    assert grade("again.zip", lms(3, 1))[0] == 4
    assert grade("newer.zip", lms(4, 3))[0] == 3


def test_the_date_in_moodles_zip_is_no_hand_in_time(office, grade):
    grade("late.zip", moodle(20, 4))

    counted = office.student_grade(ADA)
    assert (counted.receipt.time, counted.late_share) == (None, 0)


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("unpacked", {MOODLE_FILE: notebook(1)}),
        ("zipped again.zip", {MOODLE_FOLDER: b"", **moodle(9, 1)}),
        ("undated.zip", {ZipInfo(MOODLE_FILE): notebook(1)}),
        ("same moment.zip", moodle(2, 1)),
    ],
)
def test_downloads_that_cannot_be_put_in_order_are_left_to_a_person(office, grade, name, files):
    grade("first.zip", moodle(2, 4))

    assert grade(name, files) == (None, False)
    counted = office.student_grade(ADA)
    assert counted.status is Status.AMBIGUOUS
    assert "nothing says which is the latest" in counted.needs[0]

    choose(office, 0)
    assert grade(name, files) == (4, False)


def test_the_zips_settle_what_their_unpacked_copies_left_open(grade):
    grade("new", {MOODLE_FILE: notebook(4)})
    grade("old", {MOODLE_FILE: notebook(1)})

    grade("old.zip", moodle(1, 1))

    assert grade("new.zip", moodle(2, 4)) == (4, False)


@either_lms
def test_a_loose_file_counts_and_no_download_silently_displaces_it(grade, lms):
    grade("second.zip", lms(2, 1))

    assert grade("mail", {f"{ADA}.ipynb": notebook(4)}) == (4, False)
    assert grade("first.zip", lms(1, 0)) == (4, True)
    assert grade("second again.zip", lms(3, 1)) == (4, True)
    assert grade("fourth.zip", lms(4, 3)) == (None, False)


@either_lms
def test_a_mailed_file_that_is_then_uploaded_needs_nobody(grade, lms):
    grade("mail", {f"{ADA}.ipynb": notebook(4)})

    assert grade("all.zip", lms(1, 4)) == (4, False)


def test_a_file_repaired_in_an_unpacked_canvas_download_counts(grade):
    grade("all", canvas(1, 1))

    assert grade("all", canvas(1, 4)) == (4, False)


@pytest.fixture
def first_release(monkeypatch):
    """Until it is undone, attempts are stored as 0.1.0 stored them: undated, in arrival order."""
    monkeypatch.setattr(attempts, "is_later", lambda *_: False)
    monkeypatch.setattr(attempts, "untimed_lms", lambda _: "")
    monkeypatch.setattr(moodle_layout, "_dates", lambda *_: {})
    return monkeypatch


@either_lms
def test_an_existing_gradebook_is_unchanged_until_its_downloads_are_graded_again(
    office, grade, first_release, lms
):
    grade("new.zip", lms(2, 4))
    grade("old.zip", lms(1, 1))
    first_release.undo()

    assert office.scores() == {ADA: 1}
    assert grade("old.zip", lms(1, 1)) == (1, False)
    assert grade("new.zip", lms(2, 4)) == (4, False)


def test_a_choice_in_an_existing_gradebook_stands(office, grade, first_release):
    grade("new.zip", canvas(2, 4))
    grade("old.zip", canvas(1, 1))
    choose(office, -1)
    first_release.undo()

    assert grade("new.zip", canvas(2, 4)) == (1, False)
