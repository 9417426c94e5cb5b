"""Every course that comes with Triage, from its zip, at each stage of a student's progress."""

import ast
import re
from importlib.metadata import packages_distributions

import pytest

from tests.examples.student import shown_by, student_of

pytestmark = pytest.mark.slow

PICTURES = {"triage": 12, "spam": 4, "tables": 1, "assignment": 0}
PASSED = "All test cases passed"


@pytest.fixture(scope="module", params=["triage", "spam", "tables", "blank"])
def student(request, course_named, tmp_path_factory):
    with student_of(course_named(request.param), tmp_path_factory.mktemp("student")) as student:
        yield student


def demos(ran):
    return [cell for cell in ran if cell.source.startswith("%%demo")]


def check_of(ran, question):
    return shown_by(ran, f'grader.check("{question}")').text


def assert_all_is_well(student, ran):
    assert all(PASSED in check_of(ran, question) for question in student.questions)
    assert sum(cell.pictures for cell in ran) == PICTURES[student.course.name]
    assert not [cell.text for cell in ran if re.search("Skipped|stopped|Warning", cell.text)]
    assert not [cell.text for cell in ran if "scikit-learn: False" in cell.text]


def test_the_untouched_handout_runs_to_its_end(student):
    ran = student.run_all(student.stubs(student.questions))

    for question in student.questions:
        said = {"model": "`model` is not defined", "urgent": "There is no urgent.csv"}
        assert said.get(question, "not written yet") in check_of(ran, question)
    for cell in demos(ran):
        needs = cell.source.partition("\n")[0].split()[1:]
        assert re.findall(r"`(\w+)`", cell.text) == needs and "stopped" not in cell.text
        assert not needs or len(cell.text.splitlines()) == 1


def test_any_one_unwritten_answer_stops_only_the_cells_that_need_it(student):
    for question in student.questions:
        ran = student.run_all(student.stubs([question]))

        skipped = [cell.text for cell in demos(ran) if "Skipped" in cell.text]
        assert {*skipped} <= {f"Skipped, because `{question}` is not written yet.\n"}
        assert not [cell.text for cell in ran if re.search("stopped|may be wrong", cell.text)]


def test_answers_that_raise_do_not_stop_run_all(student):
    raising = {
        question: stub.replace("    ...", "    1 / 0")
        for question, stub in student.stubs(student.questions).items()
        if "def " in stub
    }

    ran = student.run_all(raising)

    for question in raising:
        assert re.search(r"in \w+, line \d+: 1 / 0", check_of(ran, question))
    assert sum(cell.pictures for cell in ran) == 0


def test_a_student_may_give_a_helper_any_name_that_a_demonstration_uses(student):
    assert_all_is_well(student, student.run_all())
    names = ast.literal_eval(student.run("print([*notebook_help._demo_made])").text)
    helpers = "".join(f"def {name}(): return 'mine'\n" for name in [*names, "predict"])
    first = student.stubs(student.questions[:1])[student.questions[0]].partition("\n")[0]

    ran = student.run_all(edits={first: helpers + first})

    assert_all_is_well(student, ran)
    assert student.run(f"{{f() for f in [predict, {', '.join(names)}]}}").text == "{'mine'}"


def test_the_zip_has_the_help_and_installs_all_that_the_handout_imports(student):
    scripts = [path.read_text("utf-8") for path in student.folder.rglob("*.py")]
    code = "\n".join([*student.cells(), *scripts])
    imported = set(re.findall(r"(?m)^\s*(?:import|from) (\w+)", code)) - {"IPython"}  # Jupyter's
    known = packages_distributions()
    packages = {known[name][0].replace("_", "-") for name in imported if name in known}
    listed = re.findall(r"(?m)^[\w-]+", (student.folder / "requirements.txt").read_text())

    assert packages | {"jupyterlab"} <= {*listed, "numpy"}  # otter brings NumPy
    assert "No module named 'otter'" in (student.folder / "HELP.md").read_text("utf-8")
    assert any("(HELP.md)" in each.cell.source for each in student.course.handout)
