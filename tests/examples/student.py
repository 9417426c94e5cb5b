"""A student's unzipped folder with a real Jupyter kernel in it, under stock otter."""

import os
import shutil
from contextlib import contextmanager
from dataclasses import dataclass

import nbformat
from nbclient import NotebookClient

from autograder.authoring.build import ensure_built
from autograder.config import load_config
from autograder.model.course import Role
from tests.support import solved_notebook

# As good as a restart, without the seconds that the libraries take to import.
FORGET = """
%reset -f
for _state in ("_demo_globals", "_demo_made", "_failing"):
    getattr(__import__("sys").modules.get("notebook_help"), _state, {}).clear()
"""


@dataclass(frozen=True)
class Ran:
    source: str
    text: str
    html: str
    pictures: int


class Student:
    def __init__(self, config, folder, client):
        self.config, self.folder, self._client = config, folder, client
        self.course = ensure_built(config).course
        self.questions = [question.name for question in self.course.questions]

    def run(self, source):
        """An error, which would stop Run All, is raised."""
        self._client.nb.cells = [cell := nbformat.v4.new_code_cell(source)]
        self._client.execute_cell(cell, 0)
        shown = [out.get("data") or {"text/plain": out.text} for out in cell.outputs]
        text, html = ("".join(d.get(f"text/{k}", "") for d in shown) for k in ("plain", "html"))
        return Ran(source, text, html, sum("image/png" in data for data in shown))

    def cells(self, answers=None, edits=None):
        """The code of a solved notebook. `edits` replaces text in the first cell that has it."""
        cells = solved_notebook(self.config, answers)["cells"]
        sources = [cell["source"] for cell in cells if cell["cell_type"] == "code"]
        for old, new in (edits or {}).items():
            index = next(index for index, source in enumerate(sources) if old in source)
            sources[index] = sources[index].replace(old, new)
        return sources

    def run_all(self, answers=None, edits=None):
        self.run(FORGET)
        return [self.run(source) for source in self.cells(answers, edits)]

    def stubs(self, questions):
        answers = (each for each in self.course.handout if each.role is Role.ANSWER)
        return {each.question: each.cell.source for each in answers if each.question in questions}


@contextmanager
def student_of(course, folder, **environment):
    config = load_config(course)
    ensure_built(config)
    shutil.unpack_archive(config.dist / "student.zip", folder)
    client = NotebookClient(nbformat.v4.new_notebook(), kernel_name="python3", timeout=120)
    with client.setup_kernel(cwd=str(folder), env=os.environ | environment):
        yield Student(config, folder, client)


def shown_by(ran, code):
    """The output of the one cell that holds `code`."""
    (cell,) = (each for each in ran if code in each.source)
    return cell
