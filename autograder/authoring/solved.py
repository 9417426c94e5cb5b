"""The notebook as a student who got everything right would save it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from autograder.intake.notebook import read_cells
from autograder.model.files import Files, Notebook
from autograder.model.submission import Work


@dataclass(frozen=True, slots=True)
class Solved:
    notebook: Notebook
    answers: dict[str, tuple[int, ...]]  # for each question, the indices of its answer cells
    files: Files = field(default_factory=dict)  # helpers that a student hands in beside it

    def answer(self, question: str) -> str:
        cells = self.notebook["cells"]
        return "\n\n".join(cells[index]["source"] for index in self.answers.get(question, ()))

    def answered(self, answers: Mapping[str, str]) -> Notebook:
        """A copy, down to its cells, with these questions answered another way."""
        notebook = {**self.notebook, "cells": [dict(cell) for cell in self.notebook["cells"]]}
        for question, text in answers.items():
            for index in self.answers[question]:
                last = index == self.answers[question][-1]
                notebook["cells"][index]["source"] = text if last else ""
        return notebook

    def work(self, answers: Mapping[str, str] = {}) -> Work:
        return as_work(self.answered(answers), self.files)


def as_work(notebook: Notebook, files: Mapping[str, bytes] = {}) -> Work:
    return Work(read_cells(json.dumps(notebook).encode(), "notebook.ipynb"), dict(files))
