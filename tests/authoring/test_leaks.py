import pytest

from autograder.authoring.draft import make_draft, read_sources
from autograder.authoring.leaks import find_leaks
from autograder.authoring.versions import student_files
from autograder.config import load_config
from tests.support import edit_master, write, write_tiny_course

PROSE = "Two numbers sum up a list of measurements."
HIDDEN_ROWS = "".join(f"{n},a message that only the grader may see\n" for n in range(20))


def leaks(folder):
    config = load_config(folder)
    draft = make_draft(config, read_sources(config))
    return "\n".join(map(str, find_leaks(draft, student_files(draft, draft.course))))


@pytest.fixture
def course(tmp_path):
    write_tiny_course(tmp_path)
    with (tmp_path / "grading_config.yaml").open("a", encoding="utf-8") as config:
        config.write("data: {bundled: data}\n")
    data = {
        "about.txt": "Made up.",
        "public/train.csv": "id,text\n",
        "hidden/test.csv": HIDDEN_ROWS,
    }
    write(tmp_path / "data", data)
    return tmp_path


def test_a_sound_course_has_none_though_it_shares_a_line_with_a_solution(course):
    edit_master(course, PROSE, "You may start with `centre = mean(values)`.")

    assert leaks(course) == ""


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Try `sum(values)/len(values)`.", "cell 2: Students would find the solution to mean"),
        (
            "One extreme value drags it far from the rest,\nso the median serves better then.",
            "the model answer to outliers",
        ),
        (
            "assert abs(variance([7301, 7302, 7304, 7309]) - 9.5) < 1e-06",
            "the hidden case from tiny.ipynb, cell 21",
        ),
        ("Seeded with 804417263951.", "secret seed"),
    ],
)
def test_a_secret_in_the_prose_is_found_with_no_marker(course, text, words):
    edit_master(course, PROSE, text)

    assert words in leaks(course)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("more.csv", HIDDEN_ROWS, "is the staff file hidden/test.csv"),
        ("train.csv", "id,text\n" + HIDDEN_ROWS[:200], "lines of the staff file hidden/test.csv"),
        ("util.py", "def m(values):\n\treturn sum(values)/len(values)", "solution to mean"),
    ],
)
def test_a_secret_in_a_public_file_is_found_by_its_content(course, name, text, words):
    write(course / "data/public", {name: text})

    assert words in leaks(course)


@pytest.mark.parametrize("name", ["solutions/tiny.ipynb", "solutions/rubrics.yaml"])
def test_a_copy_of_the_courses_own_sources_is_found(course, name):
    text = (course / name).read_text(encoding="utf-8")
    write(course / "data/public", {name: text})

    assert f"assignment/data/{name}" in leaks(course)
