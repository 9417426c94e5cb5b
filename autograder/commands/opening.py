"""Open a course's gradebook, for the commands that come after grading."""

from pathlib import Path

from autograder.authoring.build import ensure_built
from autograder.config import load_config
from autograder.gradebook import Gradebook


def open_gradebook(course: Path, out: Path | None) -> Gradebook:
    config = load_config(course)
    return Gradebook.open(out or config.results, ensure_built(config).course, config.late)
