import ast

import nbformat
import pytest

from autograder.authoring.build import ensure_built
from autograder.commands.examples import copy_example
from autograder.commands.grade import grade
from autograder.commands.simulate import FAULTS, simulate
from autograder.config import load_config
from autograder.gradebook import Gradebook
from autograder.model.submission import Status


def assert_graded_as_foretold(course, folder, size):
    config = load_config(course)
    students = simulate(config, folder / "class", size)
    grade(folder / "class", course, out=folder / "out", own_code=True)
    with Gradebook.open(folder / "out", ensure_built(config).course, config.late) as book:
        for student in students:
            earned = book.student_grade(student.key)
            assert earned.status is student.status, student
            if student.status is Status.GRADED:
                assert earned.result.questions_losing_points == student.loses, student
    return students


@pytest.mark.slow
def test_each_student_loses_what_was_foretold(tiny_course, tmp_path):
    students = assert_graded_as_foretold(tiny_course, tmp_path, 48)

    faults = {fault for student in students for fault in student.faults.values()}
    assert faults == {"summed", *FAULTS} - {"mistake"}
    assert len({student.status for student in students}) == 4


@pytest.mark.slow
@pytest.mark.parametrize("name", ["triage", "spam"])
def test_the_bundled_courses_lose_what_was_foretold(name, tmp_path):
    copy_example(name, tmp_path / "course")

    students = assert_graded_as_foretold(tmp_path / "course", tmp_path, 60)

    assert any(len(student.loses) > 1 for student in students)


def test_a_seed_fixes_the_class(tiny_course, tmp_path):
    def notebooks(name, size, seed):
        students = simulate(load_config(tiny_course), tmp_path / name, size, seed=seed)
        return [student.path.read_bytes() for student in students]

    assert notebooks("a", 5, seed=1) == notebooks("b", 9, seed=1)[:5] != notebooks("c", 5, seed=2)


def test_an_honest_class_is_distinct_notebooks_of_plain_python(tiny_course, tmp_path):
    students = simulate(load_config(tiny_course), tmp_path, 60, honest=True)

    programs, essays = set(), set()
    for student in students:
        notebook = nbformat.read(student.path, as_version=4)
        nbformat.validate(notebook)
        code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
        programs.add(ast.dump(ast.parse(code)))
        essays.add("".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown"))
    assert len(programs) == 60
    assert len(essays) > 5
