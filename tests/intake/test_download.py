import os
import stat
import unicodedata
import zipfile

import pytest

from autograder.errors import InputError
from autograder.intake import entries
from autograder.model.submission import Status
from tests.intake.samples import (
    BLANK,
    DOUBLE,
    SOLVED,
    SOLVED_OTHERWISE,
    folder_of,
    solved_cells,
    taken_in,
    zipped,
)

OTTER_ZIP = zipped({"hw.ipynb": SOLVED, "__zip_filename__": "hw.zip", ".OTTER_LOG": b"\x80\x04"})
CANVAS = {"quillada_4711_90210_hw.ipynb": SOLVED, "reedbo_4712_90211_hw.ipynb": SOLVED}


def problems(submissions):
    return {key: submission.problem for key, submission in submissions.items()}


def test_a_student_is_a_stem_or_a_subfolder(tmp_path):
    files = {
        "ada.quill.ipynb": SOLVED,
        "bo (1).IPYNB": SOLVED,
        "cy.ipynb.txt": SOLVED,
        "di.py": DOUBLE,
        "ed.v2/deep/hw.ipynb": SOLVED,
        "fay.zip": OTTER_ZIP,
        "gus.json": SOLVED,
        ". Hal/.hw.ipynb": SOLVED,
    }

    download, found = taken_in(folder_of(tmp_path, files))

    assert download.kind == "plain folder"
    assert problems(found) == dict.fromkeys(
        ["ada.quill", "bo (1)", "cy", "di", "ed.v2", "fay", "gus", ". Hal"]
    )


def test_a_zipped_folder_is_graded_through_its_clutter(tmp_path):
    inside = {
        "work/": "",
        "work/mine.ipynb": SOLVED,
        "work/hw.ipynb": BLANK,
        "work/mine.py": "N = 2",
        "work/.OTTER_LOG": b"\x80\x04",
        "work/.ipynb_checkpoints/mine-checkpoint.ipynb": SOLVED_OTHERWISE,
        "work/.venv/lib/numpy.py": "",
        "__MACOSX/work/._mine.ipynb": b"\0\5\26\7",
    }

    _, found = taken_in(folder_of(tmp_path, {"ada.zip": zipped(inside)}))

    assert found["ada"].chosen == "ada.zip/work/mine.ipynb"
    assert found["ada"].work.files == {"mine.py": b"N = 2"}


@pytest.mark.parametrize(("name", "data"), [("ada.ipynb", SOLVED), ("ada.zip", OTTER_ZIP)])
def test_one_file_is_one_student(tmp_path, name, data):
    download, found = taken_in(folder_of(tmp_path, {name: data}) / name)

    assert (download.kind, found["ada"].work.cells) == ("single file", solved_cells())


@pytest.mark.parametrize("wrapper", ["", "class/", "./", "a\\b\\"])
def test_a_zipped_plain_folder_is_a_class(tmp_path, wrapper):
    data = zipped({f"{wrapper}ada.ipynb": SOLVED, f"{wrapper}bo/hw.ipynb": SOLVED})

    _, found = taken_in(folder_of(tmp_path, {"all.zip": data}) / "all.zip")

    assert problems(found) == {"ada": None, "bo": None}


def test_files_with_one_stem_each_keep_a_row(tmp_path):
    files = {"ada.ipynb": SOLVED, "Ada.ipynb": BLANK, "ada.py": DOUBLE, "ada.IPYNB": SOLVED}
    folder_of(tmp_path, {"all.zip": zipped(files)})

    _, found = taken_in(tmp_path / "all.zip")

    assert {key: each.chosen for key, each in found.items()} == {
        "ada": "ada.ipynb",
        "Ada": "Ada.ipynb",
        "ada.py": "ada.py",
        "ada.IPYNB": "ada.IPYNB",
    }


