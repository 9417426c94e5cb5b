"""Courses built from real masters, and notebooks handed in for them."""

import copy
import csv
import json
from contextlib import contextmanager
from textwrap import dedent

from autograder.authoring.build import ensure_built
from autograder.authoring.solved import as_work
from autograder.config import load_config
from autograder.model.task import Task
from autograder.workers.pool import Pool
from tests.support import case, code, question, raw, run_triage, solved_notebook, write_course

PEOPLE = "name,age,city\nAda,36,London\nBo,25,Oslo\nCy,41,Oslo\n"


def function(name, body, *checks, arguments="x", hidden=()):
    """A question that asks for a function. Each check is the body of a case worth 1 point."""
    solution = f"# BEGIN SOLUTION\n{dedent(body).strip()}\n# END SOLUTION"
    source = f"def {name}({arguments}):\n{_indented(solution)}"
    return question(name, f"Write `{name}`.", code(source), *_cases(name, checks, hidden))


def variable(name, expression, *checks, hidden=()):
    """A question that asks for a variable."""
    source = f"{name} = {expression} # SOLUTION"
    return question(name, f"Compute `{name}`.", code(source), *_cases(name, checks, hidden))


def demonstration(source):
    return code(source, tags=["otter_ignore"])


def _cases(name, public, hidden):
    for number, body in enumerate([*public, *hidden]):
        source = f"def test_{number}({name}):\n{_indented(body)}"
        yield case(source, points=1, hidden=number >= len(public))


def _indented(text):
    return "\n".join(f"    {line}".rstrip() for line in dedent(text).strip().splitlines())


def write_master(folder, cells, files=None, staff_files=None, settings="", doctests=False):
    """An unbuilt course. Both kinds of file map a name to text or bytes."""
    files, staff_files = files or {}, staff_files or {}
    config = [
        "# ASSIGNMENT CONFIG",
        "export_cell: false",
        f"tests: {json.dumps({'ok_format': doctests})}",
        f"files: {json.dumps([*files])}",
        f"autograder_files: {json.dumps([*staff_files])}",
    ]
    write_course(folder, [raw("\n".join(config)), *cells], settings)
    write_files(folder / "solutions", files | staff_files)
    return folder


def write_files(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())


class BuiltCourse:
    def __init__(self, folder, pool, build):
        self.folder, self.pool, self.course = folder, pool, build.course

    def notebook(self, **answers):
        """The solved notebook, with these questions answered another way."""
        answers = {name: dedent(text).strip("\n") for name, text in answers.items()}
        return copy.deepcopy(solved_notebook(load_config(self.folder), answers))

    def judge(self, notebook=None, **answers):
        result = self.pool.judge(Task(as_work(notebook or self.notebook(**answers))))
        assert not result.staff_failure
        return result

    def grade(self, notebooks, folder, *options):
        """Runs `triage grade`. Returns the finished process and each student's row."""
        files = {f"{student}.ipynb": json.dumps(each) for student, each in notebooks.items()}
        write_files(folder / "class", files)
        done = run_triage(
            "grade", folder / "class", "--course", self.folder, "--out", folder / "out", *options
        )
        assert done.returncode in (0, 1) and (folder / "out/grades.csv").exists(), done.stderr
        with (folder / "out/grades.csv").open(encoding="utf-8-sig", newline="") as file:
            return done, {row["student"]: row for row in csv.DictReader(file)}


@contextmanager
def open_course(folder):
    """Builds the course if need be. The pool confines as it does for a class."""
    build = ensure_built(load_config(folder))
    with Pool(build, jobs=1, private=[folder]) as pool:
        yield BuiltCourse(folder, pool, build)


def index_of(notebook, text):
    """The position of the first code cell that holds `text`."""
    return next(
        index
        for index, cell in enumerate(notebook["cells"])
        if cell["cell_type"] == "code" and text in "".join(cell["source"])
    )


def insert_after(notebook, text, *cells):
    index = index_of(notebook, text) + 1
    notebook["cells"][index:index] = cells
    return notebook


def saved_after_a_clean_run(notebook):
    """As Jupyter saves it after Run All, when no cell raised or printed."""
    cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    for count, cell in enumerate(cells, start=1):
        cell.update(execution_count=count, outputs=[])
    return notebook
