"""Notebooks that answer the course's questions in chosen ways."""

from collections.abc import Mapping

from autograder.authoring.catalogue import read_key
from autograder.authoring.files import Notebook
from autograder.config import CONFIG_FILE, Config
from autograder.errors import CourseError


def solved_notebook(config: Config, answers: Mapping[str, str] = {}) -> Notebook:
    """As a student would save it. `answers` replaces code, or the text of a written answer."""
    solved = read_key(config).solved
    if solved is None:
        raise CourseError(CONFIG_FILE, "This course has no solutions.", "Give it a `master`.")
    return solved.answered(answers)
