import pytest

from autograder.intake import choose
from autograder.intake.helpers import MAX_HELPERS_MB
from autograder.model.submission import Cell, Status
from tests.intake.samples import (
    BLANK,
    BLANK_CELLS,
    CODE,
    DOUBLE,
    HALVE,
    SOLVED,
    SOLVED_OTHERWISE,
    TEXT,
    chosen_from,
    document,
    notebook,
    saved,
    solved_cells,
)

ANOTHER = notebook("def parse(text): ...", 'grader.check("parse")')
SCRIPT = f"{DOUBLE}\n\n{HALVE}\n".encode()
CHECKPOINT = ".ipynb_checkpoints/hw-checkpoint.ipynb"


def blank_with(cell):
    return saved(document((*BLANK_CELLS, cell)))


@pytest.mark.parametrize("name", ["hw (1).ipynb", "HW.IPYNB", "hw.ipynb.txt", "hw.json", "hw"])
def test_a_renamed_notebook_is_graded(name):
    assert chosen_from({name: SOLVED, "notes.txt": b"Hello"}).work.cells == solved_cells()


@pytest.mark.parametrize(
    "data",
    [
        BLANK,
        notebook(DOUBLE, HALVE),
        notebook(DOUBLE),
        notebook("def double(x)\n    return 2 x"),
        notebook("double = lambda x: 2 * x"),
        saved(document(solved_cells()[::-1] * 2)),
        saved(document(cell for cell in BLANK_CELLS if cell.kind is TEXT)),
    ],
    ids=["blank", "functions only", "one", "unparsable", "lambda", "reordered", "code deleted"],
)
def test_the_assignment_is_recognised_generously(data):
    assert chosen_from({"x.ipynb": data}).chosen == "x.ipynb"


@pytest.mark.parametrize(
    "data",
    [ANOTHER, notebook(DOUBLE, 'grader.check("network")'), notebook(BLANK_CELLS[0].source)],
    ids=["other functions", "one function in common", "only boilerplate in common"],
)
def test_another_assignment_gets_no_score(data):
    submission = chosen_from({"hw.ipynb": data})

    assert (submission.work, submission.problem) == (None, Status.OTHER_ASSIGNMENT)
    assert "Arithmetic" in submission.reason


@pytest.mark.parametrize(
    "beside",
    [
        {"hw.ipynb": BLANK},
        {"hw.ipynb": blank_with(Cell(TEXT, "Name: Ada"))},
        {"my work (copy).ipynb": SOLVED.replace(b"\n", b"\r\n")},
        {"old.ipynb": ANOTHER},
        {"hw.pdf": b"%PDF-1.4"},
        {"hw.py": SCRIPT},
        {"notes.md": SCRIPT},
    ],
    ids=[
        "blank",
        "blank but a name",
        "copy",
        "other homework",
        "PDF",
        "export",
        "notes",
    ],
)
def test_the_work_is_chosen_and_the_choice_is_shown(beside):
    submission = chosen_from({**beside, "my work.ipynb": SOLVED})

    assert submission.chosen == "my work.ipynb"
    assert submission.notes == (f"my work.ipynb was graded, not {next(iter(beside))}.",)


@pytest.mark.parametrize(
    "lost", [{"final.ipynb": SOLVED[:99]}, {"final.ipynb": b""}, {"final.zip": b"PK\x03\x04cut"}]
)
def test_a_draft_is_not_graded_in_place_of_work_that_was_lost(lost):
    files = {"draft.ipynb": SOLVED, **lost}

    submission = chosen_from(files)

    assert (submission.work, submission.candidates) == (None, ("draft.ipynb",))
    assert "final." in submission.reason
    assert chosen_from(files, prefer="draft.ipynb").work


def test_an_older_checkpoint_is_no_rival():
    submission = chosen_from({CHECKPOINT: SOLVED_OTHERWISE, "hw.ipynb": SOLVED})

    assert (submission.chosen, submission.work.files, submission.notes) == ("hw.ipynb", {}, ())


