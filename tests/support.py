"""Real, tiny courses for tests, and the real command line."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

from autograder.authoring.catalogue import read_key

ROOT = Path(__file__).parent.parent


def run_triage(*args, cwd=None, **options):
    """`triage` in a process of its own. The result has `returncode`, `stdout` and `stderr`."""
    command = [sys.executable, "-m", "autograder", *map(str, args)]
    return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", **options)


def solved_notebook(config, answers=None):
    """As a student would save it. `answers` replaces code, or the text of a written answer."""
    return read_key(config).solved.answered(answers or {})


def raw(source):
    return {"cell_type": "raw", "metadata": {}, "source": dedent(source).strip("\n")}


def markdown(source):
    return raw(source) | {"cell_type": "markdown"}


def code(source, output="", tags=()):
    shown = {"output_type": "execute_result", "data": {"text/plain": output}, "metadata": {}}
    return raw(source) | {
        "cell_type": "code",
        "metadata": {"tags": list(tags)} if tags else {},
        "execution_count": None,
        "outputs": [shown | {"execution_count": 1}] if output else [],
    }


def case(source, output="", **settings):
    """A test cell with a TEST CONFIG."""
    lines = "".join(f"{key}: {json.dumps(value)}\n" for key, value in settings.items())
    header = f'""" # BEGIN TEST CONFIG\n{lines}""" # END TEST CONFIG\n' if settings else ""
    return code(header + dedent(source).strip("\n"), output)


def question(name, prompt, solution, *tests, **settings):
    """The cells of one question of a master notebook."""
    lines = "".join(f"\n{key}: {json.dumps(value)}" for key, value in settings.items())
    return [
        raw(f"# BEGIN QUESTION\nname: {name}{lines}"),
        markdown(prompt),
        raw("# BEGIN SOLUTION"),
        solution,
        raw("# END SOLUTION"),
        *([raw("# BEGIN TESTS"), *tests, raw("# END TESTS")] if tests else []),
        raw("# END QUESTION"),
    ]


def notebook(cells):
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    return {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def write_course(folder, cells, settings="", name="tiny"):
    """An unbuilt course whose master is solutions/<name>.ipynb."""
    config = f"name: {name}\nmaster: solutions/{name}.ipynb\nseed: 804417263951\n{settings}"
    master = json.dumps(notebook(cells), indent=1)
    return write(folder, {"grading_config.yaml": config, f"solutions/{name}.ipynb": master})


def edit_master(course, old, new):
    """Replace `old` in the first cell of the master that holds it. Returns that cell's number."""
    (path,) = (course / "solutions").glob("*.ipynb")
    master = json.loads(path.read_bytes())
    number, cell = next(
        (number, cell)
        for number, cell in enumerate(master["cells"], 1)
        if old in "".join(cell["source"])
    )
    cell["source"] = "".join(cell["source"]).replace(old, new)
    path.write_text(json.dumps(master, indent=1), encoding="utf-8")
    return number


def copy_triage_course(folder):
    """The repository's own course, unbuilt and on the bundled sample."""
    for name in ("solutions", "data"):
        litter = shutil.ignore_patterns("prepared", "__pycache__")
        shutil.copytree(ROOT / name, folder / name, ignore=litter)
    shutil.copy(ROOT / "grading_config.yaml", folder)
    return folder


# The tiny course: mean 4 points (1 public, 3 hidden), variance 6 (2 and 4), outliers 5 (written).
TINY_CELLS = [
    raw("# ASSIGNMENT CONFIG\nexport_cell: false\ntests:\n  ok_format: false"),
    markdown("# Centre and spread\n\nTwo numbers sum up a list of measurements."),
    code("heights = [150, 160, 170, 180]"),
    *question(
        "mean",
        "**Question 1.** Write `mean(values)`, the arithmetic mean of a list.",
        code("""
            def mean(values):
                # BEGIN SOLUTION
                return sum(values) / len(values)
                # END SOLUTION
        """),
        case(
            '''
            def test_small_list(mean):
                """A small list"""
                assert mean([1, 2, 6]) == 3, "The mean of 1, 2 and 6 is 3."
            ''',
            points=1,
        ),
        case(
            '''
            def test_drawn_lists(mean):
                """Lists of several lengths"""
                import random

                import reference

                draw = random.Random(reference.SEED)
                for length in (2, 5, 8):
                    values = [draw.uniform(1, 99) for _ in range(length)]
                    assert abs(mean(values) - reference.mean(values)) < 1e-9
            ''',
            points=3,
            hidden=True,
            failure_message="Try lists of other lengths.",
        ),
    ),
    *question(
        "variance",
        "**Question 2.** Write `variance(values)`, the mean squared distance from the mean.",
        code("""
            def variance(values):
                # BEGIN SOLUTION
                centre = mean(values)
                return sum((value - centre) ** 2 for value in values) / len(values)
                # END SOLUTION
        """),
        case(
            '''
            def test_two_numbers(variance):
                """Two numbers"""
                assert variance([1, 5]) == 4, "Both 1 and 5 are 2 away from their mean."
            ''',
            points=2,
        ),
        case(
            '''
            def test_longer_list(variance):
                """A longer list"""
                assert abs(variance([7301, 7302, 7304, 7309]) - 9.5) < 1e-6
            ''',
            points=4,
            hidden=True,
        ),
    ),
    code("print(mean(heights), variance(heights))", tags=["otter_ignore"]),
    *question(
        "outliers",
        "**Question 3.** When is the mean a poor summary of a list?",
        markdown("One extreme value drags it far from the rest, so the median serves better then."),
        manual=True,
        points=5,
    ),
    markdown("Save this notebook and hand it in."),
]
TINY_FILES = {
    "solutions/mistakes/mean.py": '''\
def summed(values):
    """Your result grows with the length of the list."""
    return sum(values)
''',
    "solutions/alternatives/variance.py": """\
from reference import mean


def mean_of_squares(values):
    return mean([value * value for value in values]) - mean(values) ** 2
""",
    "solutions/rubrics.yaml": """\
outliers:
  - {key: extreme, text: Says that extreme values pull the mean, points: 3}
  - {key: median, text: Offers a sturdier summary, points: 2}
""",
}


def write_tiny_course(folder):
    write_course(folder, TINY_CELLS, "title: Centre and spread\nlimits:\n  case_seconds: 2\n")
    return write(folder, TINY_FILES)