def test_strays_are_listed_and_results_are_passed_over(tmp_path):
    files = {
        "ada.ipynb": SOLVED,
        "ada.pdf": "%PDF",
        "roster.csv": "id\nada",
        "sheet.csv": "id\nada",
        "README.md": "Week 1",
        "data/train.csv": "1,2",
        "out/run/gradebook.sqlite": "",
        "out/run/feedback/ada.html": "<p>",
        ".DS_Store": "",
        ".ipynb_checkpoints/ada-checkpoint.ipynb": SOLVED,
    }

    download, found = taken_in(folder_of(tmp_path, files), ignore=[tmp_path / "roster.csv"])

    assert list(found) == ["ada"]
    assert list(dict(download.unmatched)) == ["README.md", "ada.pdf", "data/", "sheet.csv"]


def test_a_pdf_and_an_empty_folder_are_students_with_a_status(tmp_path):
    (folder_of(tmp_path, {"ada.pdf": "%PDF-1.4"}) / "bo").mkdir()

    assert problems(taken_in(tmp_path)[1]) == {"ada": Status.NOT_A_NOTEBOOK, "bo": Status.EMPTY}


def test_links_and_pipes_pull_nothing_in(tmp_path):
    outside = folder_of(tmp_path / "outside", {"hw.ipynb": SOLVED, "secret.txt": "canary"})
    folder = folder_of(tmp_path / "class", {"cy/hw.ipynb": SOLVED})
    (folder / "ada.ipynb").symlink_to(outside / "hw.ipynb")
    (folder / "bo").symlink_to(outside)
    (folder / "cy/words.txt").symlink_to(outside / "secret.txt")
    (folder / "cy/more").symlink_to(outside)
    os.mkfifo(folder / "di.ipynb")

    _, found = taken_in(folder)

    assert problems(found) == dict.fromkeys(["ada", "bo", "di"], Status.UNSAFE_ARCHIVE) | {
        "cy": None
    }
    assert found["cy"].work.files == {}


def link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)} if depth > 1 else {"hw.ipynb": SOLVED})


BAD_ARCHIVES = {
    "climbs": (zipped({"hw.ipynb": SOLVED, "../x.py": ""}), Status.UNSAFE_ARCHIVE),
    "climbs on Windows": (zipped({"a\\..\\..\\x.py": ""}), Status.UNSAFE_ARCHIVE),
    "an endless name": (zipped({"a_" * 30_000: ""}), Status.TOO_LARGE),
    "deep folders": (zipped({"a/" * 33 + "hw.ipynb": SOLVED}), Status.TOO_LARGE),
    "clutter spread over zips": (
        zipped(dict.fromkeys(["a.zip", "b.zip"], zipped({f".{n}": "" for n in range(150)}))),
        Status.TOO_LARGE,
    ),
    "absolute": (zipped({"/tmp/x.py": ""}), Status.UNSAFE_ARCHIVE),
    "link": (zipped({link("hw.ipynb"): "../bo.ipynb"}), Status.UNSAFE_ARCHIVE),
    "expands": (zipped({"a.txt": bytes(600_000), "b.txt": bytes(600_000)}), Status.TOO_LARGE),
    "many files": (zipped({str(n): "" for n in range(51)}), Status.TOO_LARGE),
    "a huge index": (b"PK\x03\x04" + (b"PK\x01\x02" + bytes(42)) * 201, Status.TOO_LARGE),
    "nested": (nested(entries.MAX_NESTED_ZIPS + 1), Status.TOO_LARGE),
    "cut short": (OTTER_ZIP[:200], Status.DAMAGED),
    "corrupt": (OTTER_ZIP[:60] + bytes(20) + OTTER_ZIP[80:], Status.DAMAGED),
    "no files": (zipped({}), Status.EMPTY),
}