def test_work_below_untouched_stubs_beats_the_blank():
    files = {"hw.ipynb": BLANK, "mine.ipynb": blank_with(Cell(CODE, DOUBLE))}

    assert chosen_from(files).chosen == "mine.ipynb"


def test_a_solved_script_beats_the_blank_notebook():
    assert chosen_from({"hw.ipynb": BLANK, "hw.py": SCRIPT}).chosen == "hw.py"


def test_a_notebook_that_imports_its_answers_is_graded_with_them():
    files = {"hw.ipynb": blank_with(Cell(CODE, "from mine import *")), "mine.py": SCRIPT}

    submission = chosen_from(files)

    assert (submission.chosen, submission.work.files) == ("hw.ipynb", {"mine.py": SCRIPT})


@pytest.mark.parametrize(
    ("beside", "status"),
    [
        ({"mine.ipynb": SOLVED[:99]}, Status.DAMAGED),
        ({"mine.ipynb": b""}, Status.EMPTY),
        ({"mine.pdf": b"%PDF-1.4"}, Status.NOT_A_NOTEBOOK),
        ({"mine.zip": b"PK\x03\x04cut"}, Status.DAMAGED),
        ({CHECKPOINT: SOLVED}, Status.AMBIGUOUS),
    ],
)
def test_the_blank_is_not_graded_in_place_of_work_that_was_lost(beside, status):
    assert chosen_from({"hw.ipynb": BLANK, **beside}).problem is status


def test_two_different_solved_notebooks_wait_for_a_person():
    files = {"a.ipynb": SOLVED, "b.ipynb": SOLVED_OTHERWISE}

    submission = chosen_from(files)

    assert (submission.problem, submission.candidates) == (Status.AMBIGUOUS, tuple(files))
    assert "a.ipynb, b.ipynb" in submission.reason
    assert chosen_from(files, prefer="b.ipynb").chosen == "b.ipynb"


def test_a_person_can_have_an_unrecognised_notebook_graded():
    assert chosen_from({"a.ipynb": ANOTHER}, prefer="a.ipynb").work is not None


def test_a_hand_in_with_no_files_is_empty():
    assert chosen_from({}).problem is Status.EMPTY


def test_helpers_come_along_but_the_courses_own_files_and_otters_log_do_not():
    helpers = {"mine.py": b"N = 2", "lib/util.py": b"", "data/words.txt": b"flood"}
    others = ("util.py", "data/train.csv", "tests/double.py", ".OTTER_LOG", "hw.otter")
    files = {"hw.ipynb": SOLVED, **helpers, **dict.fromkeys(others, b"changed")}

    submission = chosen_from({f"a.zip/hw/{path}": data for path, data in files.items()})

    assert (submission.work.files, submission.notes) == (helpers, ())


def test_a_helper_uploaded_beside_the_zip_is_put_beside_the_notebook():
    files = {"a.zip/hw.ipynb": SOLVED, "mine.py": b"N = 2"}

    assert chosen_from(files).work.files == {"mine.py": b"N = 2"}


def test_helpers_never_collide_with_each_other_or_with_the_courses_folders():
    files = {"hw.ipynb": SOLVED, "data": b"1", "a": b"1", "a/b": b"22", "util.py/x": b"1"}

    assert chosen_from(files).work.files == {"a": b"1"}


def test_a_large_data_file_is_left_out_with_a_note():
    submission = chosen_from({"hw.ipynb": SOLVED, "big.npy": bytes(MAX_HELPERS_MB * 2**20 + 1)})

    assert submission.work.files == {}
    assert "without big.npy" in submission.notes[0]


@pytest.mark.parametrize(("work", "problem"), [(SOLVED, None), (BLANK, Status.TOO_LARGE)])
def test_a_heap_of_scripts_is_read_only_so_far(monkeypatch, work, problem):
    monkeypatch.setattr(choose, "MAX_READ_MB", 1)
    heap = {f"{n}.py": b"x = 1\n" * 100_000 for n in range(3)}

    submission = chosen_from({"hw.ipynb": work, **heap})

    assert submission.problem is problem
    assert "2.py" in submission.reason + "".join(submission.notes)
