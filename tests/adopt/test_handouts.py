"""No answer goes out by a guess, and what does go out works."""

from contextlib import chdir

import otter
import pytest

from autograder.authoring.build import build
from autograder.config import load_config
from autograder.errors import CourseError
from tests.adopt.courses import ANSWERS, LAB_FILES, LAB_TESTS, adopted, contents, lab, saved
from tests.support import TINY_CELLS, case, code, question, raw, run_triage, write, write_course

NEARLY_SOLVED = {
    "one stub left": lab(total=ANSWERS["total"]),
    "failing here": lab(total="sum(absent.prices)", double="absent.twice(price)"),
    "stubs left beside the answers": lab(total="...\ntotal = 60", double="2 * price\n    ..."),
}


def lab_folder(folder, **notebooks):
    files = {f"{name}.ipynb": saved(cells) for name, cells in notebooks.items()}
    return write(folder / "lab", LAB_TESTS | LAB_FILES | files)


@pytest.mark.parametrize("kind", NEARLY_SOLVED)
def test_a_notebook_that_is_not_plainly_blank_is_not_handed_out(kind, tmp_path):
    course, _, built = adopted(tmp_path, lab_folder(tmp_path, lab=NEARLY_SOLVED[kind]))

    (leak,) = built.leaks
    assert "--handout" in leak.remedy and "--solved" in leak.remedy
    assert not (course / "assignment").exists() and not (course / "dist/student.zip").exists()


@pytest.mark.slow
def test_staff_can_say_what_a_notebook_is(tmp_path):
    source = lab_folder(tmp_path, lab=NEARLY_SOLVED["one stub left"])

    done = {
        option: run_triage(
            "init",
            option,
            "--from-otter",
            source,
            f"--{option}",
            source / "lab.ipynb",
            cwd=tmp_path,
        )
        for option in ("handout", "solved", "notebook")
    }

    assert [each.returncode for each in done.values()] == [0, 0, 1]
    assert [(tmp_path / name / "assignment").exists() for name in done] == [True, False, False]
    assert load_config(tmp_path / "solved").handout.solved


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["one stub left", "failing here"])
def test_a_named_notebook_with_answers_does_not_displace_the_handout(kind, tmp_path):
    named = write(tmp_path / "mine", {"work.ipynb": saved(NEARLY_SOLVED[kind])}) / "work.ipynb"

    course, _, _ = adopted(tmp_path, lab_folder(tmp_path, lab=lab()), named)

    assert b"total = ..." in contents(course / "assignment")["lab.ipynb"]
    assert load_config(course).handout.solved


def test_a_notebook_handed_out_alone_finds_its_tests(tiny_course, tmp_path):
    for name in ("tiny.ipynb", "mine.ipynb"):
        folder = write(
            tmp_path / name[:4], {name: (tiny_course / "assignment/tiny.ipynb").read_text("utf-8")}
        )
        with chdir(folder):
            grader = otter.Notebook()
            verdicts = [grader.check("mean", {"mean": f}).passed_all for f in (lambda _: 3, sum)]
        assert verdicts == [True, False]


def test_the_handout_says_how_to_work_in_colab(tiny_course):
    assert "In Colab" in (tiny_course / "assignment/tiny.ipynb").read_text("utf-8")


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"name;height\nAda;170\n", "not separated by commas"),
        ("name,height\nZo\xeb,170\n".encode("cp1252"), "not saved as UTF-8"),
        (b"name,size\nAda,170\n", "reads people.csv"),
    ],
)
def test_data_that_the_handout_cannot_read_stops_the_build(data, said, tmp_path):
    reading = "import csv\nrows = [*csv.DictReader(open('people.csv'))]\nprint(rows[0]['height'])"
    cells = [raw("# ASSIGNMENT CONFIG\nfiles: [people.csv]"), code(reading, tags=["otter_ignore"])]
    course = write_course(tmp_path, [*TINY_CELLS, *cells])
    (course / "solutions/people.csv").write_bytes(data)

    with pytest.raises(CourseError, match=said):
        build(load_config(course))


@pytest.mark.slow
def test_what_the_solution_writes_is_neither_handed_out_nor_there_at_grading(tmp_path):
    solution = """
        # BEGIN SOLUTION
        print(open("log.txt").read(), file=open("log.txt", "a"), flush=True)
        print(42, file=open("result.txt", "w"), flush=True)
        x = 1
        # END SOLUTION
    """
    cells = [
        raw("# ASSIGNMENT CONFIG\nfiles: [log.txt, result.txt]"),
        *question("q1", "Set x.", code(solution), case("x", "1")),
    ]
    course = write(
        write_course(tmp_path, cells), {"solutions/log.txt": "a", "solutions/result.txt": "42"}
    )

    built = build(load_config(course))

    assert built.build.course.files == ("log.txt",)
    assert "result.txt" not in contents(course / "assignment")
