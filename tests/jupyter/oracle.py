"""Runs a notebook in a real Jupyter kernel, then asks Triage for the same value.

A notebook leaves plain data in `value`, or defines `answer()` to return it.

With TRIAGE_JUPYTER_CACHE set to a folder, Jupyter's runs are kept there and used again. Empty it
when a package changes.
"""

import ast
import hashlib
import json
import os
import sqlite3
import sys
from contextlib import closing
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient

from tests.jupyter.courses import (
    PEOPLE,
    demonstration,
    function,
    variable,
    write_files,
    write_master,
)
from tests.support import code

# A handout's imports may be loaded before the notebook starts, so both ways need covering.
HANDOUTS = {
    "bare": "course_code = 101",
    "science": "import matplotlib.pyplot, numpy, pandas, sklearn.datasets, sklearn.ensemble",
    "torch": "import torch",
}
DEMONSTRATION = """\
with open("shown.txt", "w") as shown_file:
    shown_file.write("from the demonstration")"""

# Every notebook answers one more question, so that it is judged as one of several.
_OTHER_ANSWER = "def other_answer(x):\n    return -x"
_REPORT = r"__import__('sys').stdout.write('\n%a' % ({},));"  # a notebook may rebind `print`
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_CASE = """\
def {test}({name}):
    got, expected = {expression}, {expected!r}
    same = got == expected
    if isinstance(got, dict) and isinstance(expected, dict):
        keys = [key for key in got | expected if got.get(key, ...) != expected.get(key, ...)]
        got, expected = ({{key: each.get(key) for key in keys}} for each in (got, expected))
    assert same, f"Triage has {{got!r:.400}} where Jupyter has {{expected!r:.400}}"
"""


class Agreement(StrEnum):
    SAME = "same"
    REACHES_A_PERSON = "differs but reaches a person"
    SILENT = "SILENT difference"


class NoValue(Exception):
    """Jupyter itself gave no value for the notebook."""


@dataclass(frozen=True)
class JupyterRun:
    notebook: dict  # as saved, with its outputs
    question: str  # "value" or "answer"
    value: object

    @property
    def errors(self):
        return _errors(self.notebook["cells"])

    @property
    def failed_cells(self):
        return {index for index, cell in enumerate(self.notebook["cells"]) if _errors([cell])}


def _errors(cells):
    outputs = (output for cell in cells for output in cell["outputs"])
    return [f"{o['ename']}: {o['evalue']}" for o in outputs if o["output_type"] == "error"]


@cache
def course_files():
    """The large file and the database are each over 256 KB."""
    rows = [(number, number % 50) for number in range(40_000)]
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE sales (item, price)")
        database.executemany("INSERT INTO sales VALUES (?, ?)", rows)
        database.commit()
        shop = database.serialize()
    large = "item,price\n" + "".join(f"{item},{price}\n" for item, price in rows)
    return {"data/small.csv": PEOPLE, "data/large.csv": large, "data/shop.db": shop}


def write_comparison_course(folder, handout="bare", files=None):
    cells = [
        code(HANDOUTS[handout]),
        demonstration(DEMONSTRATION),
        *variable("value", "[4, 0, 4]", "assert value == [4, 0, 4]"),
        *function("answer", "return [5, 0, 5]", "assert answer() == [5, 0, 5]", arguments=""),
        *function("other_answer", "return -x", "assert other_answer(2) == -2"),
    ]
    return write_master(folder, cells, course_files() if files is None else files)


def run_in_jupyter(sources, question="value", files=None, seconds=120, fresh=False):
    """Every cell runs, even after one that raised, as when a student steps through them."""
    expression = "answer()" if question == "answer" else "value"
    sources = [*sources, _OTHER_ANSWER, _REPORT.format(expression)]
    files = course_files() if files is None else files
    notebook = _execute(sources, files, seconds) if fresh else _remembered(sources, files, seconds)
    last = notebook["cells"].pop()
    if failures := _errors([last]):
        raise NoValue([*_errors(notebook["cells"]), *failures][0])
    printed = "".join(each["text"] for each in last["outputs"] if each.get("name") == "stdout")
    try:
        return JupyterRun(notebook, question, ast.literal_eval(printed.rpartition("\n")[2]))
    except ValueError, SyntaxError:
        raise NoValue(f"Not plain data: {printed:.200}") from None


def _remembered(sources, files, seconds):
    if not (folder := os.environ.get("TRIAGE_JUPYTER_CACHE")):
        return _execute(sources, files, seconds)
    name = hashlib.sha256(repr((sys.prefix, sources, files)).encode()).hexdigest()
    if not (path := Path(folder, name)).exists():
        write_files(path.parent, {name: json.dumps(_execute(sources, files, seconds))})
    return json.loads(path.read_bytes())


def _execute(sources, files, seconds):
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)])
    with TemporaryDirectory(prefix="jupyter-") as scratch:
        folder = Path(scratch, "work")
        folder.mkdir()
        write_files(folder, files)
        environment = {name: text for name, text in os.environ.items() if name != "MPLBACKEND"}
        environment |= _ONE_THREAD | {
            "IPYTHONDIR": str(Path(scratch, "ipython")),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "no_proxy": "127.0.0.1",
        }
        client = NotebookClient(notebook, kernel_name="python3", timeout=seconds, allow_errors=True)
        client.extra_arguments = ["--log-level=ERROR"]
        client.execute(cwd=str(folder), env=environment)
    return json.loads(json.dumps(notebook))


def compare(built, run):
    """Hands in the saved notebook to a comparison course. Returns an Agreement and the reasons."""
    questions = {question.name: question for question in built.course.questions}
    asked = questions[run.question]
    (case,) = asked.cases
    source = _CASE.format(
        test=case.function,
        name=asked.name,
        expression="answer()" if asked.name == "answer" else "value",
        expected=run.value,
    )
    asked = replace(asked, cases=(replace(case, source=source),))
    built.pool.use(replace(built.course, questions=(asked, questions["other_answer"])))
    result = built.judge(run.notebook)
    if not (lost := result.questions_losing_points):
        return Agreement.SAME, ""
    doubted = lost <= {doubt.question for doubt in result.staff_doubts}
    return Agreement.REACHES_A_PERSON if doubted else Agreement.SILENT, _reasons(result)


def _reasons(result):
    lines = [doubt.cause for doubt in result.staff_doubts]
    for case in (case for each in result.questions for case in each.cases if not case.passed):
        detail = case.staff_detail or case.detail
        lines.append(f"{case.verdict}: {detail and (detail.error or detail.message)}")
    return "\n".join([*lines, *(str(note.error) for note in result.notes if note.error)])
