import json
import re
import shlex

import pytest

from autograder.authoring.verify.mutations import mutants
from autograder.authoring.verify.run import verify
from autograder.config import load_config
from autograder.model.files import read_files
from tests.support import (
    ROOT,
    case,
    code,
    edit_master,
    markdown,
    question,
    raw,
    run_triage,
    write,
    write_course,
)


def test_mutants_change_one_thing_that_a_student_writes():
    stub = "def f(x, n=3):\n    ..."

    found = mutants("def f(x, n=3):\n    return round(x - 2, n)", stub)

    assert {mutant.after for mutant in found} == {
        "return round(x + 2, n)",
        "return round(x - 3, n)",
        "return round(n, x - 2)",
        "return round(x - 2, 3)",
    }


def test_weak_tests_are_shown_up(tmp_path):
    tests = [
        case("double(2)", "4", points=1),
        case("double(2) == 4", "True", points=1, hidden=True),
        case("callable(double)", "True", points=0),
    ]
    solution = code(
        "def double(x):\n    return x + x # SOLUTION\n\ndef unused():\n    return 7 # SOLUTION"
    )
    write_course(tmp_path, question("q1", "Double it.", solution, *tests))
    catalogue = {
        "mistakes/double.py": 'def squared(x):\n    "A."\n    return x * x\n'
        'def five(x):\n    "B."\n    return 5\ndef also_five(x):\n    "C."\n    return x + 3\n',
        "alternatives/double.py": "def as_float(x):\n    return 2.0 * x\n",
    }
    write(tmp_path / "solutions", catalogue)

    run = run_triage("verify", "--course", tmp_path)

    assert run.returncode == 1
    for words in (
        "`squared` loses no points",
        "`five` is not recognised",
        "like `also_five`",
        '`as_float` fails "Case 1"',
        'earns the hidden points of "Case 2"',
        'nothing fails "Case 3"',
        "  - return 7\n  + return 8",
    ):
        assert words in run.stdout


@pytest.mark.slow
def test_other_seeds_and_data_are_tried_without_touching_the_build(course_copy):
    check = "assert reference.SEED == 804417263951 and open('hidden/n').read() == 'real'"
    edit_master(course_copy, "    draw = ", f"    {check}\n    draw = ")
    for name in ("sample", "real"):
        write(course_copy / name, {"about.txt": name, "hidden/n": name})
    with (course_copy / "grading_config.yaml").open("a", encoding="utf-8") as config:
        config.write("data: {bundled: sample, prepared: real}")
    assert run_triage("build", cwd=course_copy).returncode == 0
    before = read_files(course_copy)

    report = verify(load_config(course_copy), 2, lambda step: None)

    assert [problem[:9] for problem in report.problems] == ["With seed", "With the "]
    assert read_files(course_copy) == before


@pytest.mark.slow
def test_the_first_assignment_page_ends_in_a_verified_course(tmp_path):
    """Each code block is a command, a cell to add, or a file that the line above it names."""
    page = (ROOT / "docs/first-assignment.md").read_text(encoding="utf-8")
    kinds = {"text": raw, "markdown": markdown, "python": code}
    folder, cells, said = tmp_path, [], ""
    for above, language, block in re.findall(r"(.*)\n\n```(\w+)\n((?s:.*?))```", page):
        if language == "sh":
            _add_cells(folder, cells)
            cells = []
            for command, *words in map(shlex.split, block.splitlines()):
                if command == "cd":
                    folder /= words[0]
                else:
                    run = run_triage(*words, cwd=folder)
                    assert run.returncode == 0, run.stdout + run.stderr
                    said = run.stdout if words == ["verify"] else said
        elif file := re.search(r"`(solutions/\S+\.py)`:$", above):
            write(folder, {file[1]: block})
        else:
            cells.append(kinds[language](block))

    assert re.search(r"median +5 +yes +1/1 +1/1 +(\d+)/\1 +(\d+)/\2", said)
    assert (folder / "dist/student.zip").exists()


def _add_cells(folder, cells):
    if cells:
        path = folder / "solutions/assignment.ipynb"
        master = json.loads(path.read_bytes())
        master["cells"][-1:-1] = cells
        path.write_text(json.dumps(master), encoding="utf-8")