@pytest.mark.parametrize("form", BAD_ARCHIVES)
def test_a_bad_archive_is_refused_and_the_rest_go_on(tmp_path, monkeypatch, form):
    monkeypatch.setattr(entries, "MAX_HAND_IN_MB", 1)
    monkeypatch.setattr(entries, "MAX_HAND_IN_FILES", 50)
    monkeypatch.setattr(entries, "_MAX_LISTED", 200)
    data, status = BAD_ARCHIVES[form]
    files = {"ada.zip": data, "bo.zip": nested(entries.MAX_NESTED_ZIPS)}

    assert problems(taken_in(folder_of(tmp_path, files))[1]) == {"ada": status, "bo": None}


def test_a_climbing_name_in_the_download_itself_is_listed(tmp_path):
    folder_of(tmp_path, {"all.zip": zipped({**CANVAS, "../x.ipynb": SOLVED})})

    download, found = taken_in(tmp_path / "all.zip")

    assert (list(found), list(dict(download.unmatched))) == (["4711", "4712"], ["../x.ipynb"])


def test_two_files_of_one_name_in_a_zip_are_both_seen(tmp_path):
    with pytest.warns(UserWarning, match="Duplicate"):
        data = zipped({"hw.ipynb": SOLVED, zipfile.ZipInfo("hw.ipynb"): SOLVED_OTHERWISE})

    assert taken_in(folder_of(tmp_path, {"ada.zip": data}))[1]["ada"].problem is Status.AMBIGUOUS


def test_a_name_is_spelled_the_same_from_every_system(tmp_path):
    unflagged = zipped({"zoXX.ipynb": SOLVED, "bo.ipynb": SOLVED}).replace(b"XX", "ë".encode())
    folder_of(tmp_path, {"all.zip": unflagged})
    mac = folder_of(tmp_path / "mac", {unicodedata.normalize("NFD", "zoë.ipynb"): SOLVED})

    assert "zoë" in taken_in(tmp_path / "all.zip")[1]
    assert "zoë" in taken_in(mac)[1]


@pytest.mark.parametrize(
    "names",
    [
        ["ada_2031_11_hw", "bo_2031_11_hw"],
        ["ada_2031_03_hw", "bo_2031_04_hw"],
        ["cs_124_4711_ada", "cs_124_4712_bo"],
        ["ada_4711_1_hw", "bo_4712_1_hw"],
        ["ada_4711_90210_hw", "bo", "cy"],
    ],
)
def test_names_that_only_look_like_an_lmss_stay_apart(tmp_path, names):
    download, found = taken_in(folder_of(tmp_path, {f"{name}.ipynb": SOLVED for name in names}))

    assert (download.kind, list(found)) == ("plain folder", names)


def test_files_added_to_a_download_are_listed(tmp_path):
    added = "Cy Lund_5231_assignsubmission_file"

    download, found = taken_in(folder_of(tmp_path, {**CANVAS, f"{added}/hw.ipynb": SOLVED}))

    assert (list(found), list(dict(download.unmatched))) == (["4711", "4712"], [added])


def test_a_whole_download_in_a_plain_folder_is_not_one_student(tmp_path):
    unpacked = {f"section/{name}": data for name, data in CANVAS.items()}
    folder_of(tmp_path, {"ada.ipynb": SOLVED, "submissions.zip": zipped(CANVAS), **unpacked})

    download, found = taken_in(tmp_path)

    assert list(found) == ["ada"]
    assert ["whole Canvas download" in reason for _, reason in download.unmatched] == [True] * 2


def test_a_folder_that_holds_only_a_download_is_that_download(tmp_path):
    download, found = taken_in(folder_of(tmp_path, {"submissions.zip": zipped(CANVAS)}))

    assert (download.kind, list(found)) == ("Canvas", ["4711", "4712"])


@pytest.mark.parametrize(
    ("name", "problem"),
    [("cut.zip", "cut short"), ("gone", "no such"), ("notes", "no submissions")],
)
def test_a_download_that_cannot_be_used_says_why(tmp_path, name, problem):
    folder_of(tmp_path, {"cut.zip": zipped(CANVAS)[:300], "notes/roster.csv": "id"})

    with pytest.raises(InputError, match=problem):
        taken_in(tmp_path / name)
